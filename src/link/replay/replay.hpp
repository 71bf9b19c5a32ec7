#pragma once

#include "link/loop.hpp"

namespace mavloom::link {

/// A `file:` link, which needs only timers and so runs on any loop.
Result<std::unique_ptr<Transport>> open_replay(Loop& loop, const TransportConfig& config,
                                               const wire::MessageTable& messages,
                                               TransportListener& listener);

}  // namespace mavloom::link
