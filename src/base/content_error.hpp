#pragma once

#include "mavloom/base/result.hpp"

namespace mavloom::base {

/// The error for a value that came from a file or a message. Parsers also serve arguments, so they
/// blame the caller, whereas here the content is at fault. Any other code is kept.
inline Error as_content_error(Error error) {
  if (error.code == ErrorCode::invalid_argument) error.code = ErrorCode::invalid_data;
  return error;
}

}  // namespace mavloom::base
