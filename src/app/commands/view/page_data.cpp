#include "app/commands/view/page_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/commands/log/log_text.hpp"
#include "app/commands/view/location_filter.hpp"
#include "mavloom/log/columns.hpp"

namespace mavloom::app::view {
namespace {

constexpr std::size_t max_entry_bytes = 4096;
constexpr std::size_t track_buckets_in_all = 5000;
constexpr std::size_t track_buckets_per_window = 500;

void write_track(base::JsonWriter& json, const SessionTrack& track,
                 std::span<const Window> windows) {
  std::vector<std::size_t> picks;
  std::ranges::set_union(pick_points(track.latitudes, windows),
                         pick_points(track.longitudes, windows), std::back_inserter(picks));
  json.begin_array();
  for (const std::size_t place : picks) {
    const Point& point = track.latitudes[place];
    json.begin_array().value(to_microseconds(point.time));
    for (const double degrees : {point.value, track.longitudes[place].value})
      json.value(std::round(degrees * 1e7) / 1e7);
    json.value(point.offset).value(point.length).end_array();
  }
  json.end_array();
}

void write_field(base::JsonWriter& json, const log::Record& record, const log::Field& field,
                 bool is_left_out) {
  const log::ByteRange position = record.position(field);
  const bool is_defined = field.definition != nullptr && !field.is_text();
  std::string text = is_defined ? field.definition->display(record.payload) : "";
  if (!is_defined) append_field_text(text, record, field);
  if (is_left_out) text = left_out_mark;
  json.begin_object().member("name", field.name).member("offset", position.offset);
  json.member("length", position.length).member("text", text);
  if (!is_defined && !is_left_out && !field.unit.empty())
    json.member("unit", field.unit).member("multiplier", field.multiplier);
  json.end_object();
}

}  // namespace

std::vector<SessionTrack> read_tracks(const analysis::Report& report,
                                      std::span<const analysis::Input> logs,
                                      std::span<const SessionClock> clocks) {
  std::vector<SessionTrack> tracks(clocks.size());
  for (std::size_t file = 0; file < logs.size(); ++file) {
    for (const log::TrackPoint& point : log::read_track(logs[file].reader)) {
      const auto [offset, length] = point.place.range;
      const auto owner = std::ranges::find_if(report.sessions, [&, at = offset](const auto& each) {
        return each.file == file && each.source == point.place.source && each.first_offset <= at &&
               at < each.end_offset;
      });
      if (owner == report.sessions.end()) continue;
      const auto session = owner - report.sessions.begin();
      auto& [latitudes, longitudes] = tracks[session];
      double time = clocks[session].time_of(offset, point.place.time_us.value_or(log::no_time));
      if (!latitudes.empty()) time = std::max(time, latitudes.back().time);
      latitudes.push_back({time, point.latitude, offset, static_cast<std::uint32_t>(length)});
      longitudes.push_back({time, point.longitude});
    }
  }
  return tracks;
}

std::string tracks_json(const analysis::Report& report, std::span<const SessionTrack> tracks) {
  const std::size_t buckets =
      std::clamp<std::size_t>(track_buckets_in_all / (tracks.size() + report.flights.size() + 1), 4,
                              track_buckets_per_window);
  std::vector<std::vector<Window>> windows;
  windows.reserve(report.sessions.size());
  for (const analysis::Session& session : report.sessions)
    windows.push_back({Window{session.span, buckets}});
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

void write_entry(base::JsonWriter& json, const log::Entry& entry, const Omissions& omissions) {
  using enum log::Entry::Kind;
  const log::Record& content = entry.record;
  const wire::Bytes start = content.bytes.first(std::min(content.bytes.size(), max_entry_bytes));
  std::vector<std::uint8_t> shown(start.begin(), start.end());
  for (const log::ByteRange& range : omissions.bytes) {
    const std::uint64_t end = std::min<std::uint64_t>(range.end() - content.offset, shown.size());
    for (std::uint64_t at = range.offset - content.offset; at < end; ++at) shown[at] = 0;
  }
  json.begin_object().member("offset", content.offset).member("length", content.range().length);
  json.member("hex", fmt::format("{:02x}", fmt::join(shown, "")));
  if (!omissions.bytes.empty()) {
    json.key("left_out").begin_array();
    for (const auto& [offset, length] : omissions.bytes)
      json.begin_array().value(offset).value(length).end_array();
    json.end_array();
  }
  if (entry.kind == damage) json.member("kind", "damage").member("name", log::reason(entry.damage));
  if (entry.kind == header) json.member("kind", "header").member("name", entry.label);
  if (entry.kind == record) {
    json.member("kind", "record").member("name", content.type->name);
    write_source_json(json, "source", content.source);
    json.member("doubtful", content.is_doubtful).key("fields").begin_array();
    for (const log::Field& field : content.type->fields)
      write_field(json, content, field, std::ranges::count(omissions.fields, &field) > 0);
    json.end_array();
  }
  json.end_object();
}

}  // namespace mavloom::app::view
