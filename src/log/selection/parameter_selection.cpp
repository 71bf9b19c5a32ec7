#include "mavloom/log/parameter_selection.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace mavloom::log {
namespace {

// Fills in `source` and `other_sources`, and removes the parameters of every other sender.
void keep_one_sender(std::vector<LoggedParameter>& parameters, std::optional<wire::Address> wanted,
                     SelectedParameters& selected) {
  std::map<std::optional<wire::Address>, std::size_t> counts;
  for (const LoggedParameter& parameter : parameters) {
    const std::optional<wire::Address>& sender = parameter.place.source;
    if (!wanted || (sender && wanted->includes(*sender))) ++counts[sender];
  }
  if (counts.empty()) return parameters.clear();
  selected.source =
      std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
  for (const auto& [other, count] : counts) {
    if (other && other != selected.source) selected.other_sources.push_back(*other);
  }
  std::erase_if(parameters,
                [&](const LoggedParameter& each) { return each.place.source != selected.source; });
}

std::vector<LoggedParameter> choose_values(const std::vector<LoggedParameter>& parameters,
                                           ParameterSelection::Values values) {
  using Values = ParameterSelection::Values;
  std::vector<LoggedParameter> chosen;
  std::map<std::string_view, const LoggedParameter*> by_name;
  for (const LoggedParameter& parameter : parameters) {
    if (values == Values::changes) {
      if (parameter.previous) chosen.push_back(parameter);
    } else if (values == Values::last || !parameter.previous) {
      by_name[parameter.name] = &parameter;
    }
  }
  for (const auto& [name, parameter] : by_name) chosen.push_back(*parameter);
  return chosen;
}

}  // namespace

SelectedParameters select_parameters(const Reader& reader, const ParameterSelection& selection) {
  SelectedParameters selected;
  std::vector<LoggedParameter> parameters = read_parameters(reader);
  keep_one_sender(parameters, selection.source, selected);
  if (parameters.empty()) return selected;

  selected.logged_count = static_cast<std::size_t>(std::ranges::count_if(
      parameters, [](const LoggedParameter& each) { return !each.previous; }));
  if (is_telemetry(reader.format())) {
    const auto last = reader.record_at(parameters.back().place.range.offset);
    if (const auto total = last ? last->value("param_count") : std::nullopt)
      selected.announced_count = total->integer();
  }
  selected.parameters = choose_values(parameters, selection.values);
  return selected;
}

}  // namespace mavloom::log
