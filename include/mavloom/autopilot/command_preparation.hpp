#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::autopilot {

/// A target needs `force` if it is beyond one of these bounds from both home and the vehicle. All
/// are in metres.
namespace target_bounds {
inline constexpr double distance = 25'000;
inline constexpr double plane_distance = 100'000;  ///< Also for a vehicle of unknown kind.
inline constexpr double depth = 10;
inline constexpr double rise = 3'000;
inline constexpr double home_depth = 30;  ///< For a new home, as is the next.
inline constexpr double home_rise = 100;
/// The bound from the vehicle alone, for a command whose position the autopilot would ignore.
inline constexpr double ignored_distance = 10;
}  // namespace target_bounds

/// A command as one autopilot must get it in order to do what was meant.
struct PreparedCommand {
  Command command;

  /// The command in the other of COMMAND_LONG and COMMAND_INT, if it means the same there.
  std::optional<Command> other_form;

  /// Whether to try `other_form` after the result "denied", as after "unsupported".
  bool is_denied_for_its_form = false;

  /// For a takeoff: how far above home it leads, if that is known.
  std::optional<double> takeoff_height;

  /// The next three say what must still be heard from the vehicle to check the command in full. The
  /// command can be sent without it.
  bool wants_heartbeat = false;
  bool wants_position = false;  ///< Its home or position, to compare the target with.
  bool wants_height = false;    ///< Its height, to judge the command's effect by.

  std::string remark;  ///< A note to show to the user, or empty.
};

/// Why a command is not to be sent.
struct Objection {
  enum class Kind : std::uint8_t {
    malformed,         ///< Its values are missing or wrong.
    implausible,       ///< It is probably a mistake. `force` lets it pass.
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

/// Prepares a command for this vehicle: converts the height, fills in unset values, chooses the
/// form, and checks the target. Without a heartbeat it takes the form that no autopilot misreads,
/// though ArduPilot may refuse it.
Checked<PreparedCommand> prepare_command(const Command& command, const VehicleState& vehicle,
                                         bool force = false);

}  // namespace mavloom::autopilot
