#pragma once

#include <optional>

#include "monitor/doctor/evidence.hpp"

namespace mavloom::monitor {

/// A copy of the evidence with its missing frames attributed to a router's thinning, if a link that
/// lost so many frames would hardly have delivered every heartbeat. Otherwise the result is empty.
///
/// `ThinningDetector` decides at every heartbeat for hours, so it needs odds that a short
/// observation cannot give. A diagnosis decides once, and can accept lower ones.
std::optional<Evidence> with_early_thinning(const Evidence& evidence);

}  // namespace mavloom::monitor
