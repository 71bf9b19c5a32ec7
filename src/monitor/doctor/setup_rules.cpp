// The doctor's rules that find wrong settings, at either end of the link.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mavloom/wire/address_text.hpp"
#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

using Kind = Incident::Kind;

// Two periods with more loss than this do not show a stream's rate.
constexpr double most_loss_at_a_level = 0.1;
// Two rates are different levels if they differ by both this ratio and this many Hz.
constexpr double least_level_ratio = 1.8;
constexpr double least_level_step_hz = 1.5;
constexpr int fewest_level_changes = 3;
// A stream parameter that changes this often is fought over.
constexpr std::uint64_t fewest_parameter_changes = 4;
// A wrong baud rate gives at least this many damaged bytes, and at most this many valid ones for
// each of them.
constexpr double fewest_damaged_bytes = 20;
constexpr double most_valid_bytes_per_damaged = 0.1;
// With more loss than this, the streams may be lost and not absent.
constexpr double most_loss_without_streams = 0.5;
// A stream is silent at or below both this rate and this share of its request.
constexpr double most_silent_hz = 0.1;
constexpr double most_silent_share = 0.05;

std::uint32_t frames_of(const Period& period, StreamName name) {
  const auto found = std::ranges::lower_bound(period.streams, name, {}, &StreamCount::name);
  return found != period.streams.end() && found->name == name ? found->frames : 0;
}

// A stream's changes between two rates, which suggest requests that are not seen here.
struct RateAlternation {
  int changes = 0;
  double low_hz = 0;
  double high_hz = 0;
};

RateAlternation alternation_of(const Periods& periods, StreamName name) {
  const auto is_near = [](double x, double y) { return std::abs(x - y) <= 0.1 * y + 0.5; };
  RateAlternation alternation;
  std::optional<double> level;
  for (std::size_t i = 1; i < periods.size(); ++i) {
    const Period& first = *periods[i - 1];
    const Period& second = *periods[i];
    const double a = frames_of(first, name);
    const double b = frames_of(second, name);
    const bool holds = second.index == first.index + 1 && a > 0 &&
                       std::abs(a - b) <= 1 + 0.05 * a &&
                       loss_in({&first, &second}) < most_loss_at_a_level;
    if (!holds) continue;
    const double hz = (a + b) / (2 * period_seconds);
    const auto [low, high] = std::minmax({hz, level.value_or(hz)});
    if (high >= least_level_ratio * low && high - low >= least_level_step_hz) {
      const bool repeats = is_near(low, alternation.low_hz) && is_near(high, alternation.high_hz);
      alternation = {repeats ? alternation.changes + 1 : 1, low, high};
    }
    level = hz;
  }
  // A rate that merely wanders spends its time between the two.
  const Periods at_either = filtered(periods, [&](const Period& period) {
    const double hz = frames_of(period, name) / period_seconds;
    return is_near(hz, alternation.low_hz) || is_near(hz, alternation.high_hz);
  });
  return at_either.size() * 3 >= periods.size() * 2 ? alternation : RateAlternation{};
}

constexpr std::string_view single_station_advice =
    "Let one station set the rates and tell the others not to: in MAVProxy `set streamrate -1`, in "
    "Mission Planner a rate of -1, in QGroundControl \"All Streams Controlled By Vehicle "
    "Settings\".";

// ArduPilot announces the stream parameter that a request changes, whoever asked.
bool check_reported_rates(DiagnosisBuilder& builder) {
  for (const auto& [incident, count] : builder.history.incidents(Kind::rate_reported)) {
    if (count < fewest_parameter_changes) continue;
    const std::string name = builder.history.name_of(incident.id);
    builder.add({.cause = ProblemKind::rate_conflict,
                 .summary = fmt::format("The stream parameter for {} changes {} times. Probably "
                                        "stations that are not seen here fight over it.",
                                        name, count),
                 .fix = std::string(single_station_advice),
                 .figures = {{"changes", static_cast<double>(count)}},
                 .messages = {name}});
    builder.slow.clear();
    return true;
  }
  return false;
}

void check_unseen_station(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  if (!filtered(history.steady, [](const Period& p) {
         return p.radio && p.radio->free_buffer.value_or(100) < 50;
       }).empty()) {
    return;
  }
  for (const StreamSummary& stream : history.summarize_streams(history.steady)) {
    const std::string& name = stream.rate.name;
    if (name != "ATTITUDE" && name != "GLOBAL_POSITION_INT" && name != "SYS_STATUS") continue;
    // Only while one request stands, or none is known.
    if (stream.seconds < 0.9 * seconds_in(history.steady)) continue;
    const RateAlternation alternation =
        alternation_of(history.steady, {stream.rate.source, stream.rate.id});
    if (alternation.changes < fewest_level_changes) continue;
    builder.add(
        {.cause = ProblemKind::rate_conflict,
         .summary = fmt::format("{} goes back and forth between {} and {} Hz, {} times, without "
                                "loss. Probably a station that is not seen here keeps "
                                "asking for another rate.",
                                name, hz_text(alternation.low_hz), hz_text(alternation.high_hz),
                                alternation.changes),
         .fix = std::string(single_station_advice),
         .figures = {{"changes", static_cast<double>(alternation.changes)},
                     {"low_hz", alternation.low_hz},
                     {"high_hz", alternation.high_hz}},
         .messages = {name}});
    builder.slow.clear();
    return;
  }
}

// The lowest and highest rate that stood for a message.
std::pair<float, float> requested_range(const LinkHistory& history, wire::MessageId id) {
  std::set<float> rates;
  for (const Period* period : history.heard) {
    for (const StreamCount& count : period->streams) {
      if (count.name.id == id && count.expectation != Expectation::none)
        rates.insert(count.requested_hz);
    }
  }
  return rates.empty() ? std::pair(0.0F, 0.0F) : std::pair(*rates.begin(), *rates.rbegin());
}

}  // namespace

void check_baud(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  const double damaged = total(history.all, &Period::damaged_bytes);
  const double sound = total(history.all, &Period::arrived_bytes);
  if (damaged < fewest_damaged_bytes || sound > most_valid_bytes_per_damaged * damaged) return;
  const bool has_radio = has_radio_in(history.all);
  builder.add(
      {.cause = ProblemKind::wrong_baud,
       .summary = fmt::format(
           "{:.0f} of the {:.0f} bytes that arrived are not MAVLink: probably a wrong baud rate{}.",
           damaged, damaged + sound,
           has_radio              ? " between the autopilot and its radio, as ours reports clearly"
           : history.options.baud ? fmt::format(" (this end has {})", *history.options.baud)
                                  : ""),
       .fix = "Give both ends of each serial line the same rate: radios mostly use 57600, and "
              "companions 115200 or 921600. serial:DEVICE:57600,115200,921600 tries each. Check "
              "too that the autopilot's port is set to MAVLink.",
       .figures = {{"damaged_bytes", damaged}, {"valid_bytes", sound}}});
  builder.is_confounded = true;
}

void check_ids(DiagnosisBuilder& builder) {
  struct Sign {
    Kind kind;
    double fewest;
    std::string_view figure;
    std::string_view words;
  };
  // A restart or a change of frame type causes each of these once or twice, so it takes more.
  static constexpr Sign signs[] = {
      {Kind::identity_changed, 4, "identity_changes", "its heartbeat changes type"},
      {Kind::clock_fell, 4, "clock_falls", "its clock goes back"},
      {Kind::numbering_changed, 6, "numbering_changes", "it swaps between two sequence counters"},
  };
  const LinkHistory& history = builder.history;
  std::map<wire::Address, Problem> clashes;
  for (const Sign& sign : signs) {
    for (const auto& [incident, count] : history.incidents(sign.kind)) {
      const Periods with = filtered(
          history.all, [&, key = incident](const Period& p) { return p.incidents.contains(key); });
      // Two senders show in nearly every period while both are there. Chance incidents are spread
      // thinly.
      const std::int64_t span = with.back()->index - with.front()->index + 1;
      const bool is_dense = static_cast<std::int64_t>(with.size()) * 2 >= span || with.size() >= 30;
      if (static_cast<double>(count) < sign.fewest || !is_dense) continue;
      Problem& problem = clashes[incident.source];
      problem.summary +=
          fmt::format("{}{} {} times", problem.figures.empty() ? "" : ", ", sign.words, count);
      problem.figures.push_back({std::string(sign.figure), static_cast<double>(count)});
    }
  }
  for (auto& [address, problem] : clashes) {
    const bool is_station = history.evidence.stations.contains(address) &&
                            !history.evidence.autopilots.contains(address);
    const bool is_certain = problem.figures.front().name != "numbering_changes";
    problem.cause = ProblemKind::id_clash;
    // Stations that share an id take each other's answers, but do not slow the link.
    problem.is_fault = !is_station;
    problem.summary =
        fmt::format("Two senders use the id {}{}: {}.", wire::to_text(address),
                    is_certain ? "" : ", or one is heard by two paths", problem.summary);
    problem.fix = is_station
                      ? "Give each ground station a system id of its own."
                      : "Give each vehicle a system id of its own (MAV_SYSID or SYSID_THISMAV "
                        "on ArduPilot, MAV_SYS_ID on PX4), and each device on it a component id.";
    builder.is_confounded = builder.is_confounded || history.evidence.autopilots.contains(address);
    builder.add(std::move(problem));
  }
}

void check_rate_conflict(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  std::map<wire::MessageId, std::uint64_t> changes;
  std::set<wire::Address> stations;
  for (const Kind kind : {Kind::rate_overridden, Kind::rate_reverted}) {
    // One station may go back to an earlier rate a few times. Two that share an id keep doing so.
    const std::uint64_t fewest = kind == Kind::rate_reverted ? 4 : 1;
    for (const auto& [incident, count] : history.incidents(kind)) {
      if (count < fewest) continue;
      changes[incident.id] += count;
      stations.insert(incident.source);
    }
  }
  const auto most =
      std::ranges::max_element(changes, {}, [](const auto& each) { return each.second; });
  if (most == changes.end() || most->second < 2) {
    if (!builder.is_confounded && !check_reported_rates(builder)) check_unseen_station(builder);
    return;
  }

  std::vector<std::string> who;
  who.reserve(stations.size());
  for (const wire::Address station : stations) who.push_back(wire::to_text(station));
  const auto [low, high] = requested_range(history, most->first);
  Problem problem{ProblemKind::rate_conflict};
  problem.figures = {{"changes", static_cast<double>(most->second)}};
  if (low < high)
    problem.figures.insert(problem.figures.end(), {{"low_hz", low}, {"high_hz", high}});
  problem.summary = fmt::format(
      "Stations ({}) fight over rates: that of {} is changed {} times{}.",
      who.size() == 1 ? "probably two, both " + who.front() : list_text(who),
      history.name_of(most->first), most->second,
      low < high ? fmt::format(", between {} and {} Hz", hz_text(low), hz_text(high)) : "");
  problem.fix = single_station_advice;
  for (const auto& [id, count] : changes) problem.messages.push_back(history.name_of(id));
  builder.add(std::move(problem));
  builder.slow.clear();
}

void check_no_streams(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  const Periods bare =
      filtered(history.whole, [](const Period& p) { return p.telemetry_frames == 0; });
  if (history.evidence.autopilots.empty() || bare.size() < 2 ||
      bare.size() * 4 < history.whole.size() * 3 || loss_in(bare) > most_loss_without_streams) {
    return;
  }
  const bool was_asked = history.evidence.has_stream_request || !history.options.rates.empty() ||
                         !history.options.group_rates.empty();
  Problem problem{ProblemKind::no_streams};
  problem.figures = {{"duration_s", seconds_in(bare)},
                     {"bytes_per_s", per_second(bare, &Period::vehicle_bytes)}};
  problem.summary = fmt::format(
      "The autopilot sends heartbeats and no telemetry for {:.0f} s, {}.", seconds_in(bare),
      was_asked ? "though it was asked" : "and no request for any is seen");
  if (was_asked) {
    problem.fix = "Check that requests reach it (the wire to its RX pin, the target id, signing). ";
  }
  problem.fix += history.evidence.is_px4
                     ? "Set this port's MAV_n_MODE, or ask with SET_MESSAGE_INTERVAL: PX4 ignores "
                       "REQUEST_DATA_STREAM."
                     : "Ask with SET_MESSAGE_INTERVAL or REQUEST_DATA_STREAM, or set this port's "
                       "MAVn_ (before 4.7, SRn_) rates, such as EXTRA1 to 4: ArduCopter's are 0.";
  builder.add(std::move(problem));
}

void check_silent_streams(DiagnosisBuilder& builder) {
  if (builder.diagnosis.find(ProblemKind::no_streams) != nullptr) return;
  const LinkHistory& history = builder.history;
  const Problem* full = builder.diagnosis.find(ProblemKind::serial_full);
  if (full == nullptr) full = builder.diagnosis.find(ProblemKind::radio_throttling);
  Problem problem{ProblemKind::silent_stream};
  std::vector<std::string> items;
  bool are_all_refused = true;
  for (const StreamSummary& stream : history.summarize_streams(history.steady)) {
    if (!stream.is_judged() || stream.rate.achieved_hz > most_silent_hz ||
        stream.fulfilment() > most_silent_share)
      continue;
    if (stream.expectation != Expectation::by_name && full == nullptr) continue;
    const bool is_refused = history.evidence.refused.contains(stream.rate.id);
    are_all_refused = are_all_refused && is_refused;
    problem.messages.push_back(stream.rate.name);
    items.push_back(fmt::format("{} (asked for at {} Hz{})", stream.rate.name,
                                hz_text(*stream.rate.requested_hz), is_refused ? ", refused" : ""));
  }
  if (items.empty()) return;
  problem.figures = {{"streams", static_cast<double>(items.size())},
                     {"duration_s", seconds_in(history.steady)}};
  problem.summary =
      fmt::format("{} {} silent.", list_text(items), items.size() == 1 ? "is" : "are");
  if (are_all_refused) {
    problem.fix = "Ask for a lower rate, and check that this firmware has the message.";
  } else if (full != nullptr && full->is_fault) {
    problem.summary += " On a full link, faster streams can starve a slow one altogether.";
    problem.fix = "Lower the other rates to those that fit.";
  } else {
    // Many messages wait for a sensor or a flight mode, and stations ask for them regardless.
    problem.is_fault = std::ranges::any_of(problem.messages, [&](const std::string& name) {
      const dialect::Message* message = history.dialect.message(name);
      return message != nullptr && history.options.rates.contains(message->spec.id);
    });
    problem.fix =
        "Check that the request arrives, and that the vehicle has the sensor or is in "
        "the mode that the message needs.";
  }
  builder.add(std::move(problem));
}

void check_dialect(DiagnosisBuilder& builder) {
  for (const Kind kind : {Kind::other_dialect, Kind::unknown_id}) {
    Problem problem{ProblemKind::dialect_difference, kind == Kind::other_dialect};
    std::vector<std::string> items;
    double frames = 0;
    for (const auto& [incident, count] : builder.history.incidents(kind)) {
      // A frame with an unknown id cannot be checked, so one or two may be noise.
      if (kind == Kind::unknown_id && count < 3) continue;
      frames += static_cast<double>(count);
      problem.messages.push_back(builder.history.name_of(incident.id));
      items.push_back(problem.is_fault
                          ? fmt::format("{} (id {})", problem.messages.back(), incident.id)
                          : fmt::format("id {}", incident.id));
    }
    if (items.empty()) continue;
    problem.figures = {{"frames", frames}};
    problem.summary = fmt::format(
        "The sender has another dialect: {:.0f} frames of {} {}.", frames, list_text(items),
        problem.is_fault ? "fail their checksum in the same way, and are dropped"
                         : "have no definition here, and cannot be read");
    const std::string& option = builder.history.options.option_names.dialect;
    problem.fix = option.empty() ? "Build both ends from the same XML."
                                 : fmt::format(
                                       "Load the XML that the sender was built with ({}), or build "
                                       "both ends from the same.",
                                       option);
    builder.add(std::move(problem));
  }
}

}  // namespace mavloom::monitor
