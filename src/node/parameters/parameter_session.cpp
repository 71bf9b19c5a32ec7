#include "node/parameters/parameter_session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "mavloom/autopilot/parameters.hpp"
#include "mavloom/service/metadata/client.hpp"
#include "mavloom/service/parameter/names.hpp"
#include "service/command/preparation.hpp"

namespace mavloom::node {

std::vector<std::string> parameter_names_of(const std::vector<service::Parameter>& parameters) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const service::Parameter& each : parameters) names.push_back(each.name);
  return names;
}

ParameterSession::ParameterSession(Ground& ground, const service::RemoteComponent& vehicle,
                                   ParameterJobOptions options)
    : job_(ground),
      vehicle_(vehicle),
      options_(std::move(options)),
      family_(autopilot::family_of(vehicle.heartbeat.autopilot)),
      client_(ground.host(), vehicle, options_.protocol) {}

std::string ParameterSession::spelt(const std::string& name) const {
  return autopilot::parameter_spelling(family_, name);
}

void ParameterSession::warn(const std::string& text) const {
  if (options_.on_warning && !text.empty()) options_.on_warning(text);
}

// A payload may name the autopilot that it was made for, and has parameters of its own.
bool ParameterSession::uses_pdef() const {
  return autopilot::has_packed_parameters(family_) && vehicle_.peer.component() == 1 &&
         !options_.protocol.extended;
}

std::function<void(service::Progress)> ParameterSession::progress_of(ParameterFetch fetch) const {
  return [this, fetch](service::Progress progress) {
    if (options_.on_progress) options_.on_progress(fetch, progress);
  };
}

const service::Outcome<autopilot::ParameterCatalogue>& ParameterSession::catalogue(
    std::optional<Duration> download_limit) {
  if (!catalogue_) catalogue_ = uses_pdef() ? read_pdef() : fetch_metadata(download_limit);
  return *catalogue_;
}

service::Outcome<autopilot::ParameterCatalogue> ParameterSession::read_pdef() const {
  autopilot::Firmware firmware = autopilot::likely_firmware(vehicle_.heartbeat);
  if (!kept_pdef_firmwares(options_.pdef_folder).empty()) {
    const auto found = job_.await<service::Identification>([&](auto done) {
      return service::identify_firmware(job_.host(), vehicle_.peer, vehicle_.heartbeat, done);
    });
    if (!found) return {service::Completion(found)};
    firmware = found.value.firmware;
    if (firmware == autopilot::Firmware::unknown) {
      return {service::failed(service::FailureKind::no_answer,
                              "the vehicle did not say which ArduPilot firmware it runs")};
    }
  }
  auto kept = read_kept_pdef(options_.pdef_folder, firmware);
  if (kept) return {service::confirmed(), std::move(*kept)};
  const bool is_absent = kept.error().code == ErrorCode::not_found;
  return {
      service::failed(is_absent ? service::FailureKind::unsupported : service::FailureKind::storage,
                      kept.error().message)};
}

service::Outcome<autopilot::ParameterCatalogue> ParameterSession::fetch_metadata(
    std::optional<Duration> download_limit) const {
  const service::MetadataClient metadata(job_.host(), vehicle_.peer, download_limit);
  const auto json = job_.await<std::string>(
      [&](auto done) { return metadata.fetch(msg::CompMetadataType::parameter, done); },
      progress_of(ParameterFetch::metadata));
  if (json.cause == service::FailureKind::not_found)
    return {service::failed(service::FailureKind::unsupported, json.message)};
  if (!json) return {service::Completion(json)};
  auto read = autopilot::ParameterCatalogue::read_metadata(json.value);
  if (!read) return {service::failed(service::FailureKind::bad_reply, read.error().message)};
  return {service::confirmed(), std::move(*read)};
}

const autopilot::ParameterDescription* ParameterSession::description_for_write(
    const std::string& name, std::optional<Duration> download_limit) {
  const bool is_likely = uses_pdef()
                             ? !kept_pdef_firmwares(options_.pdef_folder).empty()
                             : family_ == autopilot::Family::px4 &&
                                   vehicle_.peer.component() == 1 && !options_.protocol.extended;
  if (!catalogue_ && !is_likely) return nullptr;
  const auto& found = catalogue(download_limit);
  if (found) return found.value.find(name);
  if (!options_.protocol.force && !job_.is_cancelled() &&
      !std::exchange(has_warned_of_ranges_, true)) {
    const bool was_slow = download_limit && found.cause == service::FailureKind::busy;
    warn(fmt::format("no range is checked: {}{}", found.message,
                     was_slow ? "; 'mavloom param describe' fetches it, once" : ""));
  }
  return nullptr;
}

service::Outcome<service::ParameterList> ParameterSession::list(
    Defaults defaults, std::optional<Duration> limit) const {
  service::ParameterOptions protocol = options_.protocol;
  protocol.with_defaults = true;
  const service::ParameterClient client =
      defaults == Defaults::yes ? service::ParameterClient(job_.host(), vehicle_, protocol)
                                : client_;
  service::Operation download;
  Subscription timer;
  if (limit) timer = job_.loop().after(*limit, [&] { download.cancel(); });
  return job_.await<service::ParameterList>(
      [&](auto done) { return download = client.download(std::move(done)); },
      progress_of(ParameterFetch::list));
}

service::Outcome<service::Parameter> ParameterSession::get(const std::string& name) {
  auto read = job_.await<service::Parameter>([&](auto done) { return client_.get(name, done); });
  if (read) return read;
  return {with_suggestion(read, name)};
}

// The vehicle's own list has the best names. But PX4 cannot be stopped from sending all of it,
// which fills a radio for half a minute, so there the metadata is used if there is any.
service::Completion ParameterSession::with_suggestion(service::Completion verdict,
                                                      const std::string& name) {
  const bool is_too_long = verdict.cause == service::FailureKind::bad_request &&
                           name.size() > service::Parameter::max_name_bytes;
  if (verdict.cause != service::FailureKind::not_found && !is_too_long) return verdict;
  const bool may_be_documented = uses_pdef() || family_ == autopilot::Family::px4;
  const autopilot::ParameterCatalogue none;
  const auto& documented = may_be_documented ? catalogue(longest_optional_download).value : none;
  if (documented.find(name) != nullptr) {
    verdict.message += "; it is documented, and may need a feature switched on or other firmware";
    return verdict;
  }
  std::vector<std::string> names;
  const bool serves_metadata =
      may_be_documented && !uses_pdef() && catalogue().cause != service::FailureKind::unsupported;
  if (!serves_metadata)
    names = parameter_names_of(list(Defaults::no, longest_optional_download).value.parameters);
  if (names.empty()) {
    for (const auto& each : documented.all()) names.push_back(each.name);
  }
  verdict.message += service::parameter_suggestion(name, names);
  return verdict;
}

std::optional<std::string> ParameterSession::range_objection(
    const autopilot::ParameterDescription& about, const service::ParameterValue& value) {
  // What is not finite has a guard of its own.
  if (options_.protocol.force || !std::isfinite(value.number()) || about.allows(value.number()))
    return std::nullopt;
  // Many of ArduPilot's defaults lie outside their ranges, as a 0 that switches something off does.
  if (uses_pdef()) {
    if (!with_defaults_) with_defaults_ = list(Defaults::yes).value;
    const auto& [parameters, hash, defaults] = *with_defaults_;
    const auto index = static_cast<std::size_t>(
        std::ranges::find(parameters, about.name, &service::Parameter::name) - parameters.begin());
    if (index < defaults.size() && value.as(defaults[index].type()) == defaults[index])
      return std::nullopt;
  }
  return fmt::format("{} is outside its documented range ({}), and is written only with --force",
                     value.to_text(), about.range_text());
}

}  // namespace mavloom::node
