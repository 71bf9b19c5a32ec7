#pragma once

#include <optional>

#include "monitor/doctor/evidence.hpp"

namespace mavloom::monitor {

/// The evidence with its missing frames put down to a router, if so many heartbeats would hardly
/// all have come through a link that lost them. Otherwise it is empty.
///
/// `ThinningDetector` judges at every heartbeat for hours, so it needs odds that a short
/// examination cannot give. A diagnosis judges all that it has seen, once.
std::optional<Evidence> with_early_thinning(const Evidence& evidence);

}  // namespace mavloom::monitor
