#include "app/vehicle_services.hpp"

#include "app/console.hpp"
#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/node/vehicle_parameters.hpp"
#include "mavloom/service/ftp/server.hpp"

namespace mavloom::app {
namespace {

Result<> serve_files(VehicleServices& services) {
  const VehicleServices::Settings& settings = services.settings;
  if (settings.folder.empty() && !settings.serves_files) return {};
  const auto storage = settings.folder.empty() ? service::make_memory_storage()
                                               : service::open_folder_storage(settings.folder);
  if (!storage) return fail(storage.error());
  services.keep<service::FtpServer>(services.vehicle.host(), *storage);
  services.add_capability(msg::MavProtocolCapability::ftp);
  return {};
}

struct ServedParameters {
  explicit ServedParameters(node::Vehicle& vehicle)
      : server(vehicle.host(),
               {.on_changed = [this](const auto& parameter) { rates.on_changed(parameter); },
                .on_error = [](const Error& error) { warn(error.message); }}),
        rates(vehicle, server) {}

  service::ParameterServer server;
  node::StreamParameters rates;
};

Result<> serve_parameters(VehicleServices& services) {
  auto& [server, rates] = services.keep<ServedParameters>(services.vehicle);
  if (!services.settings.folder.empty()) {
    Result<> stored = server.use_store(services.store("parameters.dat"));
    if (!stored) return stored;
  }
  for (const std::vector<node::LinkId>& link : services.settings.links) {
    if (Result<> added = rates.add(link); !added) return added;
  }
  server.set_booted();
  services.add_capability(msg::MavProtocolCapability::param_encode_bytewise);
  return {};
}

// Every service of `mavloom vehicle`, in the order in which they start.
constexpr Result<> (*vehicle_service_starters[])(VehicleServices&) = {
    serve_files,
    serve_parameters,
};

}  // namespace

Result<> VehicleServices::start() {
  for (const auto start_service : vehicle_service_starters) {
    if (Result<> started = start_service(*this); !started) return started;
  }
  return {};
}

std::unique_ptr<service::Store> VehicleServices::store(const std::string& name) const {
  node::EventLoop& loop = vehicle.hub().loop();
  return service::make_file_store(settings.folder + '/' + name,
                                  [&loop](auto task) { loop.post(std::move(task)); });
}

void VehicleServices::add_capability(msg::MavProtocolCapability capability) const {
  vehicle.version().capabilities = vehicle.version().capabilities | capability;
}

}  // namespace mavloom::app
