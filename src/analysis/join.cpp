#include "analysis/join.hpp"

#include <algorithm>

#include "analysis/episodes.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::int64_t max_boot_difference_us = 3'000'000;
constexpr double max_angle_difference = 5;
constexpr std::size_t min_pairs = 5;

// Empty if the two have too few moments in common.
std::optional<bool> attitudes_agree(const History& received, const History& onboard) {
  std::size_t pairs = 0;
  std::size_t differing = 0;
  for (const std::string_view id : {"roll", "pitch"}) {
    Companion logged(onboard.points(id), 0.06);
    for (const Point& point : received.points(id)) {
      const double difference = std::remainder(point.value - logged.at(point.time), 360);
      pairs += is_known(difference) ? 1 : 0;
      differing += std::abs(difference) > max_angle_difference ? 1 : 0;
    }
  }
  if (pairs < min_pairs) return std::nullopt;
  return differing * 10 < pairs;
}

bool misses_end_that_is_in(const History& onboard, const History& received) {
  if (received.session.span.end < onboard.session.span.end + 3) return false;
  const std::vector<Episode> episodes = find_episodes(onboard);
  return !episodes.empty() && !episodes.back().end_is_seen && !episodes.back().airborne.empty();
}

void fill_in(History& history, History other) {
  Session& session = history.session;
  session.joined_file = other.session.file;
  history.joined_end = other.session.span.end;
  if (!history.reboot && session.span.end < other.session.span.end + 3)
    history.reboot = other.reboot;
  // Episodes are found from one log alone: the other may begin later, or end sooner.
  other.signals.erase("armed");
  other.signals.erase("flying");
  history.signals.merge(other.signals);
  // A parameter is known if either log has it.
  for (Parameter& parameter : other.session.parameters)
    session.parameters.push_back(std::move(parameter));
  std::ranges::stable_sort(session.parameters, {}, &Parameter::name);
  session.parameters.erase(std::ranges::unique(session.parameters, {}, &Parameter::name).begin(),
                           session.parameters.end());
  history.alerts.insert(history.alerts.end(), other.alerts.begin(), other.alerts.end());
  std::ranges::stable_sort(history.alerts, {}, &Alert::time);
  if (history.motors.commands.empty()) history.motors = std::move(other.motors);
  if (session.mission.empty()) session.mission = std::move(other.session.mission);
  if (session.reached.size() < other.session.reached.size())
    session.reached = std::move(other.session.reached);
  if (session.firmware.empty()) session.firmware = other.session.firmware;
  if (!session.source) session.source = other.session.source;
}

}  // namespace

bool is_same_boot(const History& received, const History& onboard) {
  const Session& a = received.session;
  const Session& b = onboard.session;
  if (a.clock != Clock::boot || b.clock != Clock::boot) return false;
  const std::optional<bool> agree = attitudes_agree(received, onboard);
  if (a.boot_utc_us && b.boot_utc_us) {
    return std::abs(*a.boot_utc_us - *b.boot_utc_us) < max_boot_difference_us &&
           agree.value_or(true);
  }
  return agree.value_or(false);
}

History join(History received, History onboard) {
  if (!misses_end_that_is_in(onboard, received)) {
    fill_in(onboard, std::move(received));
    return onboard;
  }
  fill_in(received, std::move(onboard));
  return received;
}

}  // namespace mavloom::analysis
