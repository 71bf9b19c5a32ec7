#include "service/other_format.hpp"

#include <fmt/core.h>

#include "mavloom/base/encoding.hpp"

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
  const std::string start = base::normalize_text(bytes.substr(0, base::identifying_bytes));
  if (start.find('\0') == std::string::npos) return std::nullopt;
  return format.value_or(base::FileFormat{.name = "binary, or text that is not UTF-8"});
}

}  // namespace mavloom::service
