#pragma once

#include "mavloom/service/command/server.hpp"
#include "node/vehicle/streamer.hpp"

namespace mavloom::node {

/// Obeys stations' requests for messages and their rates.
class RateServer final : service::Service {
 public:
  RateServer(service::Host& host, service::CommandServer& commands, Streamer& streamer,
             const Topics& topics);

 private:
  void on_frame(wire::Frame frame, const service::Peer& from) override;

  void set_interval(const service::CommandRequest& request);
  void send_interval(const service::CommandRequest& request, double message);
  void send_message(const service::CommandRequest& request);
  void switch_high_latency(const service::CommandRequest& request);
  bool can_send(wire::MessageId id) const;

  Streamer& streamer_;
  const Topics& topics_;
};

}  // namespace mavloom::node
