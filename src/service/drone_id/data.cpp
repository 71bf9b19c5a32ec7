#include "mavloom/service/drone_id/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mavloom::service::drone_id {
namespace {

constexpr float unknown_altitude = -1000;
constexpr float unknown_seconds = 0xFFFF;
constexpr std::uint16_t unknown_direction = 36100;
constexpr std::uint16_t unknown_speed = 25500;
constexpr std::int16_t unknown_climb = 6300;
constexpr double lowest_altitude_m = -999.5;
constexpr double highest_altitude_m = 31767.5;
constexpr double max_speed_m_per_s = 254.25;
constexpr double max_climb_m_per_s = 62;
constexpr WallTime start_of_2019{std::chrono::seconds(1'546'300'800)};

bool is_known(const std::optional<double>& value) { return value && std::isfinite(*value); }

template <class Integer>
Integer hundredths(const std::optional<double>& value, double min, double max, Integer unknown) {
  return is_known(value) ? static_cast<Integer>(std::lround(std::clamp(*value, min, max) * 100))
                         : unknown;
}

float to_altitude(const std::optional<double>& metres) {
  return is_known(metres)
             ? static_cast<float>(std::clamp(*metres, lowest_altitude_m, highest_altitude_m))
             : unknown_altitude;
}

std::optional<double> known_if(bool is_valid, double value) {
  return is_valid ? std::optional(value) : std::nullopt;
}

std::optional<double> from_altitude(float metres) {
  return known_if(std::isfinite(metres) && metres > unknown_altitude, metres);
}

bool is_on_the_globe(const Position& position) {
  return std::abs(position.latitude) <= 90 && std::abs(position.longitude) <= 180;
}

void store_position(const std::optional<Position>& position, std::int32_t& latitude,
                    std::int32_t& longitude) {
  if (!position || !is_on_the_globe(*position)) return;
  latitude = static_cast<std::int32_t>(std::lround(position->latitude * 1e7));
  longitude = static_cast<std::int32_t>(std::lround(position->longitude * 1e7));
}

std::optional<Position> load_position(std::int32_t latitude, std::int32_t longitude) {
  const Position position{latitude / 1e7, longitude / 1e7};
  if ((latitude == 0 && longitude == 0) || !is_on_the_globe(position)) return std::nullopt;
  return position;
}

Result<> check_length(std::string_view what, const std::string& text, std::size_t limit) {
  if (text.size() <= limit) return {};
  return fail(
      ErrorCode::limit_exceeded,
      fmt::format("the {} has {} bytes, and Open Drone ID holds {}", what, text.size(), limit));
}

}  // namespace

Result<msg::OpenDroneIdBasicId> to_message(const BasicId& basic) {
  msg::OpenDroneIdBasicId message{.id_type = basic.type, .ua_type = basic.aircraft};
  return check_length("aircraft's id", basic.id, message.uas_id.size()).map([&] {
    std::copy(basic.id.begin(), basic.id.end(), message.uas_id.begin());
    return message;
  });
}

BasicId from_message(const msg::OpenDroneIdBasicId& message) {
  constexpr std::size_t uuid_bytes = 16;
  std::string id(message.uas_id.begin(), message.uas_id.end());
  if (message.id_type == msg::MavOdidIdType::utm_assigned_uuid) {
    id.resize(uuid_bytes);
  } else if (message.id_type != msg::MavOdidIdType::specific_session_id) {
    id.resize(std::min(id.find('\0'), id.size()));
  }
  return {message.id_type, message.ua_type, std::move(id)};
}

Result<msg::OpenDroneIdSelfId> to_message(const SelfId& self) {
  const msg::OpenDroneIdSelfId message{.description_type = self.type,
                                       .description = self.description};
  return check_length("description", self.description, message.description.chars().size()).map([&] {
    return message;
  });
}

SelfId from_message(const msg::OpenDroneIdSelfId& message) {
  return {message.description_type, std::string(message.description.view())};
}

Result<msg::OpenDroneIdOperatorId> to_message(const OperatorId& operator_id) {
  const msg::OpenDroneIdOperatorId message{.operator_id_type = operator_id.type,
                                           .operator_id = operator_id.id};
  return check_length("operator's id", operator_id.id, message.operator_id.chars().size()).map([&] {
    return message;
  });
}

OperatorId from_message(const msg::OpenDroneIdOperatorId& message) {
  return {message.operator_id_type, std::string(message.operator_id.view())};
}

msg::OpenDroneIdLocation to_message(const Location& location) {
  const auto& seconds = location.seconds_after_the_hour;
  msg::OpenDroneIdLocation message{
      .status = location.status,
      .direction = unknown_direction,
      .speed_horizontal =
          hundredths(location.horizontal_speed, 0, max_speed_m_per_s, unknown_speed),
      .speed_vertical =
          hundredths(location.climb_rate, -max_climb_m_per_s, max_climb_m_per_s, unknown_climb),
      .altitude_barometric = to_altitude(location.barometric_altitude),
      .altitude_geodetic = to_altitude(location.geodetic_altitude),
      .height_reference = location.height_reference,
      .height = to_altitude(location.height),
      .horizontal_accuracy = location.horizontal_accuracy,
      .vertical_accuracy = location.vertical_accuracy,
      .barometer_accuracy = location.barometer_accuracy,
      .speed_accuracy = location.speed_accuracy,
      .timestamp = seconds >= 0 && seconds <= 3600 ? static_cast<float>(*seconds) : unknown_seconds,
      .timestamp_accuracy = location.time_accuracy};
  if (is_known(location.direction)) {
    message.direction = std::lround((std::fmod(*location.direction, 360) + 360) * 100) % 36000;
  }
  store_position(location.position, message.latitude, message.longitude);
  return message;
}

Location from_message(const msg::OpenDroneIdLocation& message) {
  return {
      message.status,
      load_position(message.latitude, message.longitude),
      known_if(message.direction <= 36000, message.direction % 36000 / 100.0),
      known_if(message.speed_horizontal < unknown_speed, message.speed_horizontal / 100.0),
      known_if(std::abs(message.speed_vertical) < unknown_climb, message.speed_vertical / 100.0),
      from_altitude(message.altitude_barometric),
      from_altitude(message.altitude_geodetic),
      from_altitude(message.height),
      message.height_reference,
      known_if(message.timestamp >= 0 && message.timestamp <= 3600, message.timestamp),
      message.horizontal_accuracy,
      message.vertical_accuracy,
      message.barometer_accuracy,
      message.speed_accuracy,
      message.timestamp_accuracy};
}

msg::OpenDroneIdSystem to_message(const System& system) {
  const auto seconds =
      std::chrono::floor<std::chrono::seconds>(system.time.value_or(start_of_2019) - start_of_2019);
  msg::OpenDroneIdSystem message{.operator_location_type = system.operator_location_type,
                                 .classification_type = system.classification,
                                 .area_count = system.area_count,
                                 .area_radius = system.area_radius,
                                 .area_ceiling = to_altitude(system.area_ceiling),
                                 .area_floor = to_altitude(system.area_floor),
                                 .category_eu = system.eu_category,
                                 .class_eu = system.eu_class,
                                 .operator_altitude_geo = to_altitude(system.operator_altitude),
                                 .timestamp = static_cast<std::uint32_t>(
                                     std::clamp<std::int64_t>(seconds.count(), 0, UINT32_MAX))};
  store_position(system.operator_position, message.operator_latitude, message.operator_longitude);
  return message;
}

System from_message(const msg::OpenDroneIdSystem& message) {
  const WallTime time = start_of_2019 + std::chrono::seconds(message.timestamp);
  return {message.operator_location_type,
          load_position(message.operator_latitude, message.operator_longitude),
          from_altitude(message.operator_altitude_geo),
          message.area_count,
          message.area_radius,
          from_altitude(message.area_ceiling),
          from_altitude(message.area_floor),
          message.classification_type,
          message.category_eu,
          message.class_eu,
          message.timestamp == 0 ? std::nullopt : std::optional(time)};
}

}  // namespace mavloom::service::drone_id
