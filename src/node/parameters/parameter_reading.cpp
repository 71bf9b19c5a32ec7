#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/service/parameter/changes.hpp"
#include "mavloom/service/parameter/names.hpp"
#include "node/parameters/parameter_session.hpp"

namespace mavloom::node {
namespace {

using DescribedParameters = std::vector<DescribedParameter>;

bool is_one_plain_name(const ParameterPatterns& patterns) {
  return patterns.size() == 1 && is_plain_name(patterns[0]);
}

// The result has the values, and the defaults if the list has them.
service::Outcome<DescribedParameters> read_matching(ParameterSession& session,
                                                    const ParameterPatterns& patterns,
                                                    ParameterSession::Defaults defaults) {
  if (is_one_plain_name(patterns) && defaults == ParameterSession::Defaults::no) {
    const auto read = session.get(session.spelt(patterns[0]));
    if (!read) return {service::Completion(read)};
    return {service::Completion(read), {{read.value.name, read.value.value}}};
  }
  const auto list = session.list(defaults);
  if (!list) return {service::Completion(list)};
  const std::vector<service::Parameter>& all = list.value.parameters;
  DescribedParameters found;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!matches_any(patterns, all[i].name)) continue;
    found.push_back({all[i].name, all[i].value});
    if (i < list.value.defaults.size()) found.back().default_value = list.value.defaults[i];
  }
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const auto& each) { return matches_any({pattern}, each.name); };
    if (std::ranges::any_of(found, matches)) continue;
    // ArduPilot does not list the parameters of a feature that is off, but gives them by name.
    if (is_plain_name(pattern)) {
      const auto hidden = session.job().await<service::Parameter>(
          [&](auto done) { return session.client().get(session.spelt(pattern), done); });
      if (hidden) {
        found.push_back({hidden.value.name, hidden.value.value});
        continue;
      }
      if (hidden.cause != service::FailureKind::not_found &&
          hidden.cause != service::FailureKind::bad_request) {
        return {service::Completion(hidden)};
      }
    }
    return {service::failed(
        service::FailureKind::not_found,
        fmt::format("the vehicle has no parameter that matches {}{}", pattern,
                    service::parameter_suggestion(pattern, parameter_names_of(all))))};
  }
  std::ranges::sort(found, {}, &DescribedParameter::name);
  return {service::Completion(list), std::move(found)};
}

service::Outcome<DescribedParameters> read_with_descriptions(
    ParameterSession& session, const ParameterPatterns& patterns,
    const autopilot::ParameterCatalogue& catalogue) {
  using enum ParameterSession::Defaults;
  auto read = read_matching(session, patterns, session.uses_pdef() ? yes : no);
  for (DescribedParameter& each : read.value) {
    const autopilot::ParameterDescription* about = catalogue.find(each.name);
    if (about == nullptr) continue;
    each.description = *about;
    if (!about->default_value || !each.value) continue;
    const service::ParameterValue usual(*about->default_value);
    each.default_value = usual.as(each.value->type()).value_or(usual);
  }
  return read;
}

std::string doubts_about_changes(const ChangedParameters& result) {
  constexpr std::size_t most_names = 10;
  std::string text;
  if (!result.has_airframe_defaults) {
    text =
        "these differ from the firmware's defaults: the vehicle does not tell what its airframe "
        "sets from what was set by hand";
  }
  const std::vector<std::string>& names = result.without_default;
  if (names.empty()) return text;
  text += fmt::format("{}left out, as their default is not known: ", text.empty() ? "" : "; ");
  for (std::size_t i = 0; i < std::min(names.size(), most_names); ++i)
    text += (i == 0 ? "" : ", ") + names[i];
  if (names.size() > most_names) text += fmt::format(" and {} more", names.size() - most_names);
  return text;
}

}  // namespace

service::Outcome<autopilot::ParameterCatalogue> fetch_parameter_catalogue(
    Ground& ground, const service::RemoteComponent& vehicle, const ParameterJobOptions& options) {
  return ParameterSession(ground, vehicle, options).catalogue();
}

service::Outcome<std::vector<service::Parameter>> read_parameters(
    Ground& ground, const service::RemoteComponent& vehicle, const ParameterPatterns& patterns,
    const ParameterJobOptions& options) {
  ParameterSession session(ground, vehicle, options);
  const auto read = read_matching(session, patterns, ParameterSession::Defaults::no);
  service::Outcome<std::vector<service::Parameter>> result{service::Completion(read)};
  for (const DescribedParameter& each : read.value) {
    if (each.value) result.value.push_back({each.name, *each.value});
  }
  return result;
}

service::Outcome<DescribedParameters> describe_parameters(Ground& ground,
                                                          const service::RemoteComponent& vehicle,
                                                          const ParameterPatterns& patterns,
                                                          const ParameterJobOptions& options) {
  ParameterSession session(ground, vehicle, options);
  const auto& catalogue = session.catalogue();
  if (!catalogue) return {service::Completion(catalogue)};
  auto read = read_with_descriptions(session, patterns, catalogue.value);
  if (read.cause != service::FailureKind::not_found || !is_one_plain_name(patterns)) return read;
  auto documented = describe_parameters(catalogue.value, patterns);
  if (!documented) return read;
  return {service::confirmed("this vehicle does not have " + session.spelt(patterns[0])),
          std::move(*documented)};
}

service::Outcome<ChangedParameters> read_changed_parameters(Ground& ground,
                                                            const service::RemoteComponent& vehicle,
                                                            const ParameterPatterns& patterns,
                                                            const ParameterJobOptions& options) {
  const std::string unknowable = "what was changed cannot be known: ";
  ParameterSession session(ground, vehicle, options);
  const autopilot::ParameterCatalogue none;
  if (!session.uses_pdef() && !session.catalogue()) {
    service::Completion verdict = session.catalogue();
    verdict.message.insert(0, unknowable);
    return {verdict};
  }
  auto read = read_with_descriptions(session, patterns,
                                     session.uses_pdef() ? none : session.catalogue().value);
  if (!read) return {service::Completion(read)};
  session.warn(read.message);
  ChangedParameters result{.has_airframe_defaults = session.uses_pdef()};
  for (DescribedParameter& each : read.value) {
    if (!each.default_value) {
      result.without_default.push_back(each.name);
    } else if (each.default_value != each.value) {
      result.changed.push_back(std::move(each));
    }
  }
  if (result.without_default.size() == read.value.size()) {
    return {service::failed(
        service::FailureKind::unsupported,
        unknowable + (session.uses_pdef()
                          ? "ArduPilot gives its defaults only in param.pck, by FTP, and none came"
                          : "the vehicle's metadata has no defaults for these parameters"))};
  }
  service::Completion verdict = service::confirmed(doubts_about_changes(result));
  return {std::move(verdict), std::move(result)};
}

service::Outcome<std::vector<service::ParameterDifference>> compare_parameters(
    Ground& ground, const service::RemoteComponent& vehicle,
    const std::vector<service::Parameter>& wanted, const ParameterJobOptions& options) {
  const ParameterSession session(ground, vehicle, options);
  const auto list = session.list();
  if (!list) return {service::Completion(list)};
  return {service::Completion(list),
          service::compare_with_held(session.family(), wanted, list.value.parameters)};
}

}  // namespace mavloom::node
