#pragma once

#include <span>
#include <string>

#include "app/view/session_clock.hpp"
#include "base/json_writer.hpp"

// The JSON that the saved page and the served one share. docs/viewer.md describes it.

namespace mavloom::app::view {

inline constexpr std::string_view page_name = "flight";

/// An array with each session's track, thinned so that its farthest points stay.
std::string tracks_json(const analysis::Report& report, std::span<const analysis::Input> logs,
                        std::span<const SessionClock> clocks);

/// A stretch of a log: its bytes, and which of them each field takes.
void write_entry(base::JsonWriter& json, const log::Entry& entry);

}  // namespace mavloom::app::view
