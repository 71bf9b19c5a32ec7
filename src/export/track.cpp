#include "mavloom/export/track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "export/stop_check.hpp"
#include "mavloom/export/values.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::exports {
namespace {

using TrackPoints = std::span<const log::TrackPoint>;

constexpr std::string_view xml_declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
constexpr std::string_view gpx_opening =
    "<gpx version=\"1.1\" creator=\"mavloom\" xmlns=\"http://www.topografix.com/GPX/1/1\">\n";
constexpr std::string_view kml_opening =
    "<kml xmlns=\"http://www.opengis.net/kml/2.2\"><Document>\n";

std::vector<TrackPoints> split_tracks(TrackPoints points) {
  std::vector<TrackPoints> tracks;
  while (!points.empty()) {
    const log::RecordPlace& first = points.front().place;
    const auto end = std::ranges::find_if(points, [&](const log::TrackPoint& point) {
      return point.place.source != first.source || point.place.epoch != first.epoch;
    });
    tracks.emplace_back(points.begin(), end);
    points = {end, points.end()};
  }
  return tracks;
}

std::string track_name(TrackPoints track) {
  const log::RecordPlace& first = track.front().place;
  return fmt::format("Vehicle{}, epoch {}", first.source ? ' ' + wire::to_text(*first.source) : "",
                     first.epoch);
}

}  // namespace

Result<SelectedTrack> select_track(const log::Reader& reader, const log::Selection& selection,
                                   const ShouldStop& should_stop) {
  SelectedTrack track{.points = log::read_track(reader)};
  track.logged_count = track.points.size();
  std::map<std::uint64_t, bool> is_selected;  // By the offset of a point's record.
  for (const log::TrackPoint& point : track.points) is_selected[point.place.range.offset] = false;

  log::Selector selector(selection, reader);
  StopCheck stop(should_stop);
  for (const log::Record& record : reader.records()) {
    if (stop.stops_at_record()) return stopped_before_writing();
    if (!selector.includes(record)) continue;
    if (const auto found = is_selected.find(record.offset); found != is_selected.end())
      found->second = true;
  }
  if (!selector.status()) return fail(selector.status().error());
  std::erase_if(track.points, [&](const log::TrackPoint& point) {
    return !is_selected[point.place.range.offset];
  });
  track.unmatched = selector.unmatched();
  return track;
}

bool is_track_file(std::string_view start) {
  const auto begins_as = [&](std::string_view opening, std::string_view first_track) {
    return start.starts_with(fmt::format("{}{}{}Vehicle", xml_declaration, opening, first_track));
  };
  return begins_as(gpx_opening, "<trk><name>") || begins_as(kml_opening, "<Placemark><name>");
}

std::string to_gpx(TrackPoints points) {
  std::string out(xml_declaration);
  out += gpx_opening;
  for (const TrackPoints track : split_tracks(points)) {
    out += fmt::format("<trk><name>{}</name><trkseg>\n", track_name(track));
    for (const log::TrackPoint& point : track) {
      out += fmt::format(R"(<trkpt lat="{:.7f}" lon="{:.7f}">)", point.latitude, point.longitude);
      if (point.altitude) out += fmt::format("<ele>{:.3f}</ele>", *point.altitude);
      if (point.utc_us) out += fmt::format("<time>{}</time>", utc_text(*point.utc_us));
      out += "</trkpt>\n";
    }
    out += "</trkseg></trk>\n";
  }
  return out + "</gpx>\n";
}

std::string to_kml(TrackPoints points) {
  std::string out(xml_declaration);
  out += kml_opening;
  for (const TrackPoints track : split_tracks(points)) {
    const bool has_altitude =
        std::ranges::all_of(track, [](const auto& point) { return point.altitude.has_value(); });
    out += fmt::format(
        "<Placemark><name>{}</name><LineString><altitudeMode>{}</altitudeMode><coordinates>\n",
        track_name(track), has_altitude ? "absolute" : "clampToGround");
    for (const log::TrackPoint& point : track) {
      out += fmt::format("{:.7f},{:.7f},{:.3f}\n", point.longitude, point.latitude,
                         point.altitude.value_or(0));
    }
    out += "</coordinates></LineString></Placemark>\n";
  }
  return out + "</Document></kml>\n";
}

}  // namespace mavloom::exports
