#pragma once

#include <chrono>
#include <string>

#include "mavloom/service/outcome.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {

inline constexpr const char* logs_lane = "logs";

/// After this long without data the vehicle may have restarted, and is asked for the log's entry:
/// the id may mean another log now, and PX4 sends nothing until it has made a list.
inline constexpr Duration log_pause = std::chrono::seconds(3);

/// After this many unanswered requests for the list, LOG_REQUEST_END is sent too. ArduPilot lists
/// nothing while it still sends a log, perhaps to a station that has gone.
inline constexpr int tries_before_ending_transfer = 3;

inline Completion log_renumbered(unsigned id) {
  return failed(FailureKind::mismatch,
                "the logs were renumbered, and " + std::to_string(id) + " is another log now");
}

inline Completion no_answer_about_logs(const Peer& vehicle, bool may_be_ardupilot = true) {
  return failed(FailureKind::no_answer,
                to_text(vehicle) + " does not answer about its logs" +
                    (may_be_ardupilot ? "; ArduPilot does not while armed" : ""));
}

}  // namespace mavloom::service
