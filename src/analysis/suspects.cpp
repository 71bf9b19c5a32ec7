#include <fmt/core.h>

#include <algorithm>

#include "analysis/dossier.hpp"

namespace mavloom::analysis {
namespace {

using Suspects = std::vector<Suspect>;

bool began_in_flight(const Excursion& excursion) { return excursion.follows_good; }

double highest_around(const Scene& scene, std::string_view trace, Span span) {
  return highest_of(within(scene.points(trace), {span.begin - 2, span.end + 2}));
}

void suspect_thrust(const Inquiry& inquiry, Suspects& suspects) {
  Dossier dossier(inquiry, CauseKind::thrust, "All motors together gave too little thrust");
  for (const std::string_view id : {"thrust.loss", "thrust.exhausted"}) dossier.add_rule(id);
  const bool ran_out = dossier.is_open();
  // Full throttle in a fall with little room is over before any hold time.
  if (!ran_out && inquiry.impact) {
    const Trace* effort = inquiry.scene.find("thrust.effort");
    for (const Excursion& each :
         find_excursions(inquiry.scene.points("thrust.effort"), {90, 0.5}, inquiry.scene.episode)) {
      if (each.span.begin > *inquiry.accident || each.span.end < *inquiry.accident - 1) continue;
      dossier.add(each.span, each.lead, each.is_confirmed,
                  {fmt::format("It fell, level, at full throttle from {:.1f} s", each.span.begin),
                   "thrust.exhausted", quote(inquiry.scene, *effort, each)});
    }
  }
  dossier.add_rule("thrust.step");
  if (!ran_out && !inquiry.accident)
    dossier.object("It held its height: picking up a load would look the same");
  dossier.corroborate("crash.impact");
  dossier.corroborate(Topic::thrust);
  dossier.file(suspects);
}

void suspect_vibration(const Inquiry& inquiry, Suspects& suspects) {
  Dossier dossier(inquiry, CauseKind::vibration, "Vibration was too high for the accelerometers");
  // PX4's lower level is a warning, which many sound aircraft reach, but not all of a sudden.
  const bool is_px4 = inquiry.scene.history.session.autopilot == Autopilot::px4;
  const bool is_severe = dossier.add_rule("vibration.severe");
  dossier.add_rule("vibration.high", [&](const Excursion& each) {
    if (!is_px4 || is_severe) return true;
    const Points all = within(inquiry.scene.points("vibration"), inquiry.scene.aloft());
    return each.span.begin > inquiry.scene.aloft().begin + 10 &&
           median_of(within(all, {each.span.begin, forever})) >
               3 * median_of(within(all, {-forever, each.span.begin}));
  });
  dossier.add_rule("vibration.clipping");
  dossier.add_reports(Topic::vibration);
  dossier.backdate("vibration", 0.8 * *inquiry.verdict("vibration.high").result.threshold, 1);
  dossier.file(suspects);
}

// The estimator's doubt and a changed field each have other explanations. Together they have few.
void add_mild_compass_signs(const Scene& scene, Dossier& dossier) {
  for (const Excursion& raised :
       find_excursions(scene.points("estimator.compass"), {0.5, 2}, scene.episode)) {
    const double change = median_of(within(scene.points("compass.change"), raised.span));
    if (!(change > 15) || !dossier.counts(raised.span)) continue;
    dossier.add(raised.span, raised.lead, false,
                {fmt::format("From {:.1f} s the compass ratio rose to {:.2f}, with the field "
                             "{:.0f}% from that at rest",
                             raised.span.begin, raised.peak, change),
                 "estimator.warning", quote(scene, *scene.find("estimator.compass"), raised)});
    return;
  }
}

void suspect_compass(const Inquiry& inquiry, Suspects& suspects) {
  const Scene& scene = inquiry.scene;
  Dossier dossier(inquiry, CauseKind::compass, "The compass was disturbed");
  // Steel in the ground changes the field at rest, and the estimator does not mind that.
  const auto troubles_estimator = [&](const Excursion& each) {
    return !(highest_around(scene, "estimator.compass", each.span) < 0.3);
  };
  dossier.add_rule("compass.interference", troubles_estimator);
  dossier.add_rule("compass.health", began_in_flight);
  if (!dossier.is_open()) add_mild_compass_signs(scene, dossier);
  dossier.suspect.is_indirect = !dossier.is_open();
  dossier.add_rule("estimator.compass");
  if (!dossier.is_open()) return;
  if (dossier.suspect.is_indirect) dossier.object("The field's strength does not show it");
  dossier.backdate("estimator.compass", 0.3, 3);
  dossier.backdate("compass.change", 7, 3);
  for (const std::string_view id : {"compass.field_high", "compass.field_low"})
    dossier.corroborate(id);
  dossier.corroborate(Topic::compass);
  dossier.file(suspects);
}

void suspect_gps(const Inquiry& inquiry, Suspects& suspects) {
  const Scene& scene = inquiry.scene;
  if (inquiry.verdict("gps.loss").result.state == RuleState::not_applicable) return;
  Dossier dossier(inquiry, CauseKind::gps, "The GPS position was wrong");
  if (dossier.add_rule("gps.loss", began_in_flight))
    dossier.suspect.cause.summary = "The GPS lost its fix";
  // Near buildings a position wanders by some metres, which an estimator may not even notice.
  dossier.add_rule("gps.glitch", [&](const Excursion& each) {
    return each.peak > 2 * *inquiry.verdict("gps.glitch").result.threshold ||
           highest_around(scene, "estimator.position", each.span) > 0.5;
  });
  dossier.add_rule("gps.satellites", began_in_flight);
  const auto troubles_estimator = [&](const Excursion& each) {
    return each.follows_good && highest_around(scene, "estimator.position", each.span) > 1;
  };
  for (const std::string_view id : {"gps.hdop", "gps.accuracy"})
    dossier.add_rule(id, troubles_estimator);
  dossier.suspect.is_indirect = !dossier.is_open();
  dossier.add_reports(Topic::gps_glitch);
  if (!scene.logged("gps.fix").empty()) dossier.add_reports(Topic::gps_loss);
  if (dossier.suspect.is_indirect) {
    dossier.suspect.cause.confidence = Confidence::possible;
    dossier.object("The GPS's own readings do not show it");
  }
  dossier.file(suspects);
}

void suspect_estimator(const Inquiry& inquiry, Suspects& suspects) {
  Dossier dossier(inquiry, CauseKind::estimator, "The estimator rejected its sensors");
  for (const std::string_view id :
       {"estimator.velocity", "estimator.position", "estimator.height", "estimator.failsafe"}) {
    dossier.add_rule(id);
  }
  dossier.add_reports(Topic::estimator);
  dossier.file(suspects);
}

void suspect_battery(const Inquiry& inquiry, Suspects& suspects) {
  const Scene& scene = inquiry.scene;
  Dossier dossier(inquiry, CauseKind::battery, "The battery ran low");
  dossier.add_rule("battery.low");
  // A set voltage knows the cells' chemistry better, and ArduPilot's charge is often uncalibrated.
  if (!inquiry.verdict("battery.low").result.threshold) dossier.add_rule("battery.cell");
  if (scene.history.session.autopilot == Autopilot::px4) dossier.add_rule("battery.charge");
  dossier.add_reports(Topic::battery);
  // Without a current, only a voltage that stays down is known not to come from the load.
  dossier.add_rule("battery.sag", [&](const Excursion& each) {
    return dossier.is_open() || !scene.logged("battery.current").empty() ||
           highest_around(scene, "battery.voltage", {each.span.end + 2, scene.aloft().end - 5}) <
               1.03 * highest_of(within(scene.points("battery.voltage"), each.span));
  });
  dossier.backdate("battery.sag", 5, 3);
  for (const std::string_view id : {"battery.cell", "battery.charge"}) dossier.corroborate(id);
  dossier.suspect.end = scene.aloft().end;
  dossier.file(suspects);
}

void suspect_rc(const Inquiry& inquiry, Suspects& suspects) {
  Dossier dossier(inquiry, CauseKind::rc, "The RC link was lost");
  dossier.add_rule("rc.loss", began_in_flight);
  dossier.add_reports(Topic::rc);
  dossier.corroborate("failsafe.active");
  dossier.file(suspects);
}

// The voltages in the last seconds of the records. Returns whether they were falling.
bool add_final_voltages(const Scene& scene, Dossier& dossier, double min_supply) {
  const double end = scene.episode.watched.end;
  bool is_falling = false;
  for (const auto& [id, limit] :
       {std::pair("supply", Limit{min_supply, 0, true}), {"battery.sag", Limit{10}}}) {
    const auto all = find_excursions(scene.points(id), limit, scene.episode);
    if (all.empty() || all.back().span.end < end - 2.5 || !all.back().follows_good) continue;
    const Excursion& last = all.back();
    if (!limit.is_lower && last.span.begin < end - 10) continue;
    if (limit.is_lower && last.peak > median_of(scene.points(id)) - 0.3 && last.span.length() < 2)
      continue;
    dossier.add(
        last.span, last.lead, true,
        {fmt::format("The {} voltage fell from {:.1f} s", limit.is_lower ? "board's" : "battery's",
                     last.span.begin),
         limit.is_lower ? "supply.low" : "battery.sag", quote(scene, *scene.find(id), last)});
    is_falling = true;
  }
  return is_falling;
}

// Who fell silent, when the records end in the air: the aircraft, the link, or only the recorder.
void suspect_ending(const Inquiry& inquiry, Dossier& power, Dossier& link, Suspects& suspects) {
  const Scene& scene = inquiry.scene;
  const History& history = scene.history;
  const double end = scene.episode.watched.end;
  const bool is_falling =
      add_final_voltages(scene, power, *inquiry.verdict("supply.low").result.threshold);
  if (history.reboot) {
    power.add_rule("log.reboot");
    power.add({end, end}, 0, true,
              {"The autopilot then started again", "log.reboot", {*history.reboot}});
  } else if (is_falling || !history.content().is_tlog() || history.joined_end) {
    power.add_rule("log.ends_airborne");
    const bool both_end = history.joined_end && std::abs(*history.joined_end - end) < 3;
    if (both_end)
      power.add({end, end}, 0, true, {"The telemetry and the on-board log end together"});
    if (!is_falling && !both_end) {
      power.suspect.cause.confidence = Confidence::possible;
      power.suspect.cause.summary = "The records stop in the air, as they do when the power fails";
      power.object(
          "A storage fault or a cut file would look the same: a tlog of the flight would tell");
    }
  } else if (history.recorded_after >= 3) {
    link.add_rule("log.ends_airborne");
    link.suspect.is_harmless = false;
    link.suspect.cause.confidence = Confidence::possible;
    link.object("A loss of power would look the same: the on-board log would tell");
  } else if (!history.has_other_senders) {  // Otherwise all fell silent: the recording was stopped.
    Dossier unknown(inquiry, CauseKind::unknown,
                    "The recording stops in the air: the link, the power or the recorder failed");
    unknown.add_rule("log.ends_airborne");
    unknown.suspect.cause.confidence = Confidence::possible;
    unknown.object("The recording may just have been stopped: the on-board log would tell");
    unknown.file(suspects);
  }
  const Point* voltage = last_where(scene.points("battery.voltage"), is_known);
  if (!is_falling && voltage != nullptr) {
    power.object("No voltage fell first", scene.quote(*scene.find("battery.voltage"), *voltage));
  }
}

// The station's own heartbeats stop with the recording, and go on when only the link is down.
bool is_pause_in_recording(const Scene& scene, const Trace& silence, const Excursion& each) {
  const Content& content = *scene.history.contents[silence.signal.origin.file];
  if (each.worst == silence.signal.points.data()) return false;
  bool has_station = false;
  std::ptrdiff_t heard = 0;
  for (auto [found, end] = content.tables.equal_range("HEARTBEAT"); found != end; ++found) {
    const log::Table& table = found->second;
    if (table.source->system == scene.history.session.source->system) continue;
    has_station = true;
    heard = std::max(heard, std::ranges::lower_bound(table.offsets, each.worst->offset) -
                                std::ranges::lower_bound(table.offsets, each.worst[-1].offset));
  }
  return has_station && static_cast<double>(heard) < each.peak / 3;
}

// Radios fade and recover on good flights, and a link that was always lossy is no fault of this
// one.
void add_fading(const Inquiry& inquiry, Dossier& link) {
  const Scene& scene = inquiry.scene;
  constexpr double clear_rise = 25;
  const Points all = scene.history.points("link.frame_loss");
  double usual = unknown_value;
  const bool is_found = link.add_rule("link.weak", [&](const Excursion& each) {
    const double earlier = median_of(within(all, {-forever, each.span.begin - 3}));
    const double since = median_of(within(all, {each.span.begin, scene.episode.watched.end}));
    const bool has_faded =
        since > earlier + clear_rise && since > inquiry.verdict("link.weak").result.threshold;
    if (has_faded && !is_known(usual)) usual = earlier;
    return has_faded;
  });
  if (is_found) link.backdate("link.frame_loss", usual + clear_rise / 2, 1);
}

void add_link_signs(const Inquiry& inquiry, Dossier& link) {
  constexpr double long_silence = 10;
  const Scene& scene = inquiry.scene;
  const Verdict& loss = inquiry.verdict("link.loss");
  const bool is_received =
      loss.trace != nullptr && scene.history.contents[loss.trace->signal.origin.file]->is_tlog();
  bool has_reacted = false;
  // Radios drop out for seconds on good flights, and PX4 flags every station that leaves.
  const bool is_found = link.add_rule("link.loss", [&](const Excursion& each) {
    if (is_received && is_pause_in_recording(scene, *loss.trace, each)) return false;
    const bool is_in_failsafe = highest_around(scene, "failsafe", each.span) > 0;
    has_reacted = has_reacted || is_in_failsafe;
    return is_in_failsafe || (is_received && each.peak >= long_silence);
  });
  if (is_found) {  // A silence is measured when it ends.
    link.suspect.cause.onset -= Companion(scene.points("link.silence"), 0).at(link.onset());
  }
  has_reacted = link.add_reports(Topic::link) || has_reacted;
  const bool was_lost = link.is_open();
  add_fading(inquiry, link);
  if (!was_lost && link.is_open())
    link.suspect.cause.summary = "The link to the ground station grew weak";
  link.suspect.is_harmless = !has_reacted;

  const History& history = scene.history;
  if (loss.trace == nullptr || history.content().is_tlog() || !history.joined_end) return;
  const Points beats = loss.trace->signal.points;
  const double last = *history.joined_end;
  if (beats.empty() || !any_holds(scene.episode.airborne, last) ||
      scene.episode.watched.end < last + 3)
    return;
  if (inquiry.is_aftermath({last, last})) return;
  link.add({last, scene.episode.watched.end}, 1, true,
           {fmt::format("The telemetry ends at {:.1f} s, while the on-board log goes on", last),
            "link.loss", scene.quote(*loss.trace, beats.back())});
}

void suspect_power_and_link(const Inquiry& inquiry, Suspects& suspects) {
  constexpr double clear_drop = 0.3;  // Many boards read low all their lives.
  const Scene& scene = inquiry.scene;
  Dossier power(inquiry, CauseKind::power, "The autopilot's power failed");
  Dossier link(inquiry, CauseKind::link, "The link to the ground station was lost");
  power.add_rule("supply.low", [&](const Excursion& each) {
    const double earlier = median_of(within(scene.points("supply"), {-forever, each.span.begin}));
    return median_of(within(scene.points("supply"), each.span)) < earlier - clear_drop;
  });
  add_link_signs(inquiry, link);
  const double end = scene.episode.watched.end;
  if (inquiry.is_triggered("log.ends_airborne") && !inquiry.is_aftermath({end, end})) {
    suspect_ending(inquiry, power, link, suspects);
  }
  power.file(suspects);
  if (link.suspect.is_harmless) link.object("The aircraft is not seen to have reacted to it");
  link.file(suspects);
}

}  // namespace

std::vector<Suspect> find_suspects(const Inquiry& inquiry) {
  Suspects suspects;
  if (inquiry.scene.episode.airborne.empty()) return suspects;
  // Of two that begin together, the one listed first is ranked first.
  for (const auto find :
       {suspect_motor, suspect_power_and_link, suspect_battery, suspect_thrust, suspect_vibration,
        suspect_gps, suspect_compass, suspect_rc, suspect_estimator}) {
    find(inquiry, suspects);
  }
  return suspects;
}

}  // namespace mavloom::analysis
