#pragma once

#include "dialect/definitions.hpp"

namespace mavloom::dialect {

inline constexpr std::size_t max_xml_file_bytes = 8 << 20;
inline constexpr std::size_t max_xml_total_bytes = 32 << 20;
inline constexpr std::size_t max_xml_files = 1024;
inline constexpr std::size_t max_include_depth = 64;

/// Reads the files and their includes, each once, and adds the built-in files that are called for.
Result<Definitions> load_xml(std::span<const std::string> paths, Dialect::Base base);

}  // namespace mavloom::dialect
