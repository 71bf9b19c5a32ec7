#pragma once

#include <optional>
#include <string_view>

#include "mavloom/base/file_format.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::service {

/// The error for a file of another format. `wanted` follows "not", as "a parameter file" does.
Error other_format_error(std::string_view name, const base::FileFormat& format,
                         std::string_view wanted);

/// The format of bytes that no reader of text should try: a signature shows it, or they hold NULs
/// outside comments.
std::optional<base::FileFormat> binary_format_of(std::string_view bytes);

}  // namespace mavloom::service
