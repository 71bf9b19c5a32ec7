#pragma once

#include "mavloom/service/outcome.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

inline constexpr const char* logs_lane = "logs";

inline Verdict no_answer_about_logs(const Peer& vehicle) {
  return failed(
      Cause::no_answer,
      to_text(vehicle) + " does not answer about its logs; ArduPilot does not while armed");
}

}  // namespace mavloom::service
