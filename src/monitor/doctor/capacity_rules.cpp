// The doctor's rules that explain why fewer frames are sent than were asked for.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

// Loads are shares of a line's capacity. A line is full if its load with lost frames added lies
// between these two.
constexpr double least_load_before_loss = 0.96;
constexpr double most_load_before_loss = 1.04;
// This load is a fault even if no stream is slow.
constexpr double faulty_load = 0.98;
// This load explains lost frames.
constexpr double overflowing_load = 0.97;
// A higher load shows that the given baud rate does not limit the link.
constexpr double impossible_load = 1.1;
// A period matches a baud rate if its load is this close to 1.
constexpr double period_load_tolerance = 0.04;
// The mean load of those periods must be this close, and closer still if no stream is slow.
constexpr double slow_load_tolerance = 0.04;
constexpr double steady_load_tolerance = 0.01;
constexpr std::size_t fewest_periods_to_guess_baud = 5;
// Only streams that are this fast are compared with the slowest one.
constexpr double least_compared_hz = 1.5;
// A stream is held back if it gets less than this share of its rate.
constexpr double held_rate_share = 0.9;
// It is also held back if its interval grew by this share of what the slowest stream's did.
constexpr double held_delay_share = 0.3;
// A link that carries this many times as much at other times had room to spare.
constexpr double spare_capacity_factor = 1.5;
// PX4 limits itself to half of a serial line by default.
constexpr double least_px4_default_load = 0.4;
constexpr double most_px4_default_load = 0.55;
// A transfer crowds the streams if they get less than this share of their usual bytes.
constexpr double crowded_stream_share = 0.8;

constexpr std::array<std::uint32_t, 12> usual_bauds = {
    4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 500000, 921600, 1000000, 1500000};
constexpr double bits_a_byte = 10;
constexpr double full_load = 0.9;
// The free percentage of a radio's buffer. ArduPilot slows its streams below the first, and speeds
// them up again only above the second.
constexpr std::uint8_t crowded_buffer = 50;
constexpr std::uint8_t roomy_buffer = 90;

constexpr std::string_view faster_air =
    "raise the air rate of both radios (on SiK, raise AIR_SPEED or turn ECC off), which costs "
    "range";

double arrived_per_s(const Period& period) {
  return static_cast<double>(period.vehicle_bytes) / period_seconds;
}

bool fills_line(const Period& period, double capacity) {
  const double load = arrived_per_s(period) / capacity;
  // Frames that were lost further on also crossed the line, provided that the total fits it.
  const double load_before_loss = load / std::max(1 - loss_in({&period}), 0.01);
  return load >= full_load ||
         (load_before_loss >= least_load_before_loss && load_before_loss <= most_load_before_loss);
}

// The usual baud rate whose capacity the traffic matches, if there is one. A full line delivers its
// capacity to within a frame, period after period.
std::optional<std::uint32_t> saturated_baud(const Periods& periods, double tolerance) {
  for (const std::uint32_t baud : usual_bauds) {
    const Periods saturated = filtered(periods, [&](const Period& period) {
      return std::abs(arrived_per_s(period) * bits_a_byte / baud - 1) <= period_load_tolerance;
    });
    const double load = per_second(saturated, &Period::vehicle_bytes) * bits_a_byte / baud;
    const bool is_steady = saturated.size() * 4 >= periods.size() * 3;
    if (is_steady && load >= 1 - tolerance && load <= 1 + tolerance / 3) return baud;
  }
  return std::nullopt;
}

void report_full_line(DiagnosisBuilder& builder, const Periods& full, std::uint32_t baud) {
  const LinkHistory& history = builder.history;
  const double capacity = baud / bits_a_byte;
  const double carried = per_second(full, &Period::vehicle_bytes);
  const std::vector<StreamSummary> summaries = history.summarize_streams(full);
  Problem problem{ProblemKind::serial_full};
  problem.figures = {{"baud", static_cast<double>(baud)},
                     {"bytes_per_s", carried},
                     {"capacity_bytes_per_s", capacity},
                     {"duration_s", seconds_in(full)}};
  const std::string shortfall = shortfall_text(summaries, problem);
  problem.is_fault = !shortfall.empty() || carried >= faulty_load * capacity;
  problem.summary = fmt::format(
      "{}{} {:.0f} B/s arrive of the {:.0f} that {} baud carries, for {:.0f} s.", shortfall,
      !history.options.baud ? "A serial line seems to be full:"
      : problem.is_fault    ? "The serial line is full:"
                            : "The serial line is nearly full:",
      carried, capacity, baud, seconds_in(full));
  problem.fix = fit_streams(builder, full, capacity, problem);

  const auto demand = std::ranges::find(problem.figures, "demand_bytes_per_s", &Figure::name);
  const double needed = demand != problem.figures.end() ? demand->value : capacity;
  const auto faster = std::ranges::find_if(
      usual_bauds, [&](std::uint32_t each) { return each / bits_a_byte * full_load >= needed; });
  problem.fix +=
      faster == usual_bauds.end()
          ? "."
          : fmt::format(", or set both ends of the line to {} baud{}.", *faster,
                        has_radio_in(full) ? " if the radio's air rate carries that much" : "");
  builder.add(std::move(problem));
  builder.slow = without(builder.slow, full);
  // An autopilot gives sequence numbers to the frames that it then has no room for, so a full line
  // also explains their loss.
  builder.lossy = without(builder.lossy, filtered(full, [&](const Period& period) {
                            return arrived_per_s(period) >= overflowing_load * capacity;
                          }));
}

// Whether the slowing affects the whole link. A full link slows every stream: ArduPilot adds to
// each interval, and PX4 scales each rate. If the others keep their rates, the fault is the slow
// stream's own.
bool is_link_wide(const std::vector<StreamSummary>& summaries, double loss) {
  const auto delay = [&](const StreamSummary& stream) {
    return (1 - loss) / stream.rate.achieved_hz - 1 / *stream.rate.requested_hz;
  };
  const StreamSummary* worst = slowest(summaries);
  if (worst == nullptr) return false;
  int balance = 0;
  for (const StreamSummary& other : summaries) {
    if (&other == worst || !other.is_judged() || other.rate.achieved_hz < least_compared_hz)
      continue;
    const bool is_held = other.fulfilment() < held_rate_share * (1 - loss) ||
                         delay(other) >= held_delay_share * delay(*worst);
    balance += is_held ? 1 : -1;
  }
  return balance >= 0;
}

// The link's sustained throughput at other times, if that is high enough to show that it had room
// during `slow`.
std::optional<double> higher_throughput(const LinkHistory& history, const Periods& slow) {
  const auto both_ways = [](const Periods& periods) {
    return per_second(periods, &Period::vehicle_bytes) / std::max(1 - loss_in(periods), 0.01) +
           per_second(periods, &Period::ground_bytes);
  };
  const double threshold = spare_capacity_factor * both_ways(slow);
  const Periods better = lasting(
      history.steady, [&](const Period& period) { return arrived_per_s(period) >= threshold; });
  return better.empty() ? std::nullopt : std::optional(per_second(better, &Period::vehicle_bytes));
}

void report_far_radio(DiagnosisBuilder& builder, Problem problem) {
  const double carried = per_second(builder.slow, &Period::vehicle_bytes);
  problem.cause = ProblemKind::radio_throttling;
  problem.summary += fmt::format(
      "The vehicle's radio is probably holding the autopilot back: the missing frames were never "
      "sent, and {:.0f} B/s cross the air. (Its buffer is reported only to the autopilot.)",
      carried);
  problem.fix =
      fmt::format("{}, or {}.", fit_streams(builder, builder.slow, carried, problem), faster_air);
  builder.add(std::move(problem));
}

}  // namespace

void check_radio_buffer(DiagnosisBuilder& builder) {
  const auto free_buffer = [](const Period& period) -> std::optional<double> {
    if (!period.radio || !period.radio->free_buffer) return std::nullopt;
    return *period.radio->free_buffer;
  };
  const Periods reported = filtered(builder.history.steady, [&](const Period& period) {
    return free_buffer(period).has_value();
  });
  const auto is_crowded = [&](const Period& period) {
    return *free_buffer(period) < crowded_buffer;
  };
  Periods held = lasting(reported, is_crowded);
  // Once slowed, the streams stay slow while the buffer is anywhere between the two thresholds. A
  // buffer that empties between bursts, as the ground radio's does, holds nothing back.
  const Periods slowed =
      filtered(builder.slow, [&](const Period& p) { return free_buffer(p).has_value(); });
  const Periods tight =
      filtered(slowed, [](const Period& p) { return p.most_free_buffer <= roomy_buffer; });
  if (tight.size() > held.size() && tight.size() * 4 >= slowed.size() * 3) held = builder.slow;
  if (held.empty()) return;

  const double carried = per_second(held, &Period::vehicle_bytes);
  const double uplink = per_second(held, &Period::ground_bytes);
  const double free = *median(held, free_buffer);
  Problem problem{ProblemKind::radio_throttling};
  problem.figures = {{"free_buffer_percent", free},
                     {"bytes_per_s", carried},
                     {"ground_bytes_per_s", uplink},
                     {"duration_s", seconds_in(held)}};
  problem.summary = shortfall_text(builder.history.summarize_streams(held), problem);
  problem.summary +=
      free < crowded_buffer
          ? fmt::format("The radio is given more than the air carries: its buffer is {:.0f}% full",
                        100 - free)
          : fmt::format(
                "The radio is probably what holds the autopilot back: ArduPilot regains "
                "its rates only once the buffer is under {}% full, and it stays {:.0f}% full",
                100 - roomy_buffer, 100 - free);
  problem.summary +=
      fmt::format(" for {:.0f} s, at {:.0f} B/s from the vehicle and {:.0f} from the ground.",
                  seconds_in(held), carried, uplink);
  const std::string less = uplink > carried ? "Send less from the ground, such as RTK corrections"
                                            : fit_streams(builder, held, carried, problem);
  problem.fix = fmt::format("{}, or {}.", less, faster_air);
  builder.add(std::move(problem));
  builder.slow.clear();
  builder.lossy = without(builder.lossy, filtered(reported, is_crowded));
}

void check_serial_line(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  std::optional<std::uint32_t> baud = history.options.baud;
  if (baud && median(history.whole, arrived_per_s) > impossible_load * *baud / bits_a_byte) {
    builder.add_cannot_tell(
        fmt::format("What limits this link: more arrives than {} baud carries. A USB port "
                    "ignores its baud rate.",
                    *baud));
    return;
  }
  if (baud) builder.diagnosis.capacity_bytes_per_s = *baud / bits_a_byte;
  if (!baud && !builder.slow.empty()) baud = saturated_baud(builder.slow, slow_load_tolerance);
  if (!baud) {
    if (history.steady.size() < fewest_periods_to_guess_baud) return;
    if (const auto suspect = saturated_baud(history.steady, steady_load_tolerance)) {
      const std::string& option = history.options.option_names.baud;
      builder.add_cannot_tell(
          fmt::format("Whether a serial line is full: just as much arrives as {} baud carries. If "
                      "that is its rate, {}.",
                      *suspect,
                      option.empty() ? "raise it, or ask for less"
                                     : fmt::format("give {} {}", option, *suspect)));
    }
    return;
  }
  const Periods full = lasting(history.steady, [&](const Period& period) {
    return fills_line(period, *baud / bits_a_byte);
  });
  if (full.empty()) return;
  report_full_line(builder, full, *baud);
  // A small remainder is only the start and end of the same time, and needs no cause of its own.
  if (builder.slow.size() < full.size() / 2) builder.slow.clear();
}

void check_slow_streams(DiagnosisBuilder& builder) {
  if (builder.slow.empty() || builder.is_confounded) return;
  const LinkHistory& history = builder.history;
  const std::vector<StreamSummary> summaries = history.summarize_streams(builder.slow);
  const double carried = per_second(builder.slow, &Period::vehicle_bytes);
  Problem problem{ProblemKind::slow_streams};
  problem.figures = {{"bytes_per_s", carried}, {"duration_s", seconds_in(builder.slow)}};
  problem.summary = shortfall_text(summaries, problem);
  if (problem.summary.empty()) return;
  // It is no fault if the rates may have been compared with another port's parameters.
  problem.is_fault = history.parameter_port.empty() || history.is_port_certain;

  const double load = carried / builder.diagnosis.capacity_bytes_per_s.value_or(1e9);
  const bool has_radio = has_radio_in(builder.slow);
  if (!is_link_wide(summaries, loss_in(builder.slow))) {
    problem.summary += "Other streams keep their rates, so the link is not the limit.";
    problem.fix = "Ask for it no faster than the autopilot makes it: its sensor or loop sets that.";
  } else if (history.evidence.is_px4 && load >= least_px4_default_load &&
             load <= most_px4_default_load) {
    problem.cause = ProblemKind::serial_full;
    problem.summary += fmt::format(
        "PX4 keeps to half of a serial line unless told otherwise, and {:.0f} B/s is that.",
        carried);
    problem.fix = fit_streams(builder, builder.slow, carried, problem) + ", or raise MAV_n_RATE.";
  } else if (const std::optional<double> better = higher_throughput(history, builder.slow)) {
    problem.figures.push_back({"best_bytes_per_s", *better});
    problem.summary += fmt::format(
        "For {:.0f} s only {:.0f} B/s are sent, on a link that carries {:.0f} at other times. "
        "Probably the autopilot is short of time, as a small board is in flight.",
        seconds_in(builder.slow), carried, *better);
    problem.fix =
        "Lighten the autopilot's work: ask for fewer streams, and log less. Check too "
        "that no other station lowers the rates.";
  } else if (has_radio) {
    report_far_radio(builder, std::move(problem));
    return;
  } else {
    problem.summary += fmt::format(
        "The missing frames were never sent, at {:.0f} B/s in all, and nothing measured says why.",
        carried);
    problem.fix =
        "Check that the request reaches the autopilot, and that no other station or router lowers "
        "the rate. If there is a serial line or radio on the way, examine the link there.";
    const std::string& option = history.options.option_names.baud;
    builder.add_cannot_tell(
        "Why the streams are slow. A radio reports only while it hears a heartbeat" +
        (history.options.baud || option.empty() ? "."
                                                : ", and a full line shows with " + option + "."));
  }
  builder.add(std::move(problem));
}

void check_transfers(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  const Periods& transfers = history.transfers;
  if (transfers.size() < 2) return;
  const double taken = per_second(transfers, &Period::transfer_bytes);
  const double during = per_second(transfers, &Period::telemetry_bytes);
  const auto usual = median(history.steady, [](const Period& period) {
    return static_cast<double>(period.telemetry_bytes) / period_seconds;
  });
  const auto sufficiency = median(transfers, [&](const Period& period) {
    return period.has_new_request ? std::nullopt : history.sufficiency(period);
  });
  const double loss =
      loss_in(filtered(transfers, [](const Period& p) { return !p.awaits_log_data; }));
  // Streams may also be few because nobody has asked for them yet.
  const bool is_heavy = usual && (sufficiency.value_or(1) < 1 || 4 * taken >= *usual - during);
  const bool is_crowding = usual         ? is_heavy && during < crowded_stream_share * *usual
                           : sufficiency ? *sufficiency < 1
                                         : taken > during / 2;
  if (!is_crowding && loss < tolerable_loss) return;

  const std::string_view kind = transfers[transfers.size() / 2]->transfer_kind;
  Problem problem{ProblemKind::transfer};
  // A download on connecting is normal. It is a fault only if it still runs, or took half of the
  // time.
  const bool is_running =
      history.is_live() && transfers.back()->index + 2 >= history.evidence.current;
  problem.is_fault = is_running || transfers.size() * 2 >= history.whole.size();
  problem.figures = {{"duration_s", seconds_in(transfers)},
                     {"transfer_bytes_per_s", taken},
                     {"stream_bytes_per_s", during},
                     {"loss", loss}};
  if (usual) problem.figures.push_back({"usual_stream_bytes_per_s", *usual});
  problem.summary = fmt::format(
      "A transfer of {} crowds the streams for {:.0f} s of {:.0f}. It takes {:.0f} B/s, and they "
      "get "
      "{:.0f}{}{}.",
      kind.empty() ? "a log" : kind, seconds_in(transfers), seconds_in(history.whole), taken,
      during, usual ? fmt::format(" where they otherwise get {:.0f}", *usual) : "",
      loss >= tolerable_loss ? fmt::format(", with {:.0f}% of frames lost", 100 * loss) : "");
  problem.fix =
      "Let it end before relying on the rates: ArduPilot quarters them meanwhile. If it never "
      "ends, "
      "find the station that keeps starting it.";
  builder.add(std::move(problem));
}

}  // namespace mavloom::monitor
