// The doctor's rules that explain why frames that were sent do not arrive.

#include <fmt/core.h>

#include <algorithm>

#include "monitor/doctor/rules.hpp"

namespace mavloom::monitor {
namespace {

// Silences are reported from this share of the time in which the vehicle is heard, and this length.
constexpr double least_silent_share = 0.05;
constexpr double least_silent_s = 4;
// Frames count as damaged, and not dropped, if this share of their bytes arrived.
constexpr double damaged_remains_share = 0.8;
// This many parse errors show that bytes go missing, as they do in an overflow.
constexpr double overflow_errors_per_lost_frame = 0.05;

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

// The signal and noise at whichever end of the link has the smaller margin.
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

// The periods of `among` that are in or next to `periods`. Loss shows only when the next frame
// arrives, and errors only in the next report, so either may fall in a neighbour.
Periods with_neighbours(const Periods& periods, const Periods& among) {
  return filtered(among, [&](const Period& period) {
    const auto next = std::ranges::lower_bound(periods, period.index - 1, {}, &Period::index);
    return next != periods.end() && (*next)->index <= period.index + 1;
  });
}

bool check_partner(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  const Periods since = filtered(history.all, [&](const Period& period) {
    return history.heard.empty() || period.index > history.heard.back()->index;
  });
  const Periods alone =
      filtered(since, [](const Period& p) { return hears_no_partner(p) && !p.is_heard(); });
  if (alone.size() < 2 || (!history.heard.empty() && !history.is_live())) return false;
  builder.add({.cause = ProblemKind::weak_signal,
               .summary = fmt::format("The radio has not heard its partner for {:.0f} s.",
                                      seconds_in(alone)),
               .fix = "Check that the far radio has power and an antenna and is in range, and that "
                      "both have the same NETID, AIR_SPEED, ECC and band.",
               .figures = {{"outage_s", seconds_in(alone)}}});
  return true;
}

void describe_reception(const Periods& periods, Problem& problem) {
  const auto middle = [&](double Reception::* member) {
    return median(periods, [&](const Period& period) -> std::optional<double> {
      const std::optional<Reception> reception = reception_in(period);
      return reception ? std::optional((*reception).*member) : std::nullopt;
    });
  };
  const std::optional<double> signal = middle(&Reception::signal);
  const std::optional<double> noise = middle(&Reception::noise);
  const bool is_thin = filtered(periods, is_faint).size() * 2 >= periods.size();
  const bool is_weak = is_thin && noise < loud_noise;
  problem.summary = is_weak   ? "The radio signal is weak"
                    : is_thin ? "Noise drowns the radio signal"
                              : "Packets are damaged or lost in the air";
  if (signal && noise) {
    problem.figures.push_back({"rssi", *signal});
    problem.figures.push_back({"noise", *noise});
    problem.summary +=
        fmt::format(" (RSSI {:.0f} over noise {:.0f}, in raw units)", *signal, *noise);
  }
  problem.fix =
      is_weak ? "Check both antennas, keep them upright and in sight of each other, raise TXPOWER "
                "within the law, or lower AIR_SPEED: each halving gains about 3 dB."
              : "Move the radio away from video transmitters, motors' wiring and computers, change "
                "its band or NETID if others are near, and check both antennas.";
}

void report_silences(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  const double silent = seconds_in(builder.silences);
  if (silent < least_silent_share * seconds_in(history.heard) || silent < least_silent_s) return;
  builder.add(
      {.cause = ProblemKind::loss_elsewhere,
       .summary = fmt::format("Nothing comes from the vehicle for {:.0f} s in all, between "
                              "{:.0f} s in which it is heard, and no radio reading says why.",
                              silent, seconds_in(history.heard)),
       .fix = "Look for a loose plug, or a network or a bridge that drops out.",
       .figures = {{"outage_s", silent}}});
}

}  // namespace

Periods thinned_in(const Periods& periods) {
  const Periods thinned = filtered(periods, &Period::is_thinned);
  return without(thinned, with_neighbours(filtered(periods, &Period::awaits_log_data), thinned));
}

void check_thinning(DiagnosisBuilder& builder) {
  const LinkHistory& history = builder.history;
  const Periods thinned = thinned_in(history.heard);
  if (thinned.empty() || builder.is_confounded) return;
  const double carried = per_second(thinned, &Period::vehicle_bytes);
  const double heartbeats = total(thinned, &Period::heartbeats);
  const double due = heartbeats + total(thinned, &Period::missed_heartbeats);
  const Periods slow = thinned_in(builder.slow);

  Problem problem{ProblemKind::thinned};
  problem.figures = {{"duration_s", seconds_in(thinned)},
                     {"bytes_per_s", carried},
                     {"heartbeats", heartbeats},
                     {"heartbeats_due", due}};
  if (slow.size() * 2 > builder.slow.size())
    problem.summary = shortfall_text(history.summarize_streams(slow), problem);
  problem.is_fault = !problem.summary.empty();
  problem.summary += fmt::format(
      "A router on the way probably fits the traffic to a slower link: for {:.0f} s, at {:.0f} "
      "B/s, frames are left out or come out of turn, while {:.0f} of {:.0f} heartbeats arrive.",
      seconds_in(thinned), carried, heartbeats, due);
  if (problem.is_fault) {
    problem.fix = fit_streams(builder, slow, carried, problem) +
                  ", or raise that router's budget or cap if the link has room.";
    builder.slow.clear();
  } else {
    problem.fix = "Nothing, if the rates will do. That router's statistics say what it leaves out.";
  }
  builder.add(std::move(problem));
  builder.add_cannot_tell(
      "How many frames are lost while a router leaves some out: only damage and missed heartbeats "
      "show it.");
}

void check_signal(DiagnosisBuilder& builder) {
  if (check_partner(builder)) return;
  const LinkHistory& history = builder.history;
  const Periods outages = filtered(builder.silences, hears_no_partner);
  const Periods faint = filtered(history.heard, is_faint);
  const Periods in_error =
      filtered(history.heard, [](const Period& p) { return p.radio_errors != 0; });
  const double errors = total(in_error, &Period::radio_errors);

  // Errors explain the loss around them only if there are enough of them. A packet that is not
  // heard at all is not counted as an error, so each error may explain two packets.
  const Periods around_errors = with_neighbours(in_error, builder.lossy);
  const bool errors_account = total(around_errors, &Period::lost) <= 2 * frames_a_packet * errors;
  const Periods troubled = filtered(history.all, [&](const Period& period) {
    if (period.index >= history.evidence.current) return false;
    if (!period.is_heard())
      return std::ranges::binary_search(outages, period.index, {}, &Period::index);
    return is_faint(period) || (errors_account && period.radio_errors != 0);
  });
  const Periods affected = with_neighbours(troubled, builder.lossy);
  const double lost = builder.is_confounded ? 0 : std::max(total(affected, &Period::lost), 0.0);
  const double sent = total(history.heard, &Period::received) + lost;
  builder.lossy = without(builder.lossy, affected);
  builder.silences = without(builder.silences, outages);

  Problem problem{ProblemKind::weak_signal};
  problem.is_fault =
      (lost >= fewest_lost_frames && lost >= tolerable_loss * sent) || outages.size() >= 2;
  const bool is_often_faint = faint.size() >= 2 && faint.size() * 10 >= history.heard.size();
  if (!problem.is_fault && !is_often_faint) return;

  describe_reception(faint.size() * 3 >= troubled.size() ? faint : troubled, problem);
  const double seconds = seconds_in(troubled);
  problem.summary += fmt::format(
      " for {:.0f} s of {:.0f}. {:.1f}% of frames are lost then, with {:.0f} receive errors{}.",
      seconds, seconds_in(history.heard) + seconds_in(outages), 100 * loss_in(affected), errors,
      outages.empty() ? ""
                      : fmt::format(", and the link is down for {:.0f} s", seconds_in(outages)));
  problem.figures.insert(problem.figures.end(), {{"duration_s", seconds},
                                                 {"loss", loss_in(affected)},
                                                 {"rx_errors", errors},
                                                 {"outage_s", seconds_in(outages)}});
  builder.add(std::move(problem));
}

void check_other_loss(DiagnosisBuilder& builder) {
  const Periods periods =
      filtered(builder.lossy, [](const Period& p) { return !p.awaits_log_data; });
  const double lost = total(periods, &Period::lost);
  const double loss = loss_in(periods);
  const double sent = total(builder.history.heard, &Period::received) + lost;
  if (builder.is_confounded || lost < fewest_lost_frames || lost < tolerable_loss * sent) {
    report_silences(builder);
    return;
  }

  const bool has_radio = has_radio_in(periods);
  const double stretches = total(periods, &Period::damaged_stretches);
  const double frame_size =
      total(periods, &Period::vehicle_bytes) / std::max(total(periods, &Period::received), 1.0);
  // A damaged frame still arrives, as bytes that do not parse, while an overflow takes bytes away.
  // `remains` is the share of the lost frames' bytes that arrived so.
  const double remains = total(periods, &Period::damaged_bytes) / (lost * frame_size);
  std::vector<Problem>& findings = builder.diagnosis.findings;
  const auto full_radio =
      std::ranges::find(findings, ProblemKind::radio_throttling, &Problem::cause);
  if (full_radio != findings.end() && remains < damaged_remains_share) {
    full_radio->figures.push_back({"loss", loss});
    full_radio->summary +=
        fmt::format(" {:.1f}% of frames are lost too, as when that buffer overflows.", 100 * loss);
    return;
  }

  Problem problem{ProblemKind::loss_elsewhere};
  problem.figures = {{"loss", loss}, {"lost_frames", lost}, {"parse_errors", stretches}};
  problem.summary =
      fmt::format("{:.1f}% of the autopilot's frames are lost ({:.0f}){}. ", 100 * loss, lost,
                  has_radio ? ", though the radio reports a good link" : "");
  if (remains >= damaged_remains_share) {
    problem.summary += fmt::format("They arrive damaged, as {:.0f} parse errors.", stretches);
    problem.fix =
        "Check the serial cable and its ground, try a lower baud rate, and make sure "
        "that no other program reads the same port.";
  } else if (has_radio && stretches >= overflow_errors_per_lost_frame * lost) {
    const double carried = per_second(periods, &Period::vehicle_bytes);
    problem.cause = ProblemKind::radio_throttling;
    problem.summary +=
        "Bytes are missing from the middle of frames, as when the vehicle's radio is "
        "given more than the air carries and the autopilot does not hold back.";
    problem.fix = fit_streams(builder, periods, carried, problem) +
                  ", or wire RTS/CTS to the radio. On PX4, turn MAV_n_RADIO_CTL on.";
  } else if (stretches >= overflow_errors_per_lost_frame * lost) {
    problem.summary += fmt::format("Bytes are missing too, with {:.0f} parse errors.", stretches);
    problem.fix =
        "Look for a buffer that overflows: lower the rates or wire RTS/CTS, and make sure "
        "that no other program reads the same port.";
  } else {
    if (total(periods, &Period::missed_heartbeats) == 0) {
      problem.summary = fmt::format(
          "{:.1f}% of the autopilot's frames do not arrive ({:.0f}){}, but every heartbeat does. ",
          100 * loss, lost, has_radio ? ", though the radio reports a good link" : "");
      builder.add_cannot_tell(
          "Whether the link loses the frames that do not arrive, or a router leaves them out.");
    }
    problem.summary += "No damaged frame is seen in their place.";
    problem.fix = fmt::format(
        "Examine the link nearer the vehicle to find the hop. {}A network may drop them, or a "
        "router "
        "may thin or filter them or send them only to another station, which is harmless.",
        has_radio ? "If halving the rates ends it, the vehicle's radio was overflowing. " : "");
  }
  builder.add(std::move(problem));
}

}  // namespace mavloom::monitor
