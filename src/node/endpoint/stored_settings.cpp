#include <cmath>
#include <filesystem>

#include "base/content_error.hpp"
#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/node/vehicle_parameters.hpp"
#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/file.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "node/endpoint/services.hpp"

namespace mavloom::node {
namespace {

struct ServedParameters {
  explicit ServedParameters(const EndpointServices& services)
      : server(services.vehicle.host(),
               {.on_changed = [this](const auto& parameter) { rates.on_changed(parameter); },
                .on_error = services.error_handler()}),
        rates(services.vehicle, server) {}

  service::ParameterServer server;
  StreamParameters rates;
};

Result<service::ParameterFile> default_parameters(const EndpointServices& services) {
  const std::string& folder = services.settings.folder;
  for (const char* name : {"/defaults.params", "/defaults.param", "/defaults.parm"}) {
    std::error_code ignored;
    if (folder.empty() || !std::filesystem::exists(folder + name, ignored)) continue;
    return read_parameter_file(folder + name, services.vehicle.address().component);
  }
  return service::ParameterFile{};
}

// Where a file gives no type, "1" may well be a gain. So a value becomes a float, unless it is a
// whole number that a float would round.
Result<service::ParameterValue> with_plain_type(const service::ParameterValue& value) {
  using enum service::ParameterType;
  if (value.type() != real64) return value;
  if (std::abs(value.number()) > 0x1p24) {
    for (const auto type : {int32, uint32}) {
      if (auto whole = value.as(type)) return whole;
    }
  }
  return value.as(real32);
}

}  // namespace

Result<> serve_parameters(EndpointServices& services) {
  const Result<service::ParameterFile> file = default_parameters(services);
  if (!file) return fail(file.error());
  for (const std::string& note : file->notes) services.warn(note);
  auto& [server, rates] = services.keep<ServedParameters>(services);
  if (!services.settings.folder.empty()) {
    if (Result<> used = server.use_store(services.store("parameters.dat")); !used) return used;
  }
  for (const std::vector<LinkId>& link : services.settings.links) {
    if (Result<> added = rates.add(link); !added) return added;
  }
  for (const service::Parameter& given : file->parameters) {
    // A dump of ArduPilot has the stream rates too, but for other links than ours.
    if (server.get(given.name)) continue;
    const auto value = with_plain_type(given.value);
    if (!value) return fail(base::as_content_error(value.error()).within(given.name));
    if (Result<> declared = server.declare({given.name, *value}); !declared)
      return declared.map_error(base::as_content_error);
  }
  services.add_capability(msg::MavProtocolCapability::param_encode_bytewise);
  server.set_booted();
  return {};
}

Result<> serve_missions(EndpointServices& services) {
  Vehicle& vehicle = services.vehicle;
  auto& server = services.keep<service::MissionServer>(
      vehicle.host(), service::MissionServerOptions{.commands = &vehicle.commands(),
                                                    .status_period = {},
                                                    .on_error = services.error_handler()});
  // A program that flies the mission knows the current item better, and may publish it.
  vehicle.provide_fallback(msg::MissionCurrent::message_spec,
                           [&server] { return service::Packet(server.status()); });
  using enum msg::MavProtocolCapability;
  services.add_capability(mission_int | mission_float | mission_fence | mission_rally);
  if (services.settings.folder.empty()) return {};
  return server.use_store(services.store("missions.dat"));
}

}  // namespace mavloom::node
