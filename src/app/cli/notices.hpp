#pragma once

#include "app/cli/console.hpp"
#include "mavloom/node/statistics.hpp"

namespace mavloom::app {

/// Writes a notice to standard error, unless it is only for debugging.
inline void say_notice(const node::Notice& notice) {
  if (notice.level == node::Notice::Level::warning) warn(notice.text);
  if (notice.level == node::Notice::Level::info) say(notice.text);
}

}  // namespace mavloom::app
