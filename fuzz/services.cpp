#include "exchange.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "mavloom/service/drone_id/exchange.hpp"
#include "mavloom/service/events/client.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/log_stream/receiver.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "mavloom/service/rate/client.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "mavloom/service/shell/shell.hpp"
#include "mavloom/service/text/text.hpp"
#include "mavloom/service/time/client.hpp"
#include "mavloom/service/time/server.hpp"
#include "mavloom/service/tune/tune.hpp"

namespace mavloom::fuzz {
namespace {

using namespace service;

constexpr auto ignore = [](const auto&...) {};

std::shared_ptr<Storage> storage_with_logs() {
  auto storage = make_memory_storage(1U << 16U);
  (void)storage->make_folder("logs");
  for (const char* path : {"logs/1.bin", "logs/2.bin"}) {
    (void)storage->open(path, Storage::Mode::replace)
        .value()
        ->write(0, std::vector<std::uint8_t>(700, 7));
  }
  return storage;
}

}  // namespace

void commands(wire::Bytes input) {
  Exchange link(input);
  CommandServer server(link.vehicle());
  std::vector<CommandRequest> waiting;
  server.handle(msg::MavCmd::nav_takeoff, [&](const CommandRequest& request) {
    request.report_progress(10);
    waiting.push_back(request);
  });
  server.handle_others([](const CommandRequest& request) { request.accept(); });
  const DiscoveryServer versions(link.vehicle(), server);
  const HeartbeatSender heartbeat(link.vehicle(), link.component.heartbeat);
  const Discovery discovery(link.station());
  const Peer& peer = link.component.peer;
  const Operation running[] = {CommandClient(link.station(), peer)
                                   .send({msg::MavCmd::nav_takeoff, {}, msg::MavFrame::global}, {}),
                               ControlClient(link.station(), link.component).arm({}),
                               DiscoveryClient(link.station(), peer).version({}),
                               DiscoveryClient(link.station(), peer).ping({}),
                               RateClient(link.station(), peer).set(30, 10, {})};
  link.run();
}

void parameters(wire::Bytes input) {
  Exchange link(input);
  ParameterServer server(link.vehicle(), {.announces_hash = true});
  for (const Parameter& each : {Parameter{"A", 1.5F}, Parameter{"B", 7},
                                Parameter{"C", std::int8_t{1}}, Parameter{"D", "text"}}) {
    require(server.declare(each).has_value(), "a parameter can be declared");
  }
  std::vector<Parameter> many;  // Enough of them to widen the window.
  for (int i = 0; i < 40; ++i) {
    many.push_back({"P" + std::to_string(i), 1.0F});
    require(server.declare({many.back().name, 0.0F}).has_value(), "a parameter can be declared");
  }
  server.set_booted();
  const HeartbeatSender heartbeat(link.vehicle(), link.component.heartbeat);
  const std::uint8_t choice = link.choice();
  const ParameterClient client(link.station(), link.component,
                               {.use_packed = false, .extended = choice % 2 == 0});
  const Operation running[] = {choice % 4 < 2 ? client.download({}) : client.write(many, {}),
                               client.set("B", 9, {}), client.get("A", {})};
  link.run();
}

void missions(wire::Bytes input) {
  Exchange link(input);
  MissionServer server(link.vehicle());
  const MissionClient client(link.station(), link.component);
  const MissionWatcher watcher(link.station(), link.vehicle().address());
  const MissionType type = mission_types[link.choice() % mission_types.size()];
  const Operation running[] = {
      client.upload(type, autopilot::MissionItems(3, {msg::MavCmd::nav_waypoint}), {}),
      client.download(type, {}), client.set_current(1, {}), client.clear(type, {})};
  link.run();
}

void ftp(wire::Bytes input) {
  Exchange link(input);
  const FtpServer server(link.vehicle(), storage_with_logs());
  const std::uint8_t choices = link.choice();
  // Small chunks make enough writes to widen the window.
  FtpClient client(link.station(), link.component.peer,
                   choices % 8 < 4 ? FtpOptions{} : FtpOptions{.chunk_size = 8});
  const auto local = storage_with_logs();
  const std::uint8_t choice = choices % 4;
  const Operation running[] = {choice == 0   ? client.download_folder("logs", local, "copy", {})
                               : choice == 1 ? client.upload_folder(local, "logs", "copy", {})
                               : choice == 2 ? client.read("logs/1.bin", {})
                                             : client.rename("logs/1.bin", "a", {}),
                               client.truncate("logs/2.bin", 10, {}), client.list("/", {})};
  link.run();
}

void log_transfers(wire::Bytes input) {
  Exchange link(input);
  CommandServer command_server(link.vehicle());
  const LogServer server(link.vehicle(), storage_with_logs());
  std::vector<std::uint8_t> ulog = {'U', 'L', 'o', 'g', 1, 0x12, 0x35, 1, 0,  0,
                                    0,   0,   0,   0,   0, 0,    88,   2, 'D'};
  ulog.resize(ulog.size() + 600, 1);
  UlogSender ulog_sender(link.vehicle(), command_server,
                         {[&] { ulog_sender.write(ulog, UlogSender::Delivery::sure); }});
  RemoteLogSender block_sender(link.vehicle(), {[&] { block_sender.write(ulog); }});

  const std::uint8_t choice = link.choice() % 3;
  LogStreamReceiver receiver(link.station(), link.component.peer,
                             choice == 0 ? LogFormat::ulog : LogFormat::dataflash,
                             {ignore, ignore, ignore, ignore});
  const LogClient client(link.station(), link.component.peer);
  std::vector<Operation> running;
  if (choice == 2) {
    running.push_back(client.list({}));
    running.push_back(
        client.download({.id = 1, .size = 700}, make_memory_storage(1U << 16U), "copy", {}));
    running.push_back(client.erase({}));
  } else {
    receiver.start();
  }
  link.run();
}

void small_services(wire::Bytes input) {
  (void)parse_tune(text_of(input));
  Exchange link(input);
  Host& station = link.station();
  Host& vehicle = link.vehicle();
  const Peer& peer = link.component.peer;
  CommandServer command_server(vehicle);
  const TimeServer time(vehicle, {});
  EventServer events(vehicle, {});
  ShellServer shell(vehicle, {[&](std::string_view keys) { shell.write(keys); }});
  const TuneServer tunes(vehicle, command_server, ignore);
  const RtcmReceiver corrections(vehicle, ignore);
  const drone_id::Receiver identities(vehicle, ignore);

  const EventClient listener(station, peer, {ignore, ignore, ignore}, 10);
  const TextReceiver texts(station, ignore);
  ShellClient terminal(station, peer, ignore);
  drone_id::Sender identity(station);
  const Operation clock = TimeClient(station, peer).follow(std::chrono::seconds(1), ignore);
  events.publish({});
  TextSender(vehicle).send(msg::MavSeverity::info, std::string(120, 'x'));
  RtcmSender(station).send(std::vector<std::uint8_t>(400, 1));
  (void)play_tune(station, peer, "T120 CDE", TuneMessage::play_tune_v2);
  terminal.write("ls\n");
  identity.set(drone_id::Location{});
  link.run();
}

}  // namespace mavloom::fuzz
