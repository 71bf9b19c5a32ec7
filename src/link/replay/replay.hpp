#pragma once

#include "link/loop.hpp"

namespace mavloom::link {

/// A `file:` link, which needs only timers and so runs on any loop. If its log changes or cannot be
/// read, it goes `down` with the error, and then is `finished`.
Result<std::unique_ptr<Transport>> open_replay(Loop& loop, const TransportConfig& config,
                                               const wire::MessageTable& messages,
                                               TransportListener& listener);

}  // namespace mavloom::link
