#include "node/endpoint/services.hpp"

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/service/drone_id/exchange.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "mavloom/service/time/server.hpp"
#include "mavloom/service/tune/tune.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::node {
namespace {

Result<std::shared_ptr<service::Storage>> served_storage(const std::string& folder) {
  return folder.empty() ? service::make_memory_storage() : service::open_folder_storage(folder);
}

Result<> serve_files(EndpointServices& services) {
  const EndpointServices::Settings& settings = services.settings;
  if (settings.folder.empty() && !settings.serves_files) return {};
  const auto storage = served_storage(settings.folder);
  if (!storage) return fail(storage.error());
  services.keep<service::FtpServer>(services.vehicle.host(), *storage);
  services.add_capability(msg::MavProtocolCapability::ftp);
  return {};
}

Result<> serve_logs(EndpointServices& services) {
  return served_storage(services.settings.folder).map([&](const auto& storage) {
    services.keep<service::LogServer>(services.vehicle.host(), storage,
                                      service::LogServerOptions{"logs"});
  });
}

Result<> serve_time_and_events(EndpointServices& services) {
  service::Host& host = services.vehicle.host();
  services.keep<service::TimeServer>(host, host.now());
  services.keep<service::EventServer>(host, host.now());
  return {};
}

Result<> serve_tunes(EndpointServices& services) {
  const auto tell = [&services](const Result<service::Tune>& tune, const service::Peer& /*from*/) {
    if (!tune) return services.warn(tune.error().message);
    services.say("asked to play a tune of " + std::to_string(tune->notes.size()) + " notes");
  };
  services.keep<service::TuneServer>(services.vehicle.host(), services.vehicle.commands(), tell);
  return {};
}

// An endpoint has no GPS or transmitter to pass these to, so it only says that they come, at most
// every ten seconds.
Result<> serve_corrections_and_drone_id(EndpointServices& services) {
  service::Host& host = services.vehicle.host();
  const auto tell = [&host, &services, quiet_until = Instant{}](const std::string& text) mutable {
    if (host.now() < quiet_until) return;
    quiet_until = host.now() + std::chrono::seconds(10);
    services.say(text);
  };
  services.keep<service::RtcmReceiver>(
      host, [tell = tell](wire::Bytes bytes, wire::Address from) mutable {
        tell(std::to_string(bytes.size()) + " bytes of corrections from " + wire::to_text(from));
      });
  services.keep<service::drone_id::Receiver>(
      host, [tell = tell](const service::drone_id::AircraftReport& report) mutable {
        tell("Open Drone ID from " + to_text(report));
      });
  return {};
}

// These are all the services of an endpoint, in the order in which they start.
constexpr Result<> (*vehicle_service_starters[])(EndpointServices&) = {
    serve_files,           serve_logs,     serve_log_streams,
    serve_time_and_events, serve_tunes,    serve_corrections_and_drone_id,
    serve_parameters,      serve_missions,
};

}  // namespace

Result<> EndpointServices::start() {
  for (const auto start_service : vehicle_service_starters) {
    if (Result<> started = start_service(*this); !started) return started;
  }
  return {};
}

std::unique_ptr<service::Store> EndpointServices::store(const std::string& name) const {
  EventLoop& loop = vehicle.hub().loop();
  return service::make_file_store(settings.folder + '/' + name,
                                  [&loop](auto task) { loop.post(std::move(task)); });
}

void EndpointServices::notify(Notice::Level level, std::string text) const {
  if (settings.on_notice)
    settings.on_notice({level, std::move(text), vehicle.hub().loop().wall_time()});
}

void EndpointServices::add_capability(msg::MavProtocolCapability capability) const {
  vehicle.version().capabilities = vehicle.version().capabilities | capability;
}

}  // namespace mavloom::node
