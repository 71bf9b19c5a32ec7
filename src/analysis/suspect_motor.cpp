#include <fmt/core.h>

#include <algorithm>

#include "analysis/dossier.hpp"

// Logs hold commands, not thrust: the motor that is driven hardest is the weak one.

namespace mavloom::analysis {
namespace {

// The order of the motors at one sample.
struct Standing {
  int top = -1;
  double highest = -forever;
  double second = -forever;
  double lowest = forever;
};

class Commands {
 public:
  explicit Commands(const Scene& scene) {
    for (const Signal& command : scene.history.motors.commands)
      all_.push_back(within(command.points, scene.window));
  }

  Points samples() const { return all_.front(); }
  std::size_t index_at(double time) const {
    return within(samples(), {-forever, time - 1e-6}).size();
  }

  Standing at(std::size_t index) const {
    Standing standing;
    for (std::size_t motor = 0; motor < all_.size(); ++motor) {
      const double command = all_[motor][index].value;
      if (!is_known(command)) return {};
      standing.second = std::max(standing.second, std::min(command, standing.highest));
      if (command > standing.highest) standing.top = static_cast<int>(motor);
      standing.highest = std::max(standing.highest, command);
      standing.lowest = std::min(standing.lowest, command);
    }
    return standing;
  }

  int hardest_in(Span span) const {
    std::vector<double> means;
    means.reserve(all_.size());
    for (const Points command : all_) means.push_back(MovingMean(within(command, span)).over(span));
    return static_cast<int>(std::ranges::max_element(means) - means.begin());
  }

 private:
  std::vector<Points> all_;
};

// A run of samples with one motor at its ceiling, alone, and another far below.
struct Pinned {
  int motor = 0;
  std::size_t first = 0;
  Span span;
  double lead = 0;
};

std::vector<Pinned> find_pinned(const Scene& scene, const Commands& commands) {
  const Motors& motors = scene.history.motors;
  const double range = motors.ceiling - motors.floor;
  const Points samples = commands.samples();
  double ceiling = motors.has_known_limits ? motors.ceiling : 1800;
  for (std::size_t i = 0; i < samples.size() && !motors.has_known_limits; ++i) {
    ceiling = std::max(ceiling, commands.at(i).highest);
  }
  std::vector<Pinned> runs;
  int last_motor = -1;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const Standing now = commands.at(i);
    const double time = samples[i].time;
    const bool is_pinned = now.highest >= ceiling - 0.03 * range &&
                           now.highest - now.lowest >= 0.45 * range &&
                           (now.top == last_motor || now.highest - now.second >= 0.04 * range) &&
                           any_holds(scene.episode.airborne, time);
    if (is_pinned && now.top != last_motor)
      runs.push_back({now.top, i, {time, time}, time - samples[i - 1].time});
    if (is_pinned) runs.back().span.end = time;
    last_motor = is_pinned ? now.top : -1;
  }
  return runs;
}

// A gust or a collision also drives a motor to its ceiling, but briefly, and after the upset began.
bool shows_failure(const Inquiry& inquiry, const Pinned& run) {
  constexpr double sparse_interval = 0.3;
  const Scene& scene = inquiry.scene;
  const double earliest = run.span.begin - run.lead;
  if (run.span.begin >= scene.episode.touchdown.value_or(forever)) return false;
  if (inquiry.is_aftermath({earliest - 0.1, run.span.end})) return false;
  if (run.span.length() >= 2) return true;
  if (any_holds(scene.history.aerobatics, run.span.begin)) return false;
  const auto comes_with = [&](double time) {
    return time >= earliest - 0.1 && time <= run.span.end + run.lead + 1;
  };
  const bool is_followed = std::ranges::any_of(inquiry.upsets, comes_with, &Span::begin) ||
                           (inquiry.impact && comes_with(*inquiry.impact));
  return is_followed && (run.span.length() >= 0.35 || run.lead > sparse_interval);
}

// Means blur an onset: this finds the sample from which the motor leads.
void sharpen_onset(Dossier& dossier, const Scene& scene, const Commands& commands, int motor) {
  const Points samples = commands.samples();
  const double rough = dossier.onset();
  const auto lead_at = [&](std::size_t i) {
    const Standing standing = commands.at(i);
    return standing.top == motor ? standing.highest - standing.second : 0;
  };
  const std::size_t begin =
      std::max<std::size_t>(commands.index_at(std::max(rough - 2, scene.aloft().begin)), 1);
  const std::size_t end = commands.index_at(rough + 2);
  double sum = 0;
  const std::size_t middle = commands.index_at(rough);
  for (std::size_t i = middle; i < end; ++i) sum += lead_at(i);
  const double level = std::min(sum / static_cast<double>(end - middle) / 2, 100.0);
  for (std::size_t i = begin; i + 1 < end; ++i) {
    if (lead_at(i) <= level || lead_at(i + 1) <= level) continue;
    // In a turn too a motor leads for a moment, but it then falls back.
    double since = 0;
    for (std::size_t later = i; later < middle; ++later) since += lead_at(later) - level;
    if (since < 0) continue;
    dossier.suspect.cause.onset = samples[i].time;
    dossier.suspect.cause.onset_uncertainty = samples[i].time - samples[i - 1].time;
    return;
  }
}

}  // namespace

void suspect_motor(const Inquiry& inquiry, std::vector<Suspect>& suspects) {
  const Scene& scene = inquiry.scene;
  const Verdict& weak = inquiry.verdict("motor.weak");
  if (weak.trace == nullptr || weak.result.state == RuleState::not_applicable) return;
  const Commands commands(scene);
  Dossier dossier(inquiry, CauseKind::motor, "");
  int motor = 0;
  const auto name_if_first = [&](double time, int candidate) {
    if (time < dossier.onset()) motor = candidate;
    return true;
  };
  bool is_pinned = false;
  for (const Pinned& run : find_pinned(scene, commands)) {
    if (!shows_failure(inquiry, run)) continue;
    motor = run.motor;
    is_pinned = true;
    const Trace& highest = *scene.find("motor.highest");
    dossier.add(run.span, run.lead, run.span.length() > 0,
                {fmt::format("Motor {} alone was driven to its ceiling from {:.1f} s to {:.1f} s, "
                             "while another was held far back",
                             motor + 1, run.span.begin, run.span.end),
                 "motor.ceiling", scene.quote(highest, highest.signal.points[run.first])});
    break;
  }
  // A mean shows a fault a second early, which must not overrule the samples themselves.
  const double slack = is_pinned ? 1.5 : 0;
  dossier.add_rule("motor.step", [&](const Excursion& e) {
    return name_if_first(e.span.begin + slack, *scene.stepped_motor);
  });
  dossier.add_rule("motor.weak", [&](const Excursion& e) {
    return name_if_first(
        e.span.begin + slack,
        commands.hardest_in({e.span.begin, std::min(e.span.end, e.span.begin + 2)}));
  });
  if (!dossier.is_open()) return;

  sharpen_onset(dossier, scene, commands, motor);
  Cause& cause = dossier.suspect.cause;
  cause.motor = motor + 1;
  cause.summary = fmt::format("Motor {}, its ESC or its propeller {}", motor + 1,
                              is_pinned ? "failed" : "is weak");
  dossier.suspect.end = scene.aloft().end;
  for (const std::string_view id : {"attitude.tracking", "attitude.upset", "crash.impact"})
    dossier.corroborate(id);
  dossier.corroborate(Topic::thrust);
  if (cause.onset < scene.aloft().begin + 5 && !inquiry.accident) {
    dossier.object(
        "It was so from takeoff: offset weight together with a twisted arm would look the same");
  }
  dossier.file(suspects);
}

}  // namespace mavloom::analysis
