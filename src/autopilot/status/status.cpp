#include "mavloom/autopilot/status.hpp"

#include "mavloom/base/text.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::autopilot {
namespace {

std::string_view firmware_words(Firmware firmware) {
  switch (firmware) {
    case Firmware::px4:
      return "PX4";
    case Firmware::copter:
      return "ArduCopter";
    case Firmware::plane:
      return "ArduPlane";
    case Firmware::rover:
      return "ArduRover";
    case Firmware::sub:
      return "ArduSub";
    case Firmware::tracker:
      return "AntennaTracker";
    case Firmware::blimp:
      return "Blimp";
    case Firmware::unknown:
      break;
  }
  return "unknown";
}

template <class Enum>
std::string enumerator_words(Enum value, std::string_view prefix) {
  const std::string_view name = name_of(value);
  return name.starts_with(prefix) ? base::to_lower(name.substr(prefix.size())) : "unknown";
}

template <class T, class Words>
std::optional<std::string> in_words(const std::optional<T>& reading, Words words) {
  return reading ? std::optional<std::string>(words(*reading)) : std::nullopt;
}

void write_home(base::JsonWriter& json, const std::optional<GeoPosition>& home) {
  json.key("home");
  if (!home) {
    json.null();
    return;
  }
  json.begin_object()
      .member("latitude_deg", home->coordinates.latitude)
      .member("longitude_deg", home->coordinates.longitude)
      .member("altitude_m", home->altitude)
      .end_object();
}

}  // namespace

std::optional<Coordinates> VehicleStatus::coordinates() const {
  if (!latitude_deg || !longitude_deg) return std::nullopt;
  return Coordinates{*latitude_deg, *longitude_deg};
}

std::optional<double> VehicleStatus::distance_from_home_m() const {
  const std::optional<Coordinates> here = coordinates();
  if (!here || !home) return std::nullopt;
  return distance_between(home->coordinates, *here);
}

std::string_view to_string(VehicleKind kind) {
  switch (kind) {
    case VehicleKind::multicopter:
      return "multicopter";
    case VehicleKind::helicopter:
      return "helicopter";
    case VehicleKind::plane:
      return "plane";
    case VehicleKind::rover:
      return "rover";
    case VehicleKind::submarine:
      return "submarine";
    case VehicleKind::vtol:
      return "vtol";
    case VehicleKind::unknown:
      break;
  }
  return "unknown";
}

std::string_view to_string(EstimatorHealth health) {
  switch (health) {
    case EstimatorHealth::good:
      return "good";
    case EstimatorHealth::inconsistent:
      return "inconsistent";
    case EstimatorHealth::no_position:
      return "no position";
    case EstimatorHealth::no_attitude:
      break;
  }
  return "no attitude";
}

std::string_view gps_fix_words(msg::GpsFixType fix) {
  switch (fix) {
    case msg::GpsFixType::no_gps:
      return "no receiver";
    case msg::GpsFixType::no_fix:
      return "no fix";
    case msg::GpsFixType::type_2d_fix:
      return "2D";
    case msg::GpsFixType::type_3d_fix:
      return "3D";
    case msg::GpsFixType::dgps:
      return "DGPS";
    case msg::GpsFixType::rtk_float:
      return "RTK float";
    case msg::GpsFixType::rtk_fixed:
      return "RTK fixed";
    case msg::GpsFixType::static_:
      return "static";
    case msg::GpsFixType::ppp:
      return "PPP";
  }
  return "unknown";
}

void write_json(base::JsonWriter& json, const VehicleStatus& status) {
  const auto health_words = [](EstimatorHealth health) { return to_string(health); };
  const auto mission_words = [](msg::MissionState state) {
    return enumerator_words(state, "MISSION_STATE_");
  };
  const bool has_heartbeat = !status.mode.empty();
  json.begin_object()
      .member("source", wire::to_text(status.source))
      .member("firmware", firmware_words(status.firmware))
      .member("kind", to_string(status.kind))
      .member("mode", has_heartbeat ? std::optional(status.mode) : std::nullopt)
      .member("armed", status.shows_arming ? std::optional(status.armed) : std::nullopt)
      .member("in_air", status.in_air)
      .member("on_wings", status.on_wings)
      .member("in_failsafe", has_heartbeat && !status.is_high_latency
                                 ? std::optional(status.in_failsafe)
                                 : std::nullopt)
      .member("latitude_deg", status.latitude_deg)
      .member("longitude_deg", status.longitude_deg)
      .member("altitude_m", status.altitude_m)
      .member("height_m", status.height_m);
  write_home(json, status.home);
  json.member("distance_from_home_m", status.distance_from_home_m())
      .member("north_m_s", status.north_m_s)
      .member("east_m_s", status.east_m_s)
      .member("climb_m_s", status.climb_m_s)
      .member("ground_speed_m_s", status.ground_speed_m_s)
      .member("airspeed_m_s", status.airspeed_m_s)
      .member("roll_rad", status.roll_rad)
      .member("pitch_rad", status.pitch_rad)
      .member("yaw_rad", status.yaw_rad)
      .member("battery_v", status.battery_v)
      .member("battery_a", status.battery_a)
      .member("battery_percent", status.battery_percent)
      .member("gps_fix", in_words(status.gps_fix, gps_fix_words))
      .member("satellites", status.satellites)
      .member("gps_hdop", status.gps_hdop)
      .member("estimator", in_words(status.estimator, health_words))
      .member("mission_item", status.mission_item)
      .member("mission_last_item", status.mission_last_item)
      .member("mission_state", in_words(status.mission_state, mission_words))
      .member("silent_s", status.silent_s)
      .member("is_lost", status.is_lost)
      .member("is_high_latency", status.is_high_latency)
      .member("link_loss", status.link_loss);
  json.key("failures").begin_array();
  for (const std::string& failure : status.failures) json.value(failure);
  json.end_array();
  json.key("texts").begin_array();
  for (const VehicleText& text : status.texts) {
    json.begin_object()
        .member("severity", enumerator_words(text.severity, "MAV_SEVERITY_"))
        .member("text", text.text)
        .member("age_s", text.age_s)
        .end_object();
  }
  json.end_array().end_object();
}

}  // namespace mavloom::autopilot
