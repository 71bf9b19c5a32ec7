// What is set up wrongly, at either end.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mavloom/wire/address_text.hpp"
#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

using Kind = Incident::Kind;

std::uint32_t frames_of(const Period& period, StreamName name) {
  const auto found = std::ranges::lower_bound(period.streams, name, {}, &StreamCount::name);
  return found != period.streams.end() && found->name == name ? found->frames : 0;
}

// A stream that jumps between two paces although we see no new request.
struct Swing {
  int changes = 0;
  double low_hz = 0;
  double high_hz = 0;
};

Swing swing_of(const Periods& periods, StreamName name) {
  const auto is_near = [](double x, double y) { return std::abs(x - y) <= 0.1 * y + 0.5; };
  Swing swing;
  std::optional<double> level;
  for (std::size_t i = 1; i < periods.size(); ++i) {
    const Period& first = *periods[i - 1];
    const Period& second = *periods[i];
    const double a = frames_of(first, name);
    const double b = frames_of(second, name);
    const bool holds = second.index == first.index + 1 && a > 0 &&
                       std::abs(a - b) <= 1 + 0.05 * a && loss_in({&first, &second}) < 0.1;
    if (!holds) continue;
    const double hz = (a + b) / (2 * period_seconds);
    const auto [low, high] = std::minmax({hz, level.value_or(hz)});
    if (high >= 1.8 * low && high - low >= 1.5) {
      const bool repeats = is_near(low, swing.low_hz) && is_near(high, swing.high_hz);
      swing = {repeats ? swing.changes + 1 : 1, low, high};
    }
    level = hz;
  }
  // A rate that merely wanders spends its time between the two.
  const Periods at_either = those(periods, [&](const Period& period) {
    const double hz = frames_of(period, name) / period_seconds;
    return is_near(hz, swing.low_hz) || is_near(hz, swing.high_hz);
  });
  return at_either.size() * 3 >= periods.size() * 2 ? swing : Swing{};
}

constexpr std::string_view one_master =
    "Let one station set the rates and tell the others not to: in MAVProxy `set streamrate -1`, in "
    "Mission Planner a rate of -1, in QGroundControl \"All Streams Controlled By Vehicle "
    "Settings\".";

// ArduPilot announces the stream parameter that a request changes, whoever asked.
bool check_reported_rates(Examination& exam) {
  for (const auto& [incident, count] : exam.chart.incidents(Kind::rate_reported)) {
    if (count < 4) continue;
    const std::string name = exam.chart.name_of(incident.id);
    exam.add({.cause = ProblemKind::rate_conflict,
              .summary = fmt::format("The stream parameter for {} changes {} times. Probably "
                                     "stations that are not seen here fight over it.",
                                     name, count),
              .fix = std::string(one_master),
              .figures = {{"changes", static_cast<double>(count)}},
              .messages = {name}});
    exam.slow.clear();
    return true;
  }
  return false;
}

void check_unseen_rival(Examination& exam) {
  const Chart& chart = exam.chart;
  if (!those(chart.steady, [](const Period& p) {
         return p.radio && p.radio->free_buffer.value_or(100) < 50;
       }).empty()) {
    return;
  }
  for (const Tally& stream : chart.tally(chart.steady)) {
    const std::string& name = stream.rate.name;
    if (name != "ATTITUDE" && name != "GLOBAL_POSITION_INT" && name != "SYS_STATUS") continue;
    // Only while one request stands, or none is known.
    if (stream.seconds < 0.9 * seconds_in(chart.steady)) continue;
    const Swing swing = swing_of(chart.steady, {stream.rate.source, stream.rate.id});
    if (swing.changes < 3) continue;
    exam.add(
        {.cause = ProblemKind::rate_conflict,
         .summary = fmt::format("{} goes back and forth between {} and {} Hz, {} times, without "
                                "loss. Probably a station that is not seen here keeps "
                                "asking for another rate.",
                                name, hz_text(swing.low_hz), hz_text(swing.high_hz), swing.changes),
         .fix = std::string(one_master),
         .figures = {{"changes", static_cast<double>(swing.changes)},
                     {"low_hz", swing.low_hz},
                     {"high_hz", swing.high_hz}},
         .messages = {name}});
    exam.slow.clear();
    return;
  }
}

// The lowest and highest rate that stood for a message.
std::pair<float, float> requested_range(const Chart& chart, wire::MessageId id) {
  std::set<float> rates;
  for (const Period* period : chart.heard) {
    for (const StreamCount& count : period->streams) {
      if (count.name.id == id && count.promise != Promise::none) rates.insert(count.requested_hz);
    }
  }
  return rates.empty() ? std::pair(0.0F, 0.0F) : std::pair(*rates.begin(), *rates.rbegin());
}

}  // namespace

void check_baud(Examination& exam) {
  const Chart& chart = exam.chart;
  const double damaged = total(chart.all, &Period::damaged_bytes);
  const double sound = total(chart.all, &Period::arrived_bytes);
  if (damaged < 20 || sound > 0.1 * damaged) return;
  const bool has_radio = has_radio_in(chart.all);
  exam.add(
      {.cause = ProblemKind::wrong_baud,
       .summary = fmt::format(
           "{:.0f} of the {:.0f} bytes that arrived are not MAVLink: probably a wrong baud rate{}.",
           damaged, damaged + sound,
           has_radio            ? " between the autopilot and its radio, as ours reports clearly"
           : chart.options.baud ? fmt::format(" (this end has {})", *chart.options.baud)
                                : ""),
       .fix = "Give both ends of each serial line the same rate: radios mostly use 57600, and "
              "companions 115200 or 921600. serial:DEVICE:57600,115200,921600 tries each. Check "
              "too that the autopilot's port is set to MAVLink.",
       .figures = {{"damaged_bytes", damaged}, {"valid_bytes", sound}}});
  exam.is_confounded = true;
}

void check_ids(Examination& exam) {
  struct Sign {
    Kind kind;
    double fewest;
    std::string_view figure;
    std::string_view words;
  };
  // A restart or a change of frame type does each of these once or twice.
  static constexpr Sign signs[] = {
      {Kind::identity_changed, 4, "identity_changes", "its heartbeat changes type"},
      {Kind::clock_fell, 4, "clock_falls", "its clock goes back"},
      {Kind::numbering_changed, 6, "numbering_changes", "it swaps between two sequence counters"},
  };
  const Chart& chart = exam.chart;
  std::map<wire::Address, Problem> clashes;
  for (const Sign& sign : signs) {
    for (const auto& [incident, count] : chart.incidents(sign.kind)) {
      const Periods with = those(
          chart.all, [&, key = incident](const Period& p) { return p.incidents.contains(key); });
      // Two senders show in nearly every period while both are there; chance is spread thin.
      const std::int64_t span = with.back()->index - with.front()->index + 1;
      const bool is_dense = static_cast<std::int64_t>(with.size()) * 2 >= span || with.size() >= 30;
      if (static_cast<double>(count) < sign.fewest || !is_dense) continue;
      Problem& finding = clashes[incident.source];
      finding.summary +=
          fmt::format("{}{} {} times", finding.figures.empty() ? "" : ", ", sign.words, count);
      finding.figures.push_back({std::string(sign.figure), static_cast<double>(count)});
    }
  }
  for (auto& [address, finding] : clashes) {
    const bool is_station =
        chart.evidence.stations.contains(address) && !chart.evidence.autopilots.contains(address);
    const bool is_certain = finding.figures.front().name != "numbering_changes";
    finding.cause = ProblemKind::id_clash;
    // Stations that share an id take each other's answers, but do not slow the link.
    finding.is_fault = !is_station;
    finding.summary =
        fmt::format("Two senders use the id {}{}: {}.", wire::to_text(address),
                    is_certain ? "" : ", or one is heard by two paths", finding.summary);
    finding.fix = is_station
                      ? "Give each ground station a system id of its own."
                      : "Give each vehicle a system id of its own (MAV_SYSID or SYSID_THISMAV "
                        "on ArduPilot, MAV_SYS_ID on PX4), and each device on it a component id.";
    exam.is_confounded = exam.is_confounded || chart.evidence.autopilots.contains(address);
    exam.add(std::move(finding));
  }
}

void check_rate_conflict(Examination& exam) {
  const Chart& chart = exam.chart;
  std::map<wire::MessageId, std::uint64_t> changes;
  std::set<wire::Address> stations;
  for (const Kind kind : {Kind::rate_overridden, Kind::rate_reverted}) {
    // One station may change its mind a few times. Two that share an id do so for ever.
    const std::uint64_t fewest = kind == Kind::rate_reverted ? 4 : 1;
    for (const auto& [incident, count] : chart.incidents(kind)) {
      if (count < fewest) continue;
      changes[incident.id] += count;
      stations.insert(incident.source);
    }
  }
  const auto most =
      std::ranges::max_element(changes, {}, [](const auto& each) { return each.second; });
  if (most == changes.end() || most->second < 2) {
    if (!exam.is_confounded && !check_reported_rates(exam)) check_unseen_rival(exam);
    return;
  }

  std::vector<std::string> who;
  who.reserve(stations.size());
  for (const wire::Address station : stations) who.push_back(wire::to_text(station));
  const auto [low, high] = requested_range(chart, most->first);
  Problem finding{ProblemKind::rate_conflict};
  finding.figures = {{"changes", static_cast<double>(most->second)}};
  if (low < high)
    finding.figures.insert(finding.figures.end(), {{"low_hz", low}, {"high_hz", high}});
  finding.summary = fmt::format(
      "Stations ({}) fight over rates: that of {} is changed {} times{}.",
      who.size() == 1 ? "probably two, both " + who.front() : list_text(who),
      chart.name_of(most->first), most->second,
      low < high ? fmt::format(", between {} and {} Hz", hz_text(low), hz_text(high)) : "");
  finding.fix = one_master;
  for (const auto& [id, count] : changes) finding.messages.push_back(chart.name_of(id));
  exam.add(std::move(finding));
  exam.slow.clear();
}

void check_no_streams(Examination& exam) {
  const Chart& chart = exam.chart;
  const Periods bare = those(chart.whole, [](const Period& p) { return p.telemetry_frames == 0; });
  if (chart.evidence.autopilots.empty() || bare.size() < 2 ||
      bare.size() * 4 < chart.whole.size() * 3 || loss_in(bare) > 0.5) {
    return;
  }
  const bool was_asked = chart.evidence.has_stream_request || !chart.options.rates.empty() ||
                         !chart.options.group_rates.empty();
  Problem finding{ProblemKind::no_streams};
  finding.figures = {{"duration_s", seconds_in(bare)},
                     {"bytes_per_s", per_second(bare, &Period::vehicle_bytes)}};
  finding.summary = fmt::format(
      "The autopilot sends heartbeats and no telemetry for {:.0f} s, {}.", seconds_in(bare),
      was_asked ? "though it was asked" : "and no request for any is seen");
  if (was_asked) {
    finding.fix = "Check that requests reach it (the wire to its RX pin, the target id, signing). ";
  }
  finding.fix += chart.evidence.is_px4
                     ? "Set this port's MAV_n_MODE, or ask with SET_MESSAGE_INTERVAL: PX4 ignores "
                       "REQUEST_DATA_STREAM."
                     : "Ask with SET_MESSAGE_INTERVAL or REQUEST_DATA_STREAM, or set this port's "
                       "MAVn_ (before 4.7, SRn_) rates, such as EXTRA1 to 4: ArduCopter's are 0.";
  exam.add(std::move(finding));
}

void check_silent_streams(Examination& exam) {
  if (exam.diagnosis.find(ProblemKind::no_streams) != nullptr) return;
  const Chart& chart = exam.chart;
  const Problem* full = exam.diagnosis.find(ProblemKind::serial_full);
  if (full == nullptr) full = exam.diagnosis.find(ProblemKind::radio_throttling);
  Problem finding{ProblemKind::silent_stream};
  std::vector<std::string> items;
  bool are_all_refused = true;
  for (const Tally& stream : chart.tally(chart.steady)) {
    if (!stream.is_judged() || stream.rate.achieved_hz > 0.1 || stream.fulfilment() > 0.05)
      continue;
    if (stream.promise != Promise::by_name && full == nullptr) continue;
    const bool is_refused = chart.evidence.refused.contains(stream.rate.id);
    are_all_refused = are_all_refused && is_refused;
    finding.messages.push_back(stream.rate.name);
    items.push_back(fmt::format("{} (asked for at {} Hz{})", stream.rate.name,
                                hz_text(*stream.rate.requested_hz), is_refused ? ", refused" : ""));
  }
  if (items.empty()) return;
  finding.figures = {{"streams", static_cast<double>(items.size())},
                     {"duration_s", seconds_in(chart.steady)}};
  finding.summary =
      fmt::format("{} {} silent.", list_text(items), items.size() == 1 ? "is" : "are");
  if (are_all_refused) {
    finding.fix = "Ask for a lower rate, and check that this firmware has the message.";
  } else if (full != nullptr && full->is_fault) {
    finding.summary += " On a full link, faster streams can starve a slow one altogether.";
    finding.fix = "Lower the other rates to those that fit.";
  } else {
    // Many messages wait for a sensor or a flight mode, and stations ask for them regardless.
    finding.is_fault = std::ranges::any_of(finding.messages, [&](const std::string& name) {
      const dialect::Message* message = chart.dialect.message(name);
      return message != nullptr && chart.options.rates.contains(message->spec.id);
    });
    finding.fix =
        "Check that the request arrives, and that the vehicle has the sensor or is in "
        "the mode that the message needs.";
  }
  exam.add(std::move(finding));
}

void check_dialect(Examination& exam) {
  for (const Kind kind : {Kind::other_dialect, Kind::unknown_id}) {
    Problem finding{ProblemKind::dialect_difference, kind == Kind::other_dialect};
    std::vector<std::string> items;
    double frames = 0;
    for (const auto& [incident, count] : exam.chart.incidents(kind)) {
      // An unknown id has no checksum to vouch for it, so once or twice may be noise.
      if (kind == Kind::unknown_id && count < 3) continue;
      frames += static_cast<double>(count);
      finding.messages.push_back(exam.chart.name_of(incident.id));
      items.push_back(finding.is_fault
                          ? fmt::format("{} (id {})", finding.messages.back(), incident.id)
                          : fmt::format("id {}", incident.id));
    }
    if (items.empty()) continue;
    finding.figures = {{"frames", frames}};
    finding.summary = fmt::format(
        "The sender has another dialect: {:.0f} frames of {} {}.", frames, list_text(items),
        finding.is_fault ? "fail their checksum in the same way, and are dropped"
                         : "have no definition here, and cannot be read");
    finding.fix =
        "Load the XML that the sender was built with (--dialect), or build both ends from "
        "the same.";
    exam.add(std::move(finding));
  }
}

}  // namespace mavloom::monitor
