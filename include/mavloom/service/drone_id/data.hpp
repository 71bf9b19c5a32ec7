#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/messages/open_drone_id_basic_id.hpp"
#include "mavloom/messages/open_drone_id_location.hpp"
#include "mavloom/messages/open_drone_id_operator_id.hpp"
#include "mavloom/messages/open_drone_id_self_id.hpp"
#include "mavloom/messages/open_drone_id_system.hpp"

/// These types hold Open Drone ID data in degrees, metres and seconds. An unknown value is an empty
/// optional, in place of the number that the message uses for "unknown".
namespace mavloom::service::drone_id {

struct Position {
  double latitude = 0;
  double longitude = 0;

  friend bool operator==(const Position&, const Position&) = default;
};

struct BasicId {
  msg::MavOdidIdType type{};
  msg::MavOdidUaType aircraft{};
  std::string id;  ///< Up to 20 bytes, which for a UUID or a session are not text.

  friend bool operator==(const BasicId&, const BasicId&) = default;
};

struct Location {
  msg::MavOdidStatus status{};
  std::optional<Position> position;
  std::optional<double> direction;         ///< Over the ground, clockwise from true north.
  std::optional<double> horizontal_speed;  ///< Sent as at most 254.25.
  std::optional<double> climb_rate;        ///< Sent as at most 62 either way.
  std::optional<double> barometric_altitude;
  std::optional<double> geodetic_altitude;
  std::optional<double> height;
  msg::MavOdidHeightRef height_reference{};
  std::optional<double> seconds_after_the_hour;  ///< In UTC.
  msg::MavOdidHorAcc horizontal_accuracy{};
  msg::MavOdidVerAcc vertical_accuracy{};
  msg::MavOdidVerAcc barometer_accuracy{};
  msg::MavOdidSpeedAcc speed_accuracy{};
  msg::MavOdidTimeAcc time_accuracy{};

  friend bool operator==(const Location&, const Location&) = default;
};

struct System {
  msg::MavOdidOperatorLocationType operator_location_type{};
  std::optional<Position> operator_position;
  std::optional<double> operator_altitude;
  std::uint16_t area_count = 1;
  std::uint16_t area_radius = 0;
  std::optional<double> area_ceiling;
  std::optional<double> area_floor;
  msg::MavOdidClassificationType classification{};
  msg::MavOdidCategoryEu eu_category{};
  msg::MavOdidClassEu eu_class{};
  std::optional<WallTime> time;  ///< Sent in whole seconds.

  friend bool operator==(const System&, const System&) = default;
};

struct SelfId {
  msg::MavOdidDescType type{};
  std::string description;  ///< Up to 23 bytes.

  friend bool operator==(const SelfId&, const SelfId&) = default;
};

struct OperatorId {
  msg::MavOdidOperatorIdType type{};
  std::string id;  ///< Up to 20 bytes.

  friend bool operator==(const OperatorId&, const OperatorId&) = default;
};

/// Converts to a message. An id or a description that is too long is refused, since a cut id would
/// be somebody else's. A number that is not finite, or a position off the globe, is sent as
/// unknown.
Result<msg::OpenDroneIdBasicId> to_message(const BasicId& basic);
Result<msg::OpenDroneIdSelfId> to_message(const SelfId& self);
Result<msg::OpenDroneIdOperatorId> to_message(const OperatorId& operator_id);
msg::OpenDroneIdLocation to_message(const Location& location);
msg::OpenDroneIdSystem to_message(const System& system);

BasicId from_message(const msg::OpenDroneIdBasicId& message);
SelfId from_message(const msg::OpenDroneIdSelfId& message);
OperatorId from_message(const msg::OpenDroneIdOperatorId& message);
Location from_message(const msg::OpenDroneIdLocation& message);
System from_message(const msg::OpenDroneIdSystem& message);

}  // namespace mavloom::service::drone_id
