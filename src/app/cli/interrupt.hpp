#pragma once

#include "mavloom/base/result.hpp"
#include "mavloom/os/signals.hpp"

namespace mavloom::app {

/// For a job that writes its output only at the end: fails once a signal has come.
inline Result<> check_not_interrupted() {
  if (!os::is_stop_requested()) return {};
  return fail(ErrorCode::cancelled, "interrupted, so nothing was written");
}

}  // namespace mavloom::app
