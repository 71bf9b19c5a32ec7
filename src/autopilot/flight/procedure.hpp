#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "autopilot/flight/goals.hpp"
#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/manoeuvre.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::autopilot {

struct SetMode {
  std::string_view name;
};

struct Send {
  /// Makes the command when its turn comes, as it may depend on where the vehicle is by then.
  std::function<Command(const Situation&)> make;
  /// What to do if the vehicle refuses it, as older firmware does.
  std::optional<std::variant<SetMode, Command>> otherwise;
  /// What to tell the user if that is refused too.
  std::string_view advice;
  /// Whether the goal that follows rests on the ack. Otherwise it decides, if no ack comes.
  bool needs_ack = false;
};

struct Await {
  Goal goal;
  /// The modes in which the vehicle works towards the goal. Any will do if there are none.
  std::vector<std::string_view> modes;
  bool needs_arming = true;
};

/// Reads the mission into the situation.
struct ReadMission {
  bool needs_takeoff = false;
};

/// Makes this item the mission's current one.
struct SetMissionItem {
  std::uint16_t index = 0;
};

using Step = std::variant<SetMode, Arm, Send, Await, ReadMission, SetMissionItem>;

/// How one vehicle does a manoeuvre.
struct Procedure {
  /// The steps after which it is known to have begun.
  std::vector<Step> start;
  /// The steps that see it to its end.
  std::vector<Step> finish;
};

/// Whether the steps may put the vehicle into this mode. Any other is a pilot's or a failsafe's.
bool leads_to_mode(const Procedure& procedure, std::string_view mode);

/// Whether an ArduPilot mission takes off, from its start or from the item `current`.
bool begins_with_takeoff(const MissionItems& mission, int current);

/// Whether the procedure depends on the vehicle's position and on whether it flies. One that does
/// not may be urgent, and does not wait for them.
bool needs_full_status(const Manoeuvre& manoeuvre, Firmware firmware);

/// The parameter that decides `Situation::hovers_when_guided`, if the procedure depends on that.
std::optional<std::string_view> hover_parameter(const Manoeuvre& manoeuvre, const Situation& now);

/// It fails as `unsupported` if this vehicle cannot, as `refused` if it cannot now or the manoeuvre
/// needs `force`, and as `invalid_argument` for a bad value.
Result<Procedure> plan_procedure(const Manoeuvre& manoeuvre, const Situation& now, bool force);

}  // namespace mavloom::autopilot
