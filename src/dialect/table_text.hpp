#pragma once

#include "dialect/definitions.hpp"

// The compact form of definitions in definitions/all.table. Its README describes the lines.
namespace mavloom::dialect {

/// Files are named without their folders, so that the text is the same on every machine.
std::string write_table(const std::vector<DefinitionFile>& files);

/// The result refers to `text`, and is marked as built in.
Result<std::vector<DefinitionFile>> read_table(std::string_view text);

/// The table that is compiled into the library, read afresh.
std::vector<DefinitionFile> builtin_files();

}  // namespace mavloom::dialect
