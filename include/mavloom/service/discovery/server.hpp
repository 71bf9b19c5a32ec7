#pragma once

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/command/server.hpp"

namespace mavloom::service {

/// Broadcasts a heartbeat each second.
class HeartbeatSender final : public Service {
 public:
  HeartbeatSender(Host& host, const msg::Heartbeat& heartbeat);

  const msg::Heartbeat& heartbeat() const { return heartbeat_; }

  /// Replaces the heartbeat. If it differs from the last, it is sent at once.
  void set(const msg::Heartbeat& heartbeat);

  /// Sends a heartbeat without waiting for the next second, as when a link has just come up.
  void send_soon();

 private:
  Instant deadline() const override { return next_; }
  void on_deadline() override;

  msg::Heartbeat heartbeat_;
  Instant next_;
};

/// Answers PING, and requests for AUTOPILOT_VERSION. `commands` must outlive it.
class DiscoveryServer final : public Service {
 public:
  DiscoveryServer(Host& host, CommandServer& commands, const msg::AutopilotVersion& initial = {});
  ~DiscoveryServer() override;

  /// What is sent as AUTOPILOT_VERSION. Update its capabilities when services are added or removed.
  msg::AutopilotVersion version;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;

  CommandServer& commands_;
};

}  // namespace mavloom::service
