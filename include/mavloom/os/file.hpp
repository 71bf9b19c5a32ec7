#pragma once

#include <cstddef>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

/// A file's bytes. A file of more than `max_bytes` is refused.
Result<std::string> read_file(const std::string& path, std::size_t max_bytes);

/// Up to `max_bytes` of a regular file, for telling its kind. Anything else gives no bytes.
std::string read_file_start(const std::string& path, std::size_t max_bytes);

/// `read_file`, then `base::normalize_text`.
Result<std::string> read_text_file(const std::string& path, std::size_t max_bytes);

}  // namespace mavloom::os
