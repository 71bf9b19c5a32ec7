#include "app/vehicle_services.hpp"

#include "mavloom/messages/autopilot_version.hpp"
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

// Every service of `mavloom vehicle`, in the order in which they start.
constexpr Result<> (*vehicle_service_starters[])(VehicleServices&) = {
    serve_files,
};

}  // namespace

Result<> VehicleServices::start() {
  for (const auto start_service : vehicle_service_starters) {
    if (Result<> started = start_service(*this); !started) return started;
  }
  return {};
}

void VehicleServices::add_capability(msg::MavProtocolCapability capability) const {
  vehicle.version().capabilities = vehicle.version().capabilities | capability;
}

}  // namespace mavloom::app
