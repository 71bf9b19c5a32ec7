#include "analysis/flight/session_data.hpp"

#include <algorithm>

namespace mavloom::analysis {

const TimeSeries* SessionData::find(SignalKey key) const {
  const auto found = logged.find(key);
  return found == logged.end() ? nullptr : &found->second;
}

Points SessionData::points(SignalKey key) const {
  const TimeSeries* found = find(key);
  return found == nullptr ? Points() : found->points;
}

std::vector<int> SessionData::instances_of(const SignalDefinition& signal) const {
  return instances_in(logged, signal);
}

double SessionData::parameter(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const auto early = values_when_armed.find(name); early != values_when_armed.end())
      return early->second;
    const auto found =
        std::ranges::lower_bound(report.parameters, name, std::less<>(), &SessionParameter::name);
    if (found != report.parameters.end() && found->name == name) return found->value;
  }
  return unknown_value;
}

}  // namespace mavloom::analysis
