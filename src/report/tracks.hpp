#pragma once

#include <span>
#include <string>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "report/point.hpp"

namespace mavloom::reports {

/// A session's positions in degrees, as two curves with the same times.
struct SessionTrack {
  std::vector<Point> latitudes;  ///< Only these points carry the byte ranges.
  std::vector<Point> longitudes;
};

/// Gives one track for each session of the report.
std::vector<SessionTrack> read_tracks(const analysis::Report& report,
                                      std::span<const analysis::Input> logs);

/// An array with each session's track, thinned so that its farthest points stay. A point is
/// `[time, latitude, longitude, offset, length]`, and then `true` if a gap follows it.
std::string tracks_json(const analysis::Report& report, std::span<const SessionTrack> tracks);

}  // namespace mavloom::reports
