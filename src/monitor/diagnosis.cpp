#include "mavloom/monitor/diagnosis.hpp"

#include <algorithm>

namespace mavloom::monitor {

std::string_view to_string(ProblemKind cause) {
  switch (cause) {
    case ProblemKind::wrong_baud:
      return "wrong_baud";
    case ProblemKind::serial_full:
      return "serial_full";
    case ProblemKind::radio_throttling:
      return "radio_throttling";
    case ProblemKind::weak_signal:
      return "weak_signal";
    case ProblemKind::loss_elsewhere:
      return "loss_elsewhere";
    case ProblemKind::transfer:
      return "transfer";
    case ProblemKind::rate_conflict:
      return "rate_conflict";
    case ProblemKind::no_streams:
      return "no_streams";
    case ProblemKind::id_clash:
      return "id_clash";
    case ProblemKind::dialect_difference:
      return "dialect_difference";
    case ProblemKind::silent_stream:
      return "silent_stream";
    case ProblemKind::slow_streams:
      return "slow_streams";
    case ProblemKind::thinned:
      return "thinned";
  }
  return {};
}

std::string_view to_string(LinkHealth verdict) {
  switch (verdict) {
    case LinkHealth::unknown:
      return "unknown";
    case LinkHealth::healthy:
      return "healthy";
    case LinkHealth::saturated:
      return "saturated";
    case LinkHealth::faulty:
      return "faulty";
  }
  return {};
}

const Problem* Diagnosis::find(ProblemKind cause) const {
  const auto found = std::ranges::find(findings, cause, &Problem::cause);
  return found == findings.end() ? nullptr : &*found;
}

}  // namespace mavloom::monitor
