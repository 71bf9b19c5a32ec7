#include "mavloom/monitor/diagnosis.hpp"

#include <algorithm>

namespace mavloom::monitor {

std::string_view to_string(Cause cause) {
  switch (cause) {
    case Cause::wrong_baud:
      return "wrong_baud";
    case Cause::serial_full:
      return "serial_full";
    case Cause::radio_throttling:
      return "radio_throttling";
    case Cause::weak_signal:
      return "weak_signal";
    case Cause::loss_elsewhere:
      return "loss_elsewhere";
    case Cause::transfer:
      return "transfer";
    case Cause::rate_conflict:
      return "rate_conflict";
    case Cause::no_streams:
      return "no_streams";
    case Cause::id_clash:
      return "id_clash";
    case Cause::dialect_difference:
      return "dialect_difference";
    case Cause::silent_stream:
      return "silent_stream";
    case Cause::slow_streams:
      return "slow_streams";
    case Cause::thinned:
      return "thinned";
  }
  return {};
}

std::string_view to_string(Verdict verdict) {
  switch (verdict) {
    case Verdict::unknown:
      return "unknown";
    case Verdict::healthy:
      return "healthy";
    case Verdict::saturated:
      return "saturated";
    case Verdict::faulty:
      return "faulty";
  }
  return {};
}

const Finding* Diagnosis::find(Cause cause) const {
  const auto found = std::ranges::find(findings, cause, &Finding::cause);
  return found == findings.end() ? nullptr : &*found;
}

}  // namespace mavloom::monitor
