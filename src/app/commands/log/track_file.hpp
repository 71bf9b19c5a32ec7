#pragma once

#include <span>
#include <string>
#include <string_view>

#include "mavloom/log/contents.hpp"

namespace mavloom::app {

/// Each has a track for every sender and epoch, so that no line crosses a reboot.
std::string track_as_gpx(std::span<const log::TrackPoint> points);
std::string track_as_kml(std::span<const log::TrackPoint> points);

/// Whether a file that begins so was written by one of those.
bool is_track_file(std::string_view start);

}  // namespace mavloom::app
