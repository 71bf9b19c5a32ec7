#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::autopilot {

/// A target needs force if it is beyond one of these from both home and the vehicle. In metres.
namespace target_bounds {
inline constexpr double distance = 25'000;
inline constexpr double plane_distance = 100'000;  ///< Also for a vehicle of unknown kind.
inline constexpr double depth = 10;
inline constexpr double rise = 3'000;
inline constexpr double home_depth = 30;  ///< For a new home, as is the next.
inline constexpr double home_rise = 100;
/// From the vehicle alone, in a command whose position the autopilot would ignore.
inline constexpr double ignored_distance = 10;
}  // namespace target_bounds

/// A command as one autopilot must get it in order to do what was meant.
struct PreparedCommand {
  Command command;

  /// The same as COMMAND_LONG or as COMMAND_INT, where that has the same meaning.
  std::optional<Command> other_form;

  /// Whether "denied" asks for that form, as "unsupported" does.
  bool is_denied_for_its_form = false;

  /// For a takeoff: how far above home it leads, if that is known.
  std::optional<double> takeoff_height;

  /// What the vehicle has yet to say for this to be checked in full. It can be sent without.
  bool wants_heartbeat = false;
  bool wants_position = false;  ///< Its home or position, to compare the target with.
  bool wants_height = false;    ///< To judge the effect by.

  std::string remark;  ///< For a person, or empty.
};

/// Why a command is not to be sent.
struct Objection {
  enum class Kind : std::uint8_t {
    malformed,         ///< It must be put in another way.
    implausible,       ///< Force passes it.
    unknown_position,  ///< It needs a home or a position that the vehicle has not given.
  };

  Kind kind = Kind::malformed;
  std::string message;
};

template <class T = void>
using Checked = tl::expected<T, Objection>;

/// Whether the command must be judged by a new heartbeat, since the vehicle may have been armed
/// after `last_heard`.
bool depends_on_arming(const Command& command, const msg::Heartbeat& last_heard);

/// Converts the height, fills in what is unset, chooses the form, and checks the target. Without a
/// heartbeat it takes the form that no autopilot misreads, though ArduPilot may refuse it.
Checked<PreparedCommand> prepare_command(const Command& command, const VehicleState& vehicle,
                                         bool force = false);

}  // namespace mavloom::autopilot
