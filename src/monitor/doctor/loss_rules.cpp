// The doctor's rules that explain why frames that were sent do not arrive.

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/monitor/radio_scale.hpp"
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

constexpr double thin_margin_db = 10;
// In SiK's raw units. It is about -90 dBm, some 15 dB above a quiet site.
constexpr double loud_noise = 70;
// An air packet holds up to 250 bytes.
constexpr double frames_a_packet = 8;
constexpr double fewest_lost_frames = 10;

bool is_far_end_worse(const RadioReading& radio) {
  const auto local = near_reception(radio);
  const auto remote = far_reception(radio);
  return remote && (!local || remote->margin_db < local->margin_db);
}

// What is heard at whichever end has the smaller margin. It is empty if the scale is not known.
std::optional<Reception> reception_in(const Period& period) {
  if (!period.radio) return std::nullopt;
  return is_far_end_worse(*period.radio) ? far_reception(*period.radio)
                                         : near_reception(*period.radio);
}

RadioKind radio_kind_in(const Periods& periods) {
  const auto reported =
      std::ranges::find_if(periods, [](const Period* p) { return p->radio.has_value(); });
  return reported == periods.end() ? RadioKind::other : kind_of(*(*reported)->radio);
}

bool hears_no_partner(const Period& period) { return period.radio && lacks_partner(*period.radio); }

bool is_faint(const Period& period) {
  const std::optional<Reception> reception = reception_in(period);
  return reception && reception->margin_db < thin_margin_db;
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
               .fix = fmt::format("Check that the far radio has power and an antenna and is in "
                                  "range, and that both have the same {} and band.",
                                  radio_kind_in(alone) == RadioKind::sik ? "NETID, AIR_SPEED, ECC"
                                                                         : "bind phrase, mode"),
               .figures = {{"outage_s", seconds_in(alone)}}});
  return true;
}

void describe_mlrs_reception(const Periods& periods, Problem& problem) {
  const auto signal_dbm = median(periods, [](const Period& period) -> std::optional<double> {
    const std::optional<Reception> reception = reception_in(period);
    return reception ? std::optional(reception->signal_dbm) : std::nullopt;
  });
  problem.summary = "The radio signal is weak";
  if (signal_dbm) {
    problem.figures.push_back({"rssi_dbm", *signal_dbm});
    problem.summary += fmt::format(" ({:.0f} dBm, on mLRS's scale)", *signal_dbm);
  }
  problem.fix =
      "Check both antennas, keep them in sight of each other, raise the power within the law, or "
      "choose a slower mode: 19 Hz gains 7 dB over 50 Hz.";
}

void describe_sik_reception(const Periods& periods, Problem& problem) {
  using Field = std::optional<std::uint8_t> RadioReading::*;
  const auto middle = [&](Field local, Field remote) {
    return median(periods, [&](const Period& period) -> std::optional<double> {
      if (!reception_in(period)) return std::nullopt;
      return *period.radio.*(is_far_end_worse(*period.radio) ? remote : local);
    });
  };
  const std::optional<double> signal = middle(&RadioReading::rssi, &RadioReading::remote_rssi);
  const std::optional<double> noise = middle(&RadioReading::noise, &RadioReading::remote_noise);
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

void describe_reception(const Periods& periods, Problem& problem) {
  const RadioKind kind = radio_kind_in(periods);
  if (kind == RadioKind::sik) return describe_sik_reception(periods, problem);
  if (kind == RadioKind::mlrs) return describe_mlrs_reception(periods, problem);
  problem.summary = "Packets are damaged or lost in the air";
  problem.fix =
      "Check both antennas and the range, and move the radio away from other transmitters.";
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
      " for {:.0f} s of {:.0f}. {:.1f}% of frames are lost then{}{}.", seconds,
      seconds_in(history.heard) + seconds_in(outages), 100 * loss_in(affected),
      radio_kind_in(troubled) == RadioKind::mlrs
          ? ""
          : fmt::format(", with {:.0f} receive errors", errors),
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
  const bool is_signal_good =
      std::ranges::any_of(periods, [](const Period* p) { return reception_in(*p).has_value(); });
  if (has_radio && !is_signal_good) {
    builder.add_cannot_tell(
        "Whether a weak signal loses the frames: this radio reports on a scale of its own. Read "
        "the signal in the radio's own program.");
  }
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
                  is_signal_good ? ", though the radio reports a good link" : "");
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
          100 * loss, lost, is_signal_good ? ", though the radio reports a good link" : "");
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
