#include "analysis/input/read_session.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/flight/signals.hpp"
#include "analysis/input/firmware.hpp"
#include "analysis/input/firmware_quirks.hpp"
#include "analysis/input/identity.hpp"
#include "analysis/input/signals/advice.hpp"
#include "analysis/input/signals/signal_reader.hpp"

namespace mavloom::analysis {
namespace {

Recording describe_recording(const SessionRecords& records) {
  const LogContent& content = records.content();
  const auto is_other_system = [&](const auto& sender) {
    return records.source() && sender.source.system != records.source()->system;
  };
  return {.is_received = content.is_tlog(),
          .is_only_while_armed = !content.is_tlog(),
          .continues_for_s = records.recorded_after(),
          .has_other_senders = std::ranges::any_of(content.summary.senders, is_other_system),
          .goes_on_elsewhere = content.is_cut_short && records.holds(content.reader.size() - 1),
          .advice_for_vehicle = "HEARTBEAT at 1 Hz, or the firmware's banner",
          .advice_for_parameters = "the parameters (PARAM_VALUE)",
          .is_dated_by_clock = content.summary.utc_source == log::UtcSource::clock};
}

std::optional<std::int64_t> utc_at_zero_us(const SessionRecords& records,
                                           const SessionReport& session) {
  // A station's clock that was never set counts from 1970. These are the years 2005 and 2100.
  constexpr std::int64_t earliest_date_us = 1'104'537'600'000'000;
  constexpr std::int64_t latest_date_us = 4'102'444'800'000'000;
  if (session.boot_utc_us && session.clock == log::ClockKind::boot) return session.boot_utc_us;
  const std::vector<TimedRow> rows = records.rows("HEARTBEAT");
  if (rows.empty()) return std::nullopt;
  const TimedRow& middle = rows[rows.size() / 2];
  const std::int64_t stamp_us = middle.table->time_us(middle.index);
  if (stamp_us < earliest_date_us || stamp_us > latest_date_us) return std::nullopt;
  return stamp_us - std::llround(middle.time * microseconds_per_second);
}

// Where in the file the vehicle was last armed, or 0 if the log does not show it.
std::uint64_t offset_of_last_arming(const SessionRecords& records) {
  constexpr double armed_flag = 128;  // MAV_MODE_FLAG_SAFETY_ARMED
  std::uint64_t offset = 0;
  for (const auto& [message, field, least] : {std::tuple("HEARTBEAT", "base_mode", armed_flag),
                                              {"ARM", "ArmState", 1},
                                              {"actuator_armed", "armed", 1}}) {
    RowField state(field);
    bool was_armed = false;
    for (const TimedRow& row : records.rows(message)) {
      const bool is_armed = state.of(row) >= least;
      if (!std::exchange(was_armed, is_armed) && is_armed) offset = row.point(0).offset;
    }
  }
  return offset;
}

// A change in flight is no evidence: a test makes its fault so, and an autopilot answers one so.
void note_values_before_changes(const SessionRecords& records, SessionData& session) {
  std::optional<std::uint64_t> arming;
  for (const log::LoggedParameter& parameter : records.content().parameters) {
    const log::RecordPlace& place = parameter.place;
    if (!parameter.previous || place.source != records.source() ||
        !records.holds(place.range.offset))
      continue;
    if (!arming) arming = offset_of_last_arming(records);
    if (place.range.offset > *arming)
      session.values_when_armed.try_emplace(parameter.name, *parameter.previous);
  }
}

void read_mapped_signal(const SignalMapping& mapping, SignalReader& reader, SessionData& session) {
  for (int instance = 0; instance < mapping.instances; ++instance) {
    if (auto series = reader.read(mapping, instance))
      session.logged.emplace(SignalKey(*mapping.signal, instance), std::move(*series));
  }
}

void read_state_events(const SessionRecords& records, SessionData& session) {
  // These are ids of ArduPilot's EV records.
  constexpr double armed_id = 10;
  constexpr double disarmed_id = 11;
  constexpr double landed_id = 18;
  constexpr double not_landed_id = 28;
  std::vector<Point> armings;
  std::vector<Point> liftoffs;
  for (const TimedRow& row : records.rows("EV")) {
    const double id = row["Id"];
    if (id == armed_id || id == disarmed_id) armings.push_back(row.point(id == armed_id ? 1 : 0));
    if (id == not_landed_id || id == landed_id)
      liftoffs.push_back(row.point(id == not_landed_id ? 1 : 0));
  }
  for (const TimedRow& row : records.rows("ARM")) armings.push_back(row.point(row["ArmState"]));
  std::ranges::sort(armings, {},
                    [](const Point& each) { return std::pair(each.time, each.offset); });
  session.arming_events = Points(armings);
  session.liftoff_events = Points(liftoffs);
}

void infer_throttle(SessionData& session) {
  const MotorOutputs& motors = session.motors;
  if (motors.commands.empty() || session.find(signals::throttle) != nullptr) return;
  TimeSeries throttle = motors.all_together();
  throttle.points = transformed(throttle.points, [&](const Reading& each) {
    return percent * motors.mean_thrust(each.index);
  });
  session.logged.emplace(signals::throttle, std::move(throttle));
}

// ArduPlane logs no rate of climb beside its height.
void infer_climb(SessionData& session) {
  constexpr double half_window_s = 0.25;
  constexpr double max_distance_s = 1;
  const TimeSeries* height = session.find(signals::height);
  if (height == nullptr || !session.has_wings() || session.find(signals::climb) != nullptr) return;
  const Points& heights = height->points;
  NearestSample earlier(heights, max_distance_s);
  NearestSample later(heights, max_distance_s);
  const Points climbs = transformed(heights, [&](const Reading& each) {
    const std::size_t from = std::min(earlier.index_at(each.time - half_window_s).value_or(0),
                                      std::max<std::size_t>(each.index, 1) - 1);
    const std::size_t to = std::max(later.index_at(each.time + half_window_s).value_or(0),
                                    std::min(each.index + 1, heights.size() - 1));
    return (heights.value(to) - heights.value(from)) / (heights.time(to) - heights.time(from));
  });
  session.logged.emplace(signals::climb, TimeSeries{climbs, height->source});
}

// A tlog shows how long the vehicle was away. An on-board log just goes on in the same file.
std::optional<Evidence> find_reboot(const SessionRecords& records, const SessionRecords& next) {
  constexpr double max_time_away_s = 60;
  if (next.source() != records.source() || !next.follows_reboot()) return std::nullopt;
  SessionReport later;
  next.describe(later);
  const double away = records.recorded_after() - next.recorded_after() - later.span.length();
  if (away > max_time_away_s) return std::nullopt;
  for (const auto& [message, field] : {std::pair("ATTITUDE", "time_boot_ms"),
                                       {"HEARTBEAT", "base_mode"},
                                       {"ATT", "Roll"},
                                       {"vehicle_attitude", "q[0]"}}) {
    const std::vector<TimedRow> rows = next.rows(message);
    if (!rows.empty() && is_known(rows.front()[field])) return next.quote(rows.front(), field);
  }
  return std::nullopt;
}

// Reads all that does not go through a mapping, and needs no mapped signal.
SessionData begin_session(std::span<const SessionRecords> all_records, std::size_t index) {
  const SessionRecords& records = all_records[index];
  SessionData session{.recording = describe_recording(records)};
  records.describe(session.report);
  read_parameter_histories(records, session);
  note_values_before_changes(records, session);
  session.report.autopilot = autopilot::family_of(claimed_identity(records, session).autopilot);
  read_notices(records, session);
  identify_vehicle(records, session);
  session.report.identity = read_identity(records, session);
  session.recording.utc_at_zero_us = utc_at_zero_us(records, session.report);
  read_state_events(records, session);
  read_modes(records, session);
  read_mission(records, session);
  read_motors(records, session);
  read_hazards(records, session);
  session.recording.advice_for_signal = make_adviser(records.content(), session);
  if (index + 1 == all_records.size()) return session;
  const SessionRecords& next = all_records[index + 1];
  session.reboot = find_reboot(records, next);
  if (next.source() == records.source() && !next.follows_reboot())
    session.recording.goes_on_elsewhere = true;
  return session;
}

// Frees the tables that neither the remaining mappings nor `read_link_quality` will read.
void release_tables(std::span<const SignalMapping> remaining, LogContent& content,
                    SignalReader& reader) {
  std::set<std::string_view> needed = {"HEARTBEAT"};
  for (const SignalMapping& mapping : remaining) {
    for (const FieldMapping& way : mapping.ways) {
      if (!content.tables.contains(way.message) || needed.contains(way.message)) continue;
      for (const std::string_view name : names_of_sensors(way.message)) needed.insert(name);
    }
  }
  reader.keep_only(needed);
  const auto is_unneeded = [&](const auto& table) { return !needed.contains(table.first); };
  if (std::erase_if(content.tables, is_unneeded) > 0) content.return_freed_memory();
}

}  // namespace

SessionData read_session(std::span<const SessionRecords> all_records, std::size_t index,
                         LogContent* used_up) {
  SessionData session = begin_session(all_records, index);
  SignalReader reader(all_records[index], session);
  session.imus_in_use = reader.sensors().imus();
  for (std::span remaining = signal_mappings(); !remaining.empty();) {
    const SignalMapping& mapping = remaining.front();
    remaining = remaining.subspan(1);
    read_mapped_signal(mapping, reader, session);
    // The link's quality needs only `armed`, which comes before, and the roll. It is worked out
    // this early so that ATTITUDE, the largest table of most tlogs, can go.
    if (mapping.signal == &signals::roll) read_link_quality(all_records[index], reader, session);
    if (used_up != nullptr) release_tables(remaining, *used_up, reader);
  }
  correct_firmware_quirks(session);
  infer_throttle(session);
  infer_climb(session);
  return session;
}

}  // namespace mavloom::analysis
