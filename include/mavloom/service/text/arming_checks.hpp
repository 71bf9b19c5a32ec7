#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// How the checks would go in a mode other than the present one.
struct ModeChecks {
  std::string mode;
  bool passes = false;
  std::vector<std::string> reasons;
};

/// The result of an autopilot's own pre-arm checks. Each text is one printable line.
struct ArmingChecks {
  enum class Verdict : std::uint8_t {
    unreported,
    passed,
    failed,
    switched_off,
    armed,  ///< An armed vehicle does not run them.
  };

  Verdict verdict = Verdict::unreported;
  /// Why they fail. If they pass, what the autopilot warns of all the same.
  std::vector<std::string> reasons;
  /// PX4's checks depend on the mode. These are for holding a position, and for a mission.
  std::optional<ModeChecks> for_holding;
  std::optional<ModeChecks> for_mission;
};

/// Makes the autopilot run its pre-arm checks now, without arming, and gives the result. It is
/// confirmed if a result was had, whatever that is. PX4's metadata is fetched for the words.
Operation run_arming_checks(Host& host, const RemoteComponent& vehicle,
                            Callbacks<ArmingChecks> callbacks);

}  // namespace mavloom::service
