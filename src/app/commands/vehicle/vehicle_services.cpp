#include "app/commands/vehicle/vehicle_services.hpp"

#include "app/cli/console.hpp"
#include "app/commands/service/drone_id_text.hpp"
#include "app/commands/service/vehicle_log_streams.hpp"
#include "app/commands/service/vehicle_settings.hpp"
#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "mavloom/service/time/server.hpp"
#include "mavloom/service/tune/tune.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

Result<std::shared_ptr<service::Storage>> served_storage(const std::string& folder) {
  return folder.empty() ? service::make_memory_storage() : service::open_folder_storage(folder);
}

Result<> serve_files(VehicleServices& services) {
  const VehicleServices::Settings& settings = services.settings;
  if (settings.folder.empty() && !settings.serves_files) return {};
  const auto storage = served_storage(settings.folder);
  if (!storage) return fail(storage.error());
  services.keep<service::FtpServer>(services.vehicle.host(), *storage);
  services.add_capability(msg::MavProtocolCapability::ftp);
  return {};
}

Result<> serve_logs(VehicleServices& services) {
  return served_storage(services.settings.folder).map([&](const auto& storage) {
    services.keep<service::LogServer>(services.vehicle.host(), storage,
                                      service::LogServerOptions{"logs"});
  });
}

Result<> serve_time_and_events(VehicleServices& services) {
  service::Host& host = services.vehicle.host();
  services.keep<service::TimeServer>(host, host.now());
  services.keep<service::EventServer>(host, host.now());
  return {};
}

Result<> serve_tunes(VehicleServices& services) {
  const auto tell = [](const Result<service::Tune>& tune, const service::Peer& /*from*/) {
    if (!tune) return warn(tune.error().message);
    say("asked to play a tune of " + std::to_string(tune->notes.size()) + " notes");
  };
  services.keep<service::TuneServer>(services.vehicle.host(), services.vehicle.commands(), tell);
  return {};
}

// It has no GPS or transmitter to pass these to, so it says that they come, but not in a flood.
Result<> serve_corrections_and_drone_id(VehicleServices& services) {
  service::Host& host = services.vehicle.host();
  const auto tell = [&host, quiet_until = Instant{}](const std::string& text) mutable {
    if (host.now() < quiet_until) return;
    quiet_until = host.now() + std::chrono::seconds(10);
    say(text);
  };
  services.keep<service::RtcmReceiver>(
      host, [tell = tell](wire::Bytes bytes, wire::Address from) mutable {
        tell(std::to_string(bytes.size()) + " bytes of corrections from " + wire::to_text(from));
      });
  services.keep<service::drone_id::Receiver>(
      host, [tell = tell](const service::drone_id::Report& report) mutable {
        tell("Open Drone ID from " + drone_id_line(report));
      });
  return {};
}

// Every service of `mavloom vehicle`, in the order in which they start.
constexpr Result<> (*vehicle_service_starters[])(VehicleServices&) = {
    serve_files,           serve_logs,     serve_log_streams,
    serve_time_and_events, serve_tunes,    serve_corrections_and_drone_id,
    serve_parameters,      serve_missions,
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
