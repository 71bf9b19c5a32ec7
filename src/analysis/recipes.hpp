#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/stretch.hpp"

namespace mavloom::analysis {

using Signals = std::map<std::string, Signal, std::less<>>;

/// The messages and fields that the analysis reads, for a `log::TableQuery`.
std::vector<std::string> wanted_names();

/// The canonical signals that a stretch has, whatever its format and firmware. Those from one
/// message ("roll" and "pitch", or all "gps." ones of a position) have the same records.
Signals read_signals(const Stretch& stretch, const Session& session);

}  // namespace mavloom::analysis
