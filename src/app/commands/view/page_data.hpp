#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/commands/view/curve.hpp"
#include "app/commands/view/session_clock.hpp"
#include "mavloom/base/json_writer.hpp"

// The JSON that the saved page and the served one share. docs/viewer.md describes it.

namespace mavloom::app::view {

inline constexpr std::string_view page_name = "flight";

struct SessionTrack {
  std::vector<Point> latitudes;  ///< With the bytes of each position.
  std::vector<Point> longitudes;
};

/// One for each session of the report.
std::vector<SessionTrack> read_tracks(const analysis::Report& report,
                                      std::span<const analysis::Input> logs,
                                      std::span<const SessionClock> clocks);

/// An array with each session's track, thinned so that its farthest points stay.
std::string tracks_json(const analysis::Report& report, std::span<const SessionTrack> tracks);

/// What is not shown of an entry.
struct Omissions {
  std::vector<const log::Field*> fields;
  std::vector<log::ByteRange> bytes;  ///< They are written as zeros, and listed.
};

/// A stretch of a log: its bytes, and which of them each field takes.
void write_entry(base::JsonWriter& json, const log::Entry& entry, const Omissions& omissions = {});

}  // namespace mavloom::app::view
