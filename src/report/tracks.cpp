#include "report/tracks.hpp"

#include <algorithm>
#include <cmath>

#include "mavloom/log/contents.hpp"
#include "mavloom/report/chart.hpp"
#include "report/thinning.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t track_buckets_in_all = 5000;
constexpr std::size_t max_track_buckets = 500;
constexpr std::size_t min_track_buckets = 4;
// MAVLink and DataFlash store a coordinate in steps of 1e-7 degrees.
constexpr double steps_per_degree = 1e7;

void write_track(base::JsonWriter& json, const SessionTrack& track,
                 std::span<const ChartWindow> windows) {
  std::vector<std::size_t> picks;
  std::ranges::set_union(pick_points(track.latitudes, windows),
                         pick_points(track.longitudes, windows), std::back_inserter(picks));
  const double gap = shortest_gap(CurveRecords{track.latitudes});
  json.begin_array();
  for (const std::size_t index : picks) {
    const Point& point = track.latitudes[index];
    json.begin_array().value(round_to_microseconds(point.time));
    for (const double degrees : {point.value, track.longitudes[index].value})
      json.value(std::round(degrees * steps_per_degree) / steps_per_degree);
    json.value(point.offset).value(point.length);
    if (index + 1 < track.latitudes.size() && track.latitudes[index + 1].time - point.time > gap)
      json.value(true);
    json.end_array();
  }
  json.end_array();
}

}  // namespace

std::vector<SessionTrack> read_tracks(const analysis::Report& report,
                                      std::span<const analysis::Input> logs) {
  std::vector<SessionTrack> tracks(report.sessions.size());
  for (std::size_t file = 0; file < logs.size(); ++file) {
    auto owner = report.sessions.end();
    log::visit_track(logs[file].reader, [&](const log::TrackPoint& point) {
      const auto [offset, length] = point.place.range;
      const auto holds_point = [&, at = offset](const analysis::SessionReport& each) {
        return each.file == file && each.logged.source == point.place.source &&
               each.first_offset <= at && at < each.end_offset;
      };
      if (owner == report.sessions.end() || !holds_point(*owner))
        owner = std::ranges::find_if(report.sessions, holds_point);
      if (owner == report.sessions.end()) return;
      const auto session = owner - report.sessions.begin();
      auto& [latitudes, longitudes] = tracks[session];
      double time = owner->logged.time_of(point.place).seconds;
      if (!latitudes.empty()) time = std::max(time, latitudes.back().time);
      latitudes.push_back({time, point.latitude, offset, static_cast<std::uint32_t>(length)});
      longitudes.push_back({time, point.longitude});
    });
  }
  return tracks;
}

std::string tracks_json(const analysis::Report& report, std::span<const SessionTrack> tracks) {
  const std::size_t buckets =
      std::clamp<std::size_t>(track_buckets_in_all / (tracks.size() + report.flights.size() + 1),
                              min_track_buckets, max_track_buckets);
  std::vector<std::vector<ChartWindow>> windows;
  windows.reserve(report.sessions.size());
  for (const analysis::SessionReport& session : report.sessions)
    windows.push_back({ChartWindow{session.span, buckets}});
  for (const analysis::Flight& flight : report.flights) {
    // A short flight in a long session would otherwise get few points.
    if (flight.armed.length() * 2 < report.sessions[flight.session].span.length())
      windows[flight.session].push_back({flight.armed, buckets});
  }
  std::string out;
  base::JsonWriter json(out);
  json.begin_array();
  for (std::size_t i = 0; i < tracks.size(); ++i) write_track(json, tracks[i], windows[i]);
  json.end_array();
  return out;
}

}  // namespace mavloom::reports
