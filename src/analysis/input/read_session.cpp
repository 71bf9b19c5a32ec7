#include "analysis/input/read_session.hpp"

#include <algorithm>
#include <set>

#include "analysis/flight/signals.hpp"
#include "analysis/input/advice.hpp"
#include "analysis/input/firmware_quirks.hpp"
#include "analysis/input/signal_reader.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "mavloom/os/parallel.hpp"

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
          .advice_for_signal = [format = content.reader.format()](
                                   const SignalDefinition& signal,
                                   double rate_hz) { return advice_for(signal, format, rate_hz); },
          .advice_for_vehicle = "HEARTBEAT at 1 Hz, or the firmware's banner",
          .advice_for_parameters = "the parameters (PARAM_VALUE)"};
}

// A ground station fetches parameters once, perhaps a boot earlier or later. So a value from after
// the session is taken if there is no other.
std::vector<SessionParameter> parameters_of(const SessionRecords& records,
                                            const SessionReport& report) {
  std::map<std::string_view, double> values;
  for (const log::LoggedParameter& parameter : records.content().parameters) {
    if (parameter.place.source != report.source) continue;
    const auto [found, is_new] = values.try_emplace(parameter.name, parameter.value);
    if (parameter.place.range.offset < report.end_offset) found->second = parameter.value;
  }
  std::vector<SessionParameter> parameters;
  parameters.reserve(values.size());
  for (const auto& [name, value] : values) parameters.push_back({std::string(name), value});
  return parameters;
}

void read_mapped_signal(const SignalMapping& mapping, SignalReader& reader, SessionData& session) {
  // Other vehicles' throttles have other scales, and say nothing of being in the air.
  if (mapping.signal == &signals::throttle && !session.is_rotorcraft()) return;
  if (auto series = reader.read(mapping))
    session.logged.emplace(*mapping.signal, std::move(*series));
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
  session.report.parameters = parameters_of(records, session.report);
  read_notices(records, session);
  identify_vehicle(records, session);
  read_state_events(records, session);
  read_modes(records, session);
  read_mission(records, session);
  read_motor_outputs(records, session);
  if (index + 1 < all_records.size()) session.reboot = find_reboot(records, all_records[index + 1]);
  return session;
}

// Frees the tables that neither the remaining mappings nor `read_link_quality` will read.
void release_tables(std::span<const SignalMapping> remaining, LogContent& content,
                    std::span<SignalReader> readers) {
  std::set<std::string_view> needed = {"HEARTBEAT", "estimator_selector_status"};
  for (const SignalMapping& mapping : remaining) {
    for (const FieldMapping& way : mapping.ways) needed.insert(way.message);
  }
  for (SignalReader& reader : readers) reader.keep_only(needed);
  std::erase_if(content.tables, [&](const auto& table) { return !needed.contains(table.first); });
}

}  // namespace

// All sessions take each step together. A message's tables can then be freed as soon as its signals
// are made, so that tables and signals never fill the memory at the same time.
std::vector<SessionData> read_all_sessions(LogContent& content) {
  const std::vector<SessionRecords> all_records = SessionRecords::find_all(content);
  std::vector<SessionData> sessions(all_records.size());
  const auto for_each_session = [&](const auto& step) {
    // The names of a text log's modes come from its reader, which serves only one thread.
    os::for_each_index(sessions.size(), content.is_text() ? 1 : content.threads, step);
  };
  for_each_session([&](std::size_t i) { sessions[i] = begin_session(all_records, i); });

  std::vector<SignalReader> readers;
  readers.reserve(sessions.size());
  for (std::size_t i = 0; i < sessions.size(); ++i)
    readers.emplace_back(all_records[i], sessions[i].report.autopilot);
  for (std::span remaining = signal_mappings(); !remaining.empty();
       remaining = remaining.subspan(1)) {
    release_tables(remaining, content, readers);
    for_each_session(
        [&](std::size_t i) { read_mapped_signal(remaining.front(), readers[i], sessions[i]); });
    if (remaining.front().signal != &signals::roll) continue;
    // The link's quality needs only `armed`, which comes before, and the roll. Reading it this
    // early frees the counts of frames, and the largest table of most tlogs.
    for_each_session(
        [&](std::size_t i) { read_link_quality(all_records[i], readers[i], sessions[i]); });
    content.frame_counts.clear();
  }
  release_tables({}, content, readers);
  for_each_session([&](std::size_t i) {
    correct_firmware_quirks(sessions[i]);
    infer_throttle(sessions[i]);
  });
  return sessions;
}

}  // namespace mavloom::analysis
