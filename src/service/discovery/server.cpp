#include "mavloom/service/discovery/server.hpp"

#include "mavloom/messages/autopilot_version_request.hpp"
#include "mavloom/messages/ping.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

HeartbeatSender::HeartbeatSender(Host& host, const msg::Heartbeat& heartbeat)
    : Service(host, {}), heartbeat_(heartbeat), next_(now()) {
  reschedule();
}

void HeartbeatSender::set(const msg::Heartbeat& heartbeat) {
  if (heartbeat == heartbeat_) return;
  heartbeat_ = heartbeat;
  send_soon();
}

void HeartbeatSender::send_soon() {
  next_ = now();
  reschedule();
}

void HeartbeatSender::on_deadline() {
  constexpr Duration period = std::chrono::seconds(1);
  next_ = (now() - next_ < period ? next_ : now()) + period;
  send(Channel::any, heartbeat_);
}

DiscoveryServer::DiscoveryServer(Host& host, CommandServer& commands,
                                 const msg::AutopilotVersion& initial)
    : Service(host, ids_of<msg::Ping, msg::AutopilotVersionRequest>()),
      version(initial),
      commands_(commands) {
  commands_.provide(msg::AutopilotVersion::message_spec.id, [this] { return version; });
  commands_.handle(msg::MavCmd::request_autopilot_capabilities,
                   [this](const CommandRequest& request) {
                     request.accept();
                     send(request.from().channel, version);
                   });
}

DiscoveryServer::~DiscoveryServer() {
  commands_.provide(msg::AutopilotVersion::message_spec.id, {});
  commands_.handle(msg::MavCmd::request_autopilot_capabilities, {});
}

void DiscoveryServer::on_frame(wire::Frame frame, const Peer& from) {
  if (frame.is<msg::AutopilotVersionRequest>()) send(from.channel, version);
  const auto ping = frame.as<msg::Ping>();
  // A PING with a target is an answer, and echoing answers would never end.
  if (ping && frame.target() == wire::Address{} && from.address.system != 0) {
    send(from.channel, addressed(*ping, from));
  }
}

}  // namespace mavloom::service
