#include "service/other_format.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::service {

Error other_format_error(std::string_view name, const base::FileFormat& format,
                         std::string_view wanted) {
  const bool is_packed = format.kind == base::FileFormat::Kind::packed;
  return {ErrorCode::invalid_data, fmt::format("{} is not {}: it is {}{}", name, wanted,
                                               format.name, is_packed ? "; unpack it first" : "")};
}

std::optional<base::FileFormat> binary_format_of(std::string_view bytes) {
  const auto format = base::identify_format(bytes);
  if (format && format->is_certain) return format;
  // QGroundControl copies a firmware's revision into a comment with the NUL that ends it.
  const auto is_binary = [](std::string_view line) {
    return !line.starts_with('#') && line.find('\0') != std::string_view::npos;
  };
  const std::string start = base::normalize_text(bytes.substr(0, base::identifying_bytes));
  if (std::ranges::none_of(base::split(start, '\n'), is_binary)) return std::nullopt;
  // The remaining kinds are text, and their names would hide what is wrong with the file.
  using enum base::FileFormat::Kind;
  if (format && (format->kind == flight_log || format->kind == other)) return format;
  return base::FileFormat{.name = "binary, or text that is not UTF-8"};
}

}  // namespace mavloom::service
