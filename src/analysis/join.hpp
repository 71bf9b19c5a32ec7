#pragma once

#include "analysis/history.hpp"

namespace mavloom::analysis {

/// Whether a tlog's session and an on-board one are of the same boot of the same vehicle.
bool is_same_boot(const History& received, const History& onboard);

/// The on-board history, filled in from the tlog; or the reverse, if only the tlog has the end.
History join(History received, History onboard);

}  // namespace mavloom::analysis
