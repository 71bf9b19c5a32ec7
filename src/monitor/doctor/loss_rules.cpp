// Why frames that were sent do not arrive.
#include <fmt/core.h>

#include <algorithm>

#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

// Only a SiK radio's raw units are known: 1.9 to the dB. Others are judged by their errors alone.
constexpr wire::Address sik_address{51, 68};
constexpr double sik_units_a_decibel = 1.9;
constexpr double thin_margin = 10 * sik_units_a_decibel;
// About -90 dBm, some 15 dB above a quiet site.
constexpr double loud_noise = 70;
// An air packet holds up to 250 bytes.
constexpr double frames_a_packet = 8;
constexpr double fewest_lost_frames = 10;

struct Reception {
  double signal = 0;
  double noise = 0;
};

// At the end of the link that hears worse.
std::optional<Reception> reception_in(const Period& period) {
  const auto& radio = period.radio;
  if (!radio || !radio->rssi || !radio->noise) return std::nullopt;
  const Reception local{static_cast<double>(*radio->rssi), static_cast<double>(*radio->noise)};
  if (radio->remote_rssi.value_or(0) == 0 || !radio->remote_noise) return local;
  const Reception remote{static_cast<double>(*radio->remote_rssi),
                         static_cast<double>(*radio->remote_noise)};
  return local.signal - local.noise <= remote.signal - remote.noise ? local : remote;
}

bool hears_no_partner(const Period& period) {
  return period.radio && period.radio->source == sik_address && period.radio->remote_rssi == 0;
}

bool is_faint(const Period& period) {
  const std::optional<Reception> reception = reception_in(period);
  return reception && period.radio->source == sik_address &&
         reception->signal - reception->noise < thin_margin;
}

// Loss shows when the next frame arrives, and errors in the next report.
Periods with_neighbours(const Periods& periods, const Periods& among) {
  return those(among, [&](const Period& period) {
    const auto next = std::ranges::lower_bound(periods, period.index - 1, {}, &Period::index);
    return next != periods.end() && (*next)->index <= period.index + 1;
  });
}

bool check_partner(Examination& exam) {
  const Chart& chart = exam.chart;
  const Periods since = those(chart.all, [&](const Period& period) {
    return chart.heard.empty() || period.index > chart.heard.back()->index;
  });
  const Periods alone =
      those(since, [](const Period& p) { return hears_no_partner(p) && !p.is_heard(); });
  if (alone.size() < 2 || (!chart.heard.empty() && !chart.is_live())) return false;
  exam.add({.cause = ProblemKind::weak_signal,
            .summary =
                fmt::format("The radio has not heard its partner for {:.0f} s.", seconds_in(alone)),
            .fix = "Check that the far radio has power and an antenna and is in range, and that "
                   "both have the same NETID, AIR_SPEED, ECC and band.",
            .figures = {{"outage_s", seconds_in(alone)}}});
  return true;
}

void describe_reception(const Periods& periods, Problem& finding) {
  const auto middle = [&](double Reception::* member) {
    return median(periods, [&](const Period& period) -> std::optional<double> {
      const std::optional<Reception> reception = reception_in(period);
      return reception ? std::optional((*reception).*member) : std::nullopt;
    });
  };
  const std::optional<double> signal = middle(&Reception::signal);
  const std::optional<double> noise = middle(&Reception::noise);
  const bool is_thin = those(periods, is_faint).size() * 2 >= periods.size();
  const bool is_weak = is_thin && noise < loud_noise;
  finding.summary = is_weak   ? "The radio signal is weak"
                    : is_thin ? "Noise drowns the radio signal"
                              : "Packets are damaged or lost in the air";
  if (signal && noise) {
    finding.figures.push_back({"rssi", *signal});
    finding.figures.push_back({"noise", *noise});
    finding.summary +=
        fmt::format(" (RSSI {:.0f} over noise {:.0f}, in raw units)", *signal, *noise);
  }
  finding.fix =
      is_weak ? "Check both antennas, keep them upright and in sight of each other, raise TXPOWER "
                "within the law, or lower AIR_SPEED: each halving gains about 3 dB."
              : "Move the radio away from video transmitters, motors' wiring and computers, change "
                "its band or NETID if others are near, and check both antennas.";
}

void report_silences(Examination& exam) {
  const Chart& chart = exam.chart;
  const double silent = seconds_in(exam.silences);
  if (silent < 0.05 * seconds_in(chart.heard) || silent < 4) return;
  exam.add({.cause = ProblemKind::loss_elsewhere,
            .summary = fmt::format("Nothing comes from the vehicle for {:.0f} s in all, between "
                                   "{:.0f} s in which it is heard, and no radio reading says why.",
                                   silent, seconds_in(chart.heard)),
            .fix = "Look for a loose plug, or a network or a bridge that drops out.",
            .figures = {{"outage_s", silent}}});
}

}  // namespace

Periods thinned_in(const Periods& periods) {
  const Periods thinned = those(periods, &Period::is_thinned);
  return without(thinned, with_neighbours(those(periods, &Period::awaits_log_data), thinned));
}

void check_thinning(Examination& exam) {
  const Chart& chart = exam.chart;
  const Periods thinned = thinned_in(chart.heard);
  if (thinned.empty() || exam.is_confounded) return;
  const double carried = per_second(thinned, &Period::vehicle_bytes);
  const double heartbeats = total(thinned, &Period::heartbeats);
  const double due = heartbeats + total(thinned, &Period::missed_heartbeats);
  const Periods slow = thinned_in(exam.slow);

  Problem finding{ProblemKind::thinned};
  finding.figures = {{"duration_s", seconds_in(thinned)},
                     {"bytes_per_s", carried},
                     {"heartbeats", heartbeats},
                     {"heartbeats_due", due}};
  if (slow.size() * 2 > exam.slow.size())
    finding.summary = shortfall_text(chart.tally(slow), finding);
  finding.is_fault = !finding.summary.empty();
  finding.summary += fmt::format(
      "A router on the way probably fits the traffic to a slower link: for {:.0f} s, at {:.0f} "
      "B/s, frames are left out or come out of turn, while {:.0f} of {:.0f} heartbeats arrive.",
      seconds_in(thinned), carried, heartbeats, due);
  if (finding.is_fault) {
    finding.fix = fit_streams(exam, slow, carried, finding) +
                  ", or raise that router's budget or cap if the link has room.";
    exam.slow.clear();
  } else {
    finding.fix = "Nothing, if the rates will do. That router's statistics say what it leaves out.";
  }
  exam.add(std::move(finding));
  exam.doubt(
      "How many frames are lost while a router leaves some out: only damage and missed heartbeats "
      "show it.");
}

void check_signal(Examination& exam) {
  if (check_partner(exam)) return;
  const Chart& chart = exam.chart;
  const Periods outages = those(exam.silences, hears_no_partner);
  const Periods faint = those(chart.heard, is_faint);
  const Periods in_error = those(chart.heard, [](const Period& p) { return p.radio_errors != 0; });
  const double errors = total(in_error, &Period::radio_errors);

  // Errors account for the loss around them only if there are enough of them. A packet that is
  // not heard at all counts as none, so allow as many again.
  const Periods around_errors = with_neighbours(in_error, exam.lossy);
  const bool errors_account = total(around_errors, &Period::lost) <= 2 * frames_a_packet * errors;
  const Periods troubled = those(chart.all, [&](const Period& period) {
    if (period.index >= chart.evidence.current) return false;
    if (!period.is_heard())
      return std::ranges::binary_search(outages, period.index, {}, &Period::index);
    return is_faint(period) || (errors_account && period.radio_errors != 0);
  });
  const Periods affected = with_neighbours(troubled, exam.lossy);
  const double lost = exam.is_confounded ? 0 : std::max(total(affected, &Period::lost), 0.0);
  const double sent = total(chart.heard, &Period::received) + lost;
  exam.lossy = without(exam.lossy, affected);
  exam.silences = without(exam.silences, outages);

  Problem finding{ProblemKind::weak_signal};
  finding.is_fault =
      (lost >= fewest_lost_frames && lost >= tolerable_loss * sent) || outages.size() >= 2;
  const bool is_often_faint = faint.size() >= 2 && faint.size() * 10 >= chart.heard.size();
  if (!finding.is_fault && !is_often_faint) return;

  describe_reception(faint.size() * 3 >= troubled.size() ? faint : troubled, finding);
  const double seconds = seconds_in(troubled);
  finding.summary += fmt::format(
      " for {:.0f} s of {:.0f}. {:.1f}% of frames are lost then, with {:.0f} receive errors{}.",
      seconds, seconds_in(chart.heard) + seconds_in(outages), 100 * loss_in(affected), errors,
      outages.empty() ? ""
                      : fmt::format(", and the link is down for {:.0f} s", seconds_in(outages)));
  finding.figures.insert(finding.figures.end(), {{"duration_s", seconds},
                                                 {"loss", loss_in(affected)},
                                                 {"rx_errors", errors},
                                                 {"outage_s", seconds_in(outages)}});
  exam.add(std::move(finding));
}

void check_other_loss(Examination& exam) {
  const Periods periods = those(exam.lossy, [](const Period& p) { return !p.awaits_log_data; });
  const double lost = total(periods, &Period::lost);
  const double loss = loss_in(periods);
  const double sent = total(exam.chart.heard, &Period::received) + lost;
  if (exam.is_confounded || lost < fewest_lost_frames || lost < tolerable_loss * sent) {
    report_silences(exam);
    return;
  }

  const bool has_radio = has_radio_in(periods);
  const double stretches = total(periods, &Period::damaged_stretches);
  const double frame_size =
      total(periods, &Period::vehicle_bytes) / std::max(total(periods, &Period::received), 1.0);
  // A damaged frame still arrives, as bytes that are no frame. An overflow takes bytes away.
  const double remains = total(periods, &Period::damaged_bytes) / (lost * frame_size);
  std::vector<Problem>& findings = exam.diagnosis.findings;
  const auto full_radio =
      std::ranges::find(findings, ProblemKind::radio_throttling, &Problem::cause);
  if (full_radio != findings.end() && remains < 0.8) {
    full_radio->figures.push_back({"loss", loss});
    full_radio->summary +=
        fmt::format(" {:.1f}% of frames are lost too, as when that buffer overflows.", 100 * loss);
    return;
  }

  Problem finding{ProblemKind::loss_elsewhere};
  finding.figures = {{"loss", loss}, {"lost_frames", lost}, {"parse_errors", stretches}};
  finding.summary =
      fmt::format("{:.1f}% of the autopilot's frames are lost ({:.0f}){}. ", 100 * loss, lost,
                  has_radio ? ", though the radio reports a good link" : "");
  if (remains >= 0.8) {
    finding.summary += fmt::format("They arrive damaged, as {:.0f} parse errors.", stretches);
    finding.fix =
        "Check the serial cable and its ground, try a lower baud rate, and make sure "
        "that no other program reads the same port.";
  } else if (has_radio && stretches >= 0.05 * lost) {
    const double carried = per_second(periods, &Period::vehicle_bytes);
    finding.cause = ProblemKind::radio_throttling;
    finding.summary +=
        "Bytes are missing from the middle of frames, as when the vehicle's radio is "
        "given more than the air carries and the autopilot does not hold back.";
    finding.fix = fit_streams(exam, periods, carried, finding) +
                  ", or wire RTS/CTS to the radio. On PX4, turn MAV_n_RADIO_CTL on.";
  } else if (stretches >= 0.05 * lost) {
    finding.summary += fmt::format("Bytes are missing too, with {:.0f} parse errors.", stretches);
    finding.fix =
        "Look for a buffer that overflows: lower the rates or wire RTS/CTS, and make sure "
        "that no other program reads the same port.";
  } else {
    if (total(periods, &Period::missed_heartbeats) == 0) {
      finding.summary = fmt::format(
          "{:.1f}% of the autopilot's frames do not arrive ({:.0f}){}, but every heartbeat does. ",
          100 * loss, lost, has_radio ? ", though the radio reports a good link" : "");
      exam.doubt(
          "Whether the link loses the frames that do not arrive, or a router leaves them out.");
    }
    finding.summary += "No damaged frame is seen in their place.";
    finding.fix = fmt::format(
        "Examine the link nearer the vehicle to find the hop. {}A network may drop them, or a "
        "router "
        "may thin or filter them or send them only to another station, which is harmless.",
        has_radio ? "If halving the rates ends it, the vehicle's radio was overflowing. " : "");
  }
  exam.add(std::move(finding));
}

}  // namespace mavloom::monitor
