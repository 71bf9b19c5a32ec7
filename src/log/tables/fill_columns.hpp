#pragma once

#include <span>

#include "log/tables/table_builder.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::log {

/// The second pass of `read_tables`: turns the rows that the builders have noted into their placed
/// columns. Each thread takes the rows of another section of the log. It throws `SourceFailed`.
void fill_columns(std::span<TableBuilder* const> builders, ByteSource& source, unsigned threads);

}  // namespace mavloom::log
