#pragma once

#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Answers TIMESYNC with the time since `boot`, which should be that of its messages' timestamps.
class TimeServer final : public Service {
 public:
  TimeServer(Host& host, Instant boot);

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;

  Instant boot_;
};

}  // namespace mavloom::service
