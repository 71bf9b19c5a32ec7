#include "analysis/inquiry.hpp"

#include <algorithm>

namespace mavloom::analysis {
namespace {

constexpr double settling_time = 5;

}  // namespace

Inquiry::Inquiry(const Scene& of_flight, std::span<const RuleOverride> overrides)
    : scene(of_flight) {
  for (const Rule& rule : all_rules()) verdicts.push_back(judge(rule, scene, overrides));
  find_upsets();
  find_accident();
  for (Verdict& each : verdicts) {
    const bool is_loss_of_control =
        each.result.id.starts_with("attitude.") || each.result.id.starts_with("crash.");
    for (Finding& finding : each.result.findings) {
      finding.is_symptom = is_loss_of_control ? impact && finding.span.begin > *impact + 1
                                              : is_aftermath(finding.span);
    }
  }
}

const Verdict& Inquiry::verdict(std::string_view id) const {
  return *std::ranges::find(verdicts, id,
                            [](const Verdict& each) { return std::string_view(each.result.id); });
}

// Every sample counts here, since an oscillation may never stay past a threshold for its hold time.
void Inquiry::find_upsets() {
  std::vector<Span> all;
  for (const std::string_view id : {"attitude.tracking", "attitude.upset"}) {
    const Verdict& each = verdict(id);
    if (each.trace == nullptr || each.result.state == RuleState::not_applicable) continue;
    if (scene.history.session.vehicle == VehicleKind::unknown) continue;
    for (const Excursion& excursion :
         find_excursions(each.trace->signal.points, {*each.result.threshold}, scene.episode)) {
      all.push_back(excursion.span);
    }
  }
  for (const Excursion& excursion : verdict("crash.overturned").excursions)
    all.push_back(excursion.span);
  std::ranges::sort(all, {}, &Span::begin);
  for (const Span& span : all) append_merged(upsets, span, settling_time);
}

void Inquiry::find_accident() {
  const Episode& episode = scene.episode;
  if (!verdict("crash.impact").excursions.empty()) impact = episode.touchdown;
  accident = impact;
  for (const std::string_view id : {"crash.disarm", "log.ends_airborne"}) {
    if (!accident && is_triggered(id)) accident = episode.watched.end;
  }
  if (const auto reports = alerts_about(scene, Topic::crash); !reports.empty()) {
    accident = std::min(accident.value_or(forever), reports.front()->time() - 3);
  }
  const double end =
      std::min(accident.value_or(forever), episode.touchdown.value_or(scene.aloft().end));
  const auto last = std::ranges::find_if(
      upsets, [&](const Span& upset) { return upset.end + 2 * settling_time >= end; });
  if (last == upsets.end()) return;
  // One stray sample shortly before a landing is no accident.
  const bool is_real = !verdict("attitude.tracking").excursions.empty() ||
                       !verdict("attitude.upset").excursions.empty() ||
                       !verdict("crash.overturned").excursions.empty();
  if (accident || is_real) accident = std::min(accident.value_or(forever), last->begin);
}

bool Inquiry::is_aftermath(Span span) const {
  if (accident && span.begin > *accident) return true;
  return std::ranges::any_of(upsets, [&](const Span& upset) {
    return span.begin > upset.begin && span.end <= upset.end + settling_time;
  });
}

std::vector<Phase> Inquiry::phases() const {
  const Episode& episode = scene.episode;
  if (scene.history.stays_on_surface()) return {{PhaseKind::under_way, episode.armed}};
  // Each is painted over those before it.
  std::vector<Phase> layers = {{PhaseKind::ground, episode.armed}};
  for (const Span& hop : episode.airborne) {
    layers.push_back({PhaseKind::airborne, hop});
    const Points heights = within(scene.logged("height"), hop);
    const Point* final = last_where(heights, is_known);
    const Point* clear =
        first_where(heights, [&](double height) { return height > episode.ground_level + 2; });
    if (clear == nullptr) continue;
    if (clear != heights.data()) layers.push_back({PhaseKind::takeoff, {hop.begin, clear->time}});
    const Point* last_high =
        last_where(heights, [&](double height) { return height > final->value + 2; });
    if (last_high != nullptr && (episode.end_is_seen || hop.end < episode.watched.end)) {
      layers.push_back({PhaseKind::landing, {last_high->time, hop.end}});
    }
  }
  for (const Span& upset : upsets) layers.push_back({PhaseKind::upset, upset});
  if (impact) layers.push_back({PhaseKind::down, {*impact, episode.armed.end}});

  std::map<double, PhaseKind> starts = {{-forever, PhaseKind::ground}};
  for (const Phase& layer : layers) {
    if (layer.span.length() <= 0) continue;
    const PhaseKind after = std::prev(starts.upper_bound(layer.span.end))->second;
    starts.erase(starts.lower_bound(layer.span.begin), starts.upper_bound(layer.span.end));
    starts[layer.span.begin] = layer.kind;
    starts[layer.span.end] = after;
  }
  std::vector<Phase> all;
  for (const auto& [start, kind] : starts) {
    const double time = std::max(start, episode.armed.begin);
    if (time >= episode.armed.end) break;
    if (!all.empty() && all.back().span.begin == time) all.pop_back();
    if (!all.empty() && all.back().kind == kind) continue;
    if (!all.empty()) all.back().span.end = time;
    all.push_back({kind, {time, episode.armed.end}});
  }
  return all;
}

}  // namespace mavloom::analysis
