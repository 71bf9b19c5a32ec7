#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/export/callbacks.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/selection.hpp"

namespace mavloom::exports {

struct SelectedTrack {
  std::vector<log::TrackPoint> points;
  std::size_t logged_count = 0;  ///< How many points the log has, selected or not.
  log::Unmatched unmatched;
};

/// The points of `log::read_track` whose records the selection includes. It reads the log twice,
/// and fails if it is stopped, or as `Selector::status` does. `Reader::check` then tells whether it
/// was read to its end.
Result<SelectedTrack> select_track(const log::Reader& reader, const log::Selection& selection = {},
                                   const ShouldStop& should_stop = {});

/// A whole GPX 1.1 or KML 2.2 file. It has a track for each sender and epoch, so that no line
/// crosses a reboot.
std::string to_gpx(std::span<const log::TrackPoint> points);
std::string to_kml(std::span<const log::TrackPoint> points);

/// Whether a file that begins with `start` came from `to_gpx` or `to_kml`, and so can be made
/// again.
bool is_track_file(std::string_view start);

}  // namespace mavloom::exports
