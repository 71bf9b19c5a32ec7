#pragma once

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::analysis::response {

/// Adds sessions to the report of a log in which the analyser found none, as in one that was cut
/// down to its rates. Each has its parameters, and one flight that may or may not have flown.
[[nodiscard]] Result<> add_bare_flights(const log::Reader& reader, Report& report);

}  // namespace mavloom::analysis::response
