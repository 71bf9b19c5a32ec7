// Why fewer frames are sent than were asked for.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

constexpr std::array<std::uint32_t, 12> usual_bauds = {
    4800, 9600, 19200, 38400, 57600, 115200, 230400, 460800, 500000, 921600, 1000000, 1500000};
constexpr double bits_a_byte = 10;
constexpr double full_load = 0.9;
// ArduPilot slows its streams below the first, and speeds them up again only above the second.
constexpr std::uint8_t crowded_buffer = 50;
constexpr std::uint8_t roomy_buffer = 90;

constexpr std::string_view faster_air =
    "raise AIR_SPEED or turn ECC off on both radios, which costs range";

double arrived_per_s(const Period& period) {
  return static_cast<double>(period.vehicle_bytes) / period_seconds;
}

bool fills_line(const Period& period, double capacity) {
  const double load = arrived_per_s(period) / capacity;
  // What was lost beyond the line had filled it too, if it could have passed it at all.
  const double load_before_loss = load / std::max(1 - loss_in({&period}), 0.01);
  return load >= full_load || (load_before_loss >= 0.96 && load_before_loss <= 1.04);
}

// A full line delivers its capacity to within a frame, second after second.
std::optional<std::uint32_t> pinning_baud(const Periods& periods, double tolerance) {
  for (const std::uint32_t baud : usual_bauds) {
    const Periods pinned = those(periods, [&](const Period& period) {
      return std::abs(arrived_per_s(period) * bits_a_byte / baud - 1) <= 0.04;
    });
    const double load = per_second(pinned, &Period::vehicle_bytes) * bits_a_byte / baud;
    const bool is_steady = pinned.size() * 4 >= periods.size() * 3;
    if (is_steady && load >= 1 - tolerance && load <= 1 + tolerance / 3) return baud;
  }
  return std::nullopt;
}

void report_full_line(Examination& exam, const Periods& full, std::uint32_t baud) {
  const Chart& chart = exam.chart;
  const double capacity = baud / bits_a_byte;
  const double carried = per_second(full, &Period::vehicle_bytes);
  const std::vector<Tally> tallies = chart.tally(full);
  Problem finding{ProblemKind::serial_full};
  finding.figures = {{"baud", static_cast<double>(baud)},
                     {"bytes_per_s", carried},
                     {"capacity_bytes_per_s", capacity},
                     {"duration_s", seconds_in(full)}};
  const std::string shortfall = shortfall_text(tallies, finding);
  finding.is_fault = !shortfall.empty() || carried >= 0.98 * capacity;
  finding.summary = fmt::format(
      "{}{} {:.0f} B/s arrive of the {:.0f} that {} baud carries, for {:.0f} s.", shortfall,
      !chart.options.baud ? "A serial line seems to be full:"
      : finding.is_fault  ? "The serial line is full:"
                          : "The serial line is nearly full:",
      carried, capacity, baud, seconds_in(full));
  finding.fix = fit_streams(exam, full, capacity, finding);

  const auto demand = std::ranges::find(finding.figures, "demand_bytes_per_s", &Figure::name);
  const double needed = demand != finding.figures.end() ? demand->value : capacity;
  const auto faster = std::ranges::find_if(
      usual_bauds, [&](std::uint32_t each) { return each / bits_a_byte * full_load >= needed; });
  finding.fix +=
      faster == usual_bauds.end()
          ? "."
          : fmt::format(", or set both ends of the line to {} baud{}.", *faster,
                        has_radio_in(full) ? " if the radio's air rate carries that much" : "");
  exam.add(std::move(finding));
  exam.slow = without(exam.slow, full);
  // An autopilot numbers the frames that it then has no room for.
  exam.lossy = without(exam.lossy, those(full, [&](const Period& period) {
                         return arrived_per_s(period) >= 0.97 * capacity;
                       }));
}

// A link holds back every stream: ArduPilot by adding to each interval, PX4 by scaling each rate.
// If the others keep their pace, the fault is the slow stream's own.
bool is_link_wide(const std::vector<Tally>& tallies, double loss) {
  const auto delay = [&](const Tally& stream) {
    return (1 - loss) / stream.rate.achieved_hz - 1 / *stream.rate.requested_hz;
  };
  const Tally* worst = slowest(tallies);
  if (worst == nullptr) return false;
  int balance = 0;
  for (const Tally& other : tallies) {
    if (&other == worst || !other.is_judged() || other.rate.achieved_hz < 1.5) continue;
    const bool is_held =
        other.fulfilment() < 0.9 * (1 - loss) || delay(other) >= 0.3 * delay(*worst);
    balance += is_held ? 1 : -1;
  }
  return balance >= 0;
}

// What the link lastingly carried at other times, if that shows it to have had room in `slow`.
std::optional<double> higher_throughput(const Chart& chart, const Periods& slow) {
  const auto both_ways = [](const Periods& periods) {
    return per_second(periods, &Period::vehicle_bytes) / std::max(1 - loss_in(periods), 0.01) +
           per_second(periods, &Period::ground_bytes);
  };
  const double threshold = 1.5 * both_ways(slow);
  const Periods better = lasting(
      chart.steady, [&](const Period& period) { return arrived_per_s(period) >= threshold; });
  return better.empty() ? std::nullopt : std::optional(per_second(better, &Period::vehicle_bytes));
}

void report_far_radio(Examination& exam, Problem finding) {
  const double carried = per_second(exam.slow, &Period::vehicle_bytes);
  finding.cause = ProblemKind::radio_throttling;
  finding.summary += fmt::format(
      "The vehicle's radio is probably holding the autopilot back: the missing frames were never "
      "sent, and {:.0f} B/s cross the air. (Its buffer is reported only to the autopilot.)",
      carried);
  finding.fix =
      fmt::format("{}, or {}.", fit_streams(exam, exam.slow, carried, finding), faster_air);
  exam.add(std::move(finding));
}

}  // namespace

void check_radio_buffer(Examination& exam) {
  const auto free_buffer = [](const Period& period) -> std::optional<double> {
    if (!period.radio || !period.radio->free_buffer) return std::nullopt;
    return *period.radio->free_buffer;
  };
  const Periods reported = those(
      exam.chart.steady, [&](const Period& period) { return free_buffer(period).has_value(); });
  const auto is_crowded = [&](const Period& period) {
    return *free_buffer(period) < crowded_buffer;
  };
  Periods held = lasting(reported, is_crowded);
  // Once slowed, the streams stay so with the buffer anywhere between the two marks. One that
  // empties between bursts, as the ground's does, holds nothing back.
  const Periods slowed =
      those(exam.slow, [&](const Period& p) { return free_buffer(p).has_value(); });
  const Periods tight =
      those(slowed, [](const Period& p) { return p.most_free_buffer <= roomy_buffer; });
  if (tight.size() > held.size() && tight.size() * 4 >= slowed.size() * 3) held = exam.slow;
  if (held.empty()) return;

  const double carried = per_second(held, &Period::vehicle_bytes);
  const double uplink = per_second(held, &Period::ground_bytes);
  const double free = *median(held, free_buffer);
  Problem finding{ProblemKind::radio_throttling};
  finding.figures = {{"free_buffer_percent", free},
                     {"bytes_per_s", carried},
                     {"ground_bytes_per_s", uplink},
                     {"duration_s", seconds_in(held)}};
  finding.summary = shortfall_text(exam.chart.tally(held), finding);
  finding.summary +=
      free < crowded_buffer
          ? fmt::format("The radio is given more than the air carries: its buffer is {:.0f}% full",
                        100 - free)
          : fmt::format(
                "The radio is probably what holds the autopilot back: ArduPilot regains "
                "its rates only once the buffer is under {}% full, and it stays {:.0f}% full",
                100 - roomy_buffer, 100 - free);
  finding.summary +=
      fmt::format(" for {:.0f} s, at {:.0f} B/s from the vehicle and {:.0f} from the ground.",
                  seconds_in(held), carried, uplink);
  const std::string less = uplink > carried ? "Send less from the ground, such as RTK corrections"
                                            : fit_streams(exam, held, carried, finding);
  finding.fix = fmt::format("{}, or {}.", less, faster_air);
  exam.add(std::move(finding));
  exam.slow.clear();
  exam.lossy = without(exam.lossy, those(reported, is_crowded));
}

void check_serial_line(Examination& exam) {
  const Chart& chart = exam.chart;
  std::optional<std::uint32_t> baud = chart.options.baud;
  if (baud && median(chart.whole, arrived_per_s) > 1.1 * *baud / bits_a_byte) {
    exam.doubt(
        fmt::format("What limits this link: more arrives than {} baud carries. A USB port "
                    "ignores its baud rate.",
                    *baud));
    return;
  }
  if (baud) exam.diagnosis.capacity_bytes_per_s = *baud / bits_a_byte;
  if (!baud && !exam.slow.empty()) baud = pinning_baud(exam.slow, 0.04);
  if (!baud) {
    if (chart.steady.size() < 5) return;
    if (const auto suspect = pinning_baud(chart.steady, 0.01)) {
      exam.doubt(
          fmt::format("Whether a serial line is full: just as much arrives as {0} baud "
                      "carries. If that is its rate, give --baud {0}.",
                      *suspect));
    }
    return;
  }
  const Periods full = lasting(
      chart.steady, [&](const Period& period) { return fills_line(period, *baud / bits_a_byte); });
  if (full.empty()) return;
  report_full_line(exam, full, *baud);
  // What is left are the edges of the same stretch, unless it lasts on its own.
  if (exam.slow.size() < full.size() / 2) exam.slow.clear();
}

void check_slow_streams(Examination& exam) {
  if (exam.slow.empty() || exam.is_confounded) return;
  const Chart& chart = exam.chart;
  const std::vector<Tally> tallies = chart.tally(exam.slow);
  const double carried = per_second(exam.slow, &Period::vehicle_bytes);
  Problem finding{ProblemKind::slow_streams};
  finding.figures = {{"bytes_per_s", carried}, {"duration_s", seconds_in(exam.slow)}};
  finding.summary = shortfall_text(tallies, finding);
  if (finding.summary.empty()) return;
  // The parameters of another port may be what was compared.
  finding.is_fault = chart.parameter_port.empty() || chart.is_port_certain;

  const double load = carried / exam.diagnosis.capacity_bytes_per_s.value_or(1e9);
  const bool has_radio = has_radio_in(exam.slow);
  if (!is_link_wide(tallies, loss_in(exam.slow))) {
    finding.summary += "Other streams keep their rates, so the link is not the limit.";
    finding.fix = "Ask for it no faster than the autopilot makes it: its sensor or loop sets that.";
  } else if (chart.evidence.is_px4 && load >= 0.4 && load <= 0.55) {
    finding.cause = ProblemKind::serial_full;
    finding.summary += fmt::format(
        "PX4 keeps to half of a serial line unless told otherwise, and {:.0f} B/s is that.",
        carried);
    finding.fix = fit_streams(exam, exam.slow, carried, finding) + ", or raise MAV_n_RATE.";
  } else if (const std::optional<double> better = higher_throughput(chart, exam.slow)) {
    finding.figures.push_back({"best_bytes_per_s", *better});
    finding.summary += fmt::format(
        "For {:.0f} s only {:.0f} B/s are sent, on a link that carries {:.0f} at other times. "
        "Probably the autopilot is short of time, as a small board is in flight.",
        seconds_in(exam.slow), carried, *better);
    finding.fix =
        "Lighten the autopilot's work: ask for fewer streams, and log less. Check too "
        "that no other station lowers the rates.";
  } else if (has_radio) {
    report_far_radio(exam, std::move(finding));
    return;
  } else {
    finding.summary += fmt::format(
        "The missing frames were never sent, at {:.0f} B/s in all, and nothing measured says why.",
        carried);
    finding.fix =
        "Check that the request reaches the autopilot, and that no other station or router lowers "
        "the rate. If there is a serial line or radio on the way, examine the link there.";
    exam.doubt("Why the streams are slow. A radio reports only while it hears a heartbeat" +
               std::string(chart.options.baud ? "." : ", and a full line shows with --baud."));
  }
  exam.add(std::move(finding));
}

void check_transfers(Examination& exam) {
  const Chart& chart = exam.chart;
  const Periods& transfers = chart.transfers;
  if (transfers.size() < 2) return;
  const double taken = per_second(transfers, &Period::transfer_bytes);
  const double during = per_second(transfers, &Period::telemetry_bytes);
  const auto usual = median(chart.steady, [](const Period& period) {
    return static_cast<double>(period.telemetry_bytes) / period_seconds;
  });
  const auto sufficiency = median(transfers, [&](const Period& period) {
    return period.has_new_request ? std::nullopt : chart.sufficiency(period);
  });
  const double loss = loss_in(those(transfers, [](const Period& p) { return !p.awaits_log_data; }));
  // Streams may also be few because nobody has asked for them yet.
  const bool is_heavy = usual && (sufficiency.value_or(1) < 1 || 4 * taken >= *usual - during);
  const bool is_crowding = usual         ? is_heavy && during < 0.8 * *usual
                           : sufficiency ? *sufficiency < 1
                                         : taken > during / 2;
  if (!is_crowding && loss < tolerable_loss) return;

  const std::string_view kind = transfers[transfers.size() / 2]->transfer_kind;
  Problem finding{ProblemKind::transfer};
  // A download on connecting is normal. One that goes on is the reason for the question.
  const bool is_running = chart.is_live() && transfers.back()->index + 2 >= chart.evidence.current;
  finding.is_fault = is_running || transfers.size() * 2 >= chart.whole.size();
  finding.figures = {{"duration_s", seconds_in(transfers)},
                     {"transfer_bytes_per_s", taken},
                     {"stream_bytes_per_s", during},
                     {"loss", loss}};
  if (usual) finding.figures.push_back({"usual_stream_bytes_per_s", *usual});
  finding.summary = fmt::format(
      "A transfer of {} crowds the streams for {:.0f} s of {:.0f}. It takes {:.0f} B/s, and they "
      "get "
      "{:.0f}{}{}.",
      kind.empty() ? "a log" : kind, seconds_in(transfers), seconds_in(chart.whole), taken, during,
      usual ? fmt::format(" where they otherwise get {:.0f}", *usual) : "",
      loss >= tolerable_loss ? fmt::format(", with {:.0f}% of frames lost", 100 * loss) : "");
  finding.fix =
      "Let it end before relying on the rates: ArduPilot quarters them meanwhile. If it never "
      "ends, "
      "find the station that keeps starting it.";
  exam.add(std::move(finding));
}

}  // namespace mavloom::monitor
