#include "report/unlocated_report.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

namespace mavloom::reports {
namespace {

constexpr double equator_metres_per_degree = 111'195;
// Finer numbers would show the steps of a logged longitude, whose size tells the latitude.
constexpr double unlocated_steps_per_metre = 10;
// Points beyond these distances are dropped. Such a point may be a well-known place, such as a
// receiver's default position, and the offset to it would give away the start.
constexpr double max_track_metres = 1'000'000;
constexpr double max_waypoint_metres = 100'000;

#ifdef _WIN32
constexpr std::string_view folder_separators = "/\\:";
#else
constexpr std::string_view folder_separators = "/";
#endif

struct Degrees {
  double latitude;
  double longitude;
};

struct Metres {
  double north;
  double east;
};

Metres metres_between(Degrees from, Degrees to) {
  const auto metres = [](double degrees) {
    return std::round(degrees * equator_metres_per_degree * unlocated_steps_per_metre) /
           unlocated_steps_per_metre;
  };
  return {metres(to.latitude - from.latitude),
          metres(std::remainder(to.longitude - from.longitude, 360) *
                 std::cos(from.latitude * std::numbers::pi / 180))};
}

bool is_within(Degrees from, Degrees to, double limit) {
  const auto [north, east] = metres_between(from, to);
  return std::hypot(north, east) <= limit;
}

Degrees position_at(const SessionTrack& track, std::size_t index) {
  return {track.latitudes[index].value, track.longitudes[index].value};
}

bool has_position(const analysis::LoggedMissionItem& item) {
  return std::abs(item.latitude) <= 90 && std::abs(item.longitude) <= 180 &&
         (item.latitude != 0 || item.longitude != 0);
}

std::string without_folder(const std::string& path) {
  return path.substr(path.find_last_of(folder_separators) + 1);
}

void drop_far_points(SessionTrack& track) {
  if (track.latitudes.empty()) return;
  const Degrees middle = position_at(track, track.latitudes.size() / 2);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < track.latitudes.size(); ++i) {
    if (!is_within(middle, position_at(track, i), max_track_metres)) continue;
    track.latitudes[kept] = track.latitudes[i];
    track.longitudes[kept++] = track.longitudes[i];
  }
  track.latitudes.resize(kept);
  track.longitudes.resize(kept);
}

void leave_out_unless_zero(ShownEntry& entry, std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t shown_end = std::min(end, entry.range.offset + entry.bytes.size());
  for (std::uint64_t at = begin; at < shown_end; ++at) {
    if (entry.bytes[at - entry.range.offset] != 0)
      return entry.leave_out_bytes({begin, end - begin});
  }
}

// Deals with the bytes between and after the fields of an entry that has some.
void leave_out_unnamed_bytes(ShownEntry& entry, bool is_binary) {
  std::vector<log::ByteRange> fields;
  fields.reserve(entry.fields.size());
  for (const ShownEntry::Field& field : entry.fields) fields.push_back(field.position);
  std::ranges::sort(fields, {}, &log::ByteRange::offset);
  // The padding of an on-board log holds whatever the autopilot had in that memory before.
  const bool has_padding = is_binary && !entry.source;
  std::uint64_t end_of_fields = fields.front().offset;
  for (const log::ByteRange& field : fields) {
    if (has_padding) leave_out_unless_zero(entry, end_of_fields, field.offset);
    end_of_fields = std::max(end_of_fields, field.end());
  }
  // What follows the last field goes with any other bytes. A few checksums are enough to work out
  // the bytes that they cover, and a line of a text log may have more values than its type has
  // fields.
  if (!entry.left_out.empty() && end_of_fields < entry.range.end()) {
    entry.leave_out_bytes({end_of_fields, entry.range.end() - end_of_fields});
  } else if (has_padding) {
    leave_out_unless_zero(entry, end_of_fields, entry.range.end());
  }
}

}  // namespace

UnlocatedReport::UnlocatedReport(analysis::Report report, std::vector<SessionTrack> tracks)
    : report_(std::move(report)), tracks_(std::move(tracks)) {
  for (analysis::ReportFile& file : report_.files) {
    file.name = without_folder(file.name);
    if (file.packing) file.packing->member = without_folder(file.packing->member);
  }
  for (std::size_t i = 0; i < tracks_.size(); ++i) make_relative(report_.sessions[i], tracks_[i]);
  for (analysis::SessionReport& session : report_.sessions) filter(session);
  for (analysis::RuleResult& rule : report_.rules) filter(rule);
  for (analysis::Cause& cause : report_.causes) filter(cause);
  for (analysis::Cause& warning : report_.warnings) filter(warning);
  for (analysis::Flight& flight : report_.flights) {
    for (analysis::RuleResult& rule : flight.rules) filter(rule);
    for (analysis::Cause& cause : flight.causes) filter(cause);
    for (analysis::Cause& warning : flight.warnings) filter(warning);
    for (analysis::Figure& figure : flight.figures) {
      for (analysis::Evidence& evidence : figure.evidence) filter(evidence);
    }
    filter_quotes(flight.story);
    // Only signals of coordinates go. Those computed from positions, such as a jump, are in metres.
    std::erase_if(flight.signal_list, [](const analysis::Signal& signal) {
      return LocationFilter::is_location_field({}, signal.id);
    });
  }
}

void UnlocatedReport::make_relative(analysis::SessionReport& session, SessionTrack& track) {
  for (std::size_t i = 0; i < track.latitudes.size(); ++i)
    filter_.add_position(track.latitudes[i].value, track.longitudes[i].value);
  drop_far_points(track);
  std::optional<Degrees> start;
  if (!track.latitudes.empty()) start = position_at(track, 0);
  for (std::size_t i = 0; i < track.latitudes.size(); ++i) {
    const auto [north, east] = metres_between(*start, position_at(track, i));
    track.latitudes[i].value = north;
    track.longitudes[i].value = east;
  }

  std::vector<Waypoint>& waypoints = waypoints_.emplace_back();
  for (analysis::LoggedMissionItem& item : session.mission) {
    if (has_position(item)) {
      const Degrees position{item.latitude, item.longitude};
      filter_.add_position(item.latitude, item.longitude);
      if (!start) start = position;
      const auto [north, east] = metres_between(*start, position);
      if (is_within(*start, position, max_waypoint_metres))
        waypoints.push_back({item.sequence, north, east});
    }
    item.latitude = item.longitude = std::numeric_limits<double>::quiet_NaN();
  }
}

void UnlocatedReport::filter(analysis::SessionReport& session) {
  for (analysis::LoggedNotice& notice : session.notices) {
    notice.text = filter_.filtered_text(notice.text);
    filter(notice.evidence);
  }
  for (analysis::ModeChange& mode : session.modes) filter(mode.evidence);
  for (analysis::LoggedMissionItem& item : session.mission) filter(item.evidence);
  for (analysis::WaypointReached& reached : session.reached) filter(reached.evidence);
  std::erase_if(session.parameters, [&](const analysis::SessionParameter& parameter) {
    return filter_.is_location_parameter(parameter);
  });
}

void UnlocatedReport::filter(analysis::RuleResult& rule) {
  filter_quotes(rule.reason);
  for (analysis::RuleFinding& finding : rule.findings) {
    for (analysis::Evidence& evidence : finding.evidence) filter(evidence);
  }
}

void UnlocatedReport::filter(analysis::Cause& cause) {
  filter_quotes(cause.summary);
  for (auto* arguments : {&cause.supporting, &cause.against}) {
    for (analysis::Argument& argument : *arguments) {
      filter_quotes(argument.text);
      for (analysis::Evidence& evidence : argument.evidence) filter(evidence);
    }
  }
}

void UnlocatedReport::filter(analysis::Evidence& evidence) {
  if (LocationFilter::is_location_field(evidence.message, evidence.field)) {
    evidence.value = 0;
    evidence.text = left_out_mark;
  } else if (evidence.text) {
    std::string text = filter_.filtered_text(*evidence.text);
    if (text != *evidence.text) filtered_texts_.emplace(evidence.file, evidence.offset);
    evidence.text = std::move(text);
  }
}

// Only the quoted part of a sentence is filtered: the analyser puts a vehicle's words in quotes,
// and its own numbers are never coordinates.
void UnlocatedReport::filter_quotes(std::string& sentence) const {
  const std::size_t open = sentence.find('"');
  if (open == std::string::npos) return;
  const std::size_t length = sentence.rfind('"') - open;
  sentence.replace(open, length, filter_.filtered_text(sentence.substr(open, length)));
}

std::string UnlocatedReport::tracks_json() const { return reports::tracks_json(report_, tracks_); }

std::string UnlocatedReport::waypoints_json() const {
  std::string out;
  base::JsonWriter json(out);
  json.begin_array();
  for (const std::vector<Waypoint>& waypoints : waypoints_) {
    json.begin_array();
    for (const auto& [sequence, north, east] : waypoints)
      json.begin_array().value(sequence).value(north).value(east).end_array();
    json.end_array();
  }
  json.end_array();
  return out;
}

ShownEntry UnlocatedReport::show(std::size_t file, const log::Entry& entry) const {
  const log::Record& record = entry.record;
  const bool is_record = entry.kind == log::Entry::Kind::record;
  const bool has_filtered_text = filtered_texts_.contains({file, record.offset});
  ShownEntry shown(entry);
  // Damage may hold pieces of any record.
  if (entry.kind == log::Entry::Kind::damage || shown.is_doubtful ||
      (shown.fields.empty() && has_filtered_text)) {
    for (ShownEntry::Field& field : shown.fields) shown.leave_out(field);
    shown.left_out.clear();
    shown.leave_out_bytes(shown.range);
    return shown;
  }
  if (shown.fields.empty()) return shown;

  const bool is_binary = !is_record || record.type->encoding == log::RecordType::Encoding::binary;
  for (std::size_t i = 0; i < shown.fields.size(); ++i) {
    ShownEntry::Field& field = shown.fields[i];
    const log::RecordField* stored = is_record ? &record.type->fields[i] : nullptr;
    const std::string_view text = field.is_text && is_record ? record.text(*stored) : field.text;
    if ((is_record && LocationFilter::is_location_field(*record.type, *stored)) ||
        (field.is_text && (has_filtered_text || filter_.filtered_text(text) != text))) {
      shown.leave_out(field);
    } else if (field.is_text && is_binary) {
      // The bytes after a text's end may still hold the rest of an earlier, longer text.
      leave_out_unless_zero(shown, field.position.offset + text.size(), field.position.end());
    }
  }
  leave_out_unnamed_bytes(shown, is_binary);
  return shown;
}

}  // namespace mavloom::reports
