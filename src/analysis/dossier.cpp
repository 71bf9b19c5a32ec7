#include "analysis/dossier.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mavloom::analysis {
namespace {

Argument argue_from(const Alert& alert) {
  return {fmt::format("The autopilot reported \"{}\" at {:.1f} s", alert.text, alert.time()),
          "autopilot.report",
          {alert.evidence}};
}

}  // namespace

Dossier::Dossier(const Inquiry& inquiry, CauseKind kind, std::string summary)
    : suspect{{.kind = kind, .summary = std::move(summary), .onset = forever}, -forever},
      inquiry_(inquiry),
      scene_(inquiry.scene) {}

// The ground upsets motors, accelerometers and compasses in every landing.
bool Dossier::counts(Span span) const {
  using enum CauseKind;
  const CauseKind kind = suspect.cause.kind;
  if (kind == unknown) return true;
  const bool feels_ground =
      kind == motor || kind == thrust || kind == vibration || kind == compass || kind == estimator;
  if (feels_ground && span.begin >= scene_.episode.touchdown.value_or(forever)) return false;
  return !inquiry_.is_aftermath(span);
}

void Dossier::add(Span span, double lead, bool is_confirmed, Argument argument) {
  Cause& cause = suspect.cause;
  if (span.begin < cause.onset) {
    cause.onset = span.begin;
    cause.onset_uncertainty = lead;
  }
  suspect.end = std::max(suspect.end, span.end);
  if (is_confirmed) cause.confidence = Confidence::likely;
  cause.supporting.push_back(std::move(argument));
}

Argument Dossier::argue(const Verdict& verdict, const Excursion& excursion) const {
  const RuleResult& rule = verdict.result;
  std::string text = fmt::format("{} {} {:.1f} s", rule.title, rule.hold > 0 ? "from" : "at",
                                 excursion.span.begin);
  if (rule.hold > 0) text += fmt::format(" to {:.1f} s", excursion.span.end);
  if (rule.source != own_flag) {
    text +=
        fmt::format(": {0:.4g}{1}{2} (threshold {3:.4g}{1}{2})", excursion.peak,
                    rule.unit.empty() || rule.unit == "%" ? "" : " ", rule.unit, *rule.threshold);
  }
  if (!excursion.is_confirmed) text += ", in samples too far apart to be sure";
  return {std::move(text), rule.id, quote(scene_, *verdict.trace, excursion)};
}

bool Dossier::add_rule(std::string_view id, const Filter& filter) {
  const Verdict& verdict = inquiry_.verdict(id);
  bool is_found = false;
  for (const Excursion& excursion : verdict.excursions) {
    if (!counts(excursion.span) || (filter && !filter(excursion))) continue;
    if (!is_found) add(excursion.span, excursion.lead, false, argue(verdict, excursion));
    is_found = true;
    suspect.end = std::max(suspect.end, excursion.span.end);
    if (excursion.is_confirmed) suspect.cause.confidence = Confidence::likely;
  }
  return is_found;
}

bool Dossier::add_reports(Topic topic) {
  constexpr double report_delay = 1;  // The least time for which an autopilot waits to be sure.
  bool is_found = false;
  for (const Alert* alert : alerts_about(scene_, topic)) {
    const Span moment{alert->time(), alert->time()};
    if (!counts(moment)) continue;
    if (!is_found) add(moment, report_delay, true, argue_from(*alert));
    is_found = true;
    suspect.end = std::max(suspect.end, alert->time());
  }
  return is_found;
}

void Dossier::corroborate(std::string_view id) {
  const Verdict& verdict = inquiry_.verdict(id);
  std::vector<Argument>& supporting = suspect.cause.supporting;
  if (!is_open() || std::ranges::count(supporting, id, &Argument::rule) > 0) return;
  for (const Excursion& excursion : verdict.excursions) {
    if (excursion.span.end < onset() || excursion.span.begin > suspect.end + 10) continue;
    supporting.push_back(argue(verdict, excursion));
    return;
  }
}

void Dossier::corroborate(Topic topic) {
  for (const Alert* alert : alerts_about(scene_, topic)) {
    if (!is_open() || alert->time() < onset()) continue;
    suspect.cause.supporting.push_back(argue_from(*alert));
    return;
  }
}

void Dossier::object(std::string text, std::vector<Evidence> evidence) {
  suspect.cause.against.push_back({std::move(text), "", std::move(evidence)});
}

void Dossier::backdate(std::string_view trace, double level, double max_lapse) {
  if (!is_open()) return;
  const Points before = within(scene_.points(trace), {scene_.aloft().begin, onset()});
  const Point* first = nullptr;
  for (std::size_t i = before.size(); i-- > 0;) {
    if (before[i].value > level) {
      first = &before[i];
    } else if ((first != nullptr ? first->time : onset()) - before[i].time > max_lapse) {
      break;
    }
  }
  // A level that it had since takeoff is the aircraft's own, unless the fault is as old.
  if (first == nullptr || first->time >= onset() ||
      (first->time < scene_.aloft().begin + 3 && onset() > first->time + 10))
    return;
  const double lead = first == before.data() ? 0 : first->time - first[-1].time;
  std::erase_if(suspect.cause.supporting, [](const Argument& each) { return each.rule.empty(); });
  add({first->time, onset()}, lead, false,
      {fmt::format("The first sign of it is at {:.1f} s", first->time), "",
       scene_.quote(*scene_.find(trace), *first)});
}

void Dossier::file(std::vector<Suspect>& suspects) {
  if (is_open()) suspects.push_back(std::move(suspect));
}

}  // namespace mavloom::analysis
