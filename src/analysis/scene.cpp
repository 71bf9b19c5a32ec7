#include "analysis/scene.hpp"

#include <algorithm>

namespace mavloom::analysis {
namespace {

constexpr double window_margin = 3;

}  // namespace

Scene::Scene(const History& history_of_session, const Episode& its_episode)
    : history(history_of_session),
      episode(its_episode),
      window{std::min(episode.armed.begin, episode.watched.begin) - window_margin,
             episode.watched.end + window_margin} {
  for (const std::string_view id :
       {"height", "climb", "throttle", "roll", "pitch", "target.roll", "target.pitch"}) {
    copy(id);
  }
  derive_attitude(*this);
  derive_motors(*this);
  derive_thrust(*this);
  derive_sensors(*this);
  derive_power(*this);
  derive_links(*this);
  derive_ending(*this);
}

const Trace* Scene::find(std::string_view id) const {
  const auto found = traces.find(id);
  return found == traces.end() ? nullptr : &found->second;
}

Points Scene::points(std::string_view id) const {
  const Trace* trace = find(id);
  return trace == nullptr ? Points() : trace->signal.points;
}

Trace* Scene::copy(std::string id, std::string unit, const Signal* basis) {
  if (basis == nullptr) return nullptr;
  const Points points = within(basis->points, window);
  Trace& trace = traces[id];
  trace.signal = {std::move(id), std::move(unit), basis->origin, {points.begin(), points.end()}};
  return &trace;
}

Trace* Scene::copy(std::string_view id) {
  const Signal* signal = history.signal(id);
  return signal == nullptr ? nullptr : copy(signal->id, signal->unit, signal);
}

std::vector<const Signal*> Scene::inputs(std::initializer_list<std::string_view> ids) const {
  std::vector<const Signal*> found;
  for (const std::string_view id : ids) {
    if (const Signal* signal = history.signal(id)) found.push_back(signal);
  }
  return found;
}

std::vector<Evidence> Scene::quote(const Signal& signal, const Point& point) const {
  return history.contents[signal.origin.file]->quote(signal.origin, point);
}

std::vector<Evidence> Scene::quote(const Trace& trace, const Point& point) const {
  std::vector<Evidence> all = quote(trace.signal, point);
  for (const Signal* input : trace.inputs) {
    Companion companion(within(input->points, {point.time - 1, point.time + 1}), 1);
    const Point* nearest = companion.nearest(point.time);
    if (nearest == nullptr) continue;
    for (Evidence& more : quote(*input, *nearest)) {
      const auto is_same = [&](const Evidence& each) {
        return each.offset == more.offset && each.field == more.field && each.file == more.file;
      };
      if (std::ranges::none_of(all, is_same)) all.push_back(std::move(more));
    }
  }
  return all;
}

Span Scene::aloft() const {
  if (episode.airborne.empty()) return {episode.armed.end, episode.armed.end};
  return {episode.airborne.front().begin, episode.airborne.back().end};
}

}  // namespace mavloom::analysis
