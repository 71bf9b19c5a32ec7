#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "report/entry.hpp"
#include "report/location_filter.hpp"
#include "report/tracks.hpp"

namespace mavloom::reports {

/// A copy of a report and its tracks that tells neither where the flight took place nor where its
/// logs were kept. Tracks and waypoints are in metres from each session's first position.
class UnlocatedReport {
 public:
  UnlocatedReport(analysis::Report report, std::vector<SessionTrack> tracks);

  const analysis::Report& report() const { return report_; }

  /// As `tracks_json`, with metres north and east in place of latitude and longitude.
  std::string tracks_json() const;

  /// For each session, `[sequence, north, east]` of its mission's items.
  std::string waypoints_json() const;

  /// Returns an entry of `report().files[file]` without whatever tells the location.
  ShownEntry show(std::size_t file, const log::Entry& entry) const;

 private:
  struct Waypoint {
    int sequence;
    double north;
    double east;
  };

  void make_relative(analysis::SessionReport& session, SessionTrack& track);
  void filter(analysis::SessionReport& session);
  void filter(analysis::RuleResult& rule);
  void filter(analysis::Cause& cause);
  void filter(analysis::Evidence& evidence);
  void filter_quotes(std::string& sentence) const;

  analysis::Report report_;
  std::vector<SessionTrack> tracks_;
  std::vector<std::vector<Waypoint>> waypoints_;
  LocationFilter filter_;
  /// The file and offset of each text that was filtered. A text may come in several records, so one
  /// record alone does not show that it must be left out.
  std::set<std::pair<std::size_t, std::uint64_t>> filtered_texts_;
};

}  // namespace mavloom::reports
