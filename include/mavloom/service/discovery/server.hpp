#pragma once

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/command/server.hpp"

namespace mavloom::service {

/// Sends a heartbeat each second, everywhere.
class HeartbeatSender final : public Service {
 public:
  HeartbeatSender(Host& host, const msg::Heartbeat& heartbeat);

  const msg::Heartbeat& heartbeat() const { return heartbeat_; }

  /// A change goes out at once.
  void set(const msg::Heartbeat& heartbeat);

  /// Does not wait for the next second, as when a link has just come up.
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

  /// Keep its capabilities true as services come and go.
  msg::AutopilotVersion version;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;

  CommandServer& commands_;
};

}  // namespace mavloom::service
