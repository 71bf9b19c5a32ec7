#pragma once

#include "analysis/flight/session_data.hpp"

namespace mavloom::analysis {

/// Makes the logged signals mean the same in every version of a firmware. The session's signals,
/// modes and firmware must have been read.
void correct_firmware_quirks(SessionData& session);

}  // namespace mavloom::analysis
