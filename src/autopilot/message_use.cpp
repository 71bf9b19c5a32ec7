#include "mavloom/autopilot/message_use.hpp"

namespace mavloom::autopilot {

MessageUse use_of(const wire::MessageSpec& spec) {
  switch (spec.id) {
    // These have no target field, but are meant for a vehicle.
    case 7:      // AUTH_KEY
    case 69:     // MANUAL_CONTROL
    case 81:     // MANUAL_SETPOINT
    case 90:     // HIL_STATE
    case 92:     // HIL_RC_INPUTS_RAW
    case 107:    // HIL_SENSOR
    case 113:    // HIL_GPS
    case 114:    // HIL_OPTICAL_FLOW
    case 134:    // TERRAIN_DATA
    case 135:    // TERRAIN_CHECK
    case 144:    // FOLLOW_TARGET
    case 232:    // GPS_INPUT
    case 233:    // GPS_RTCM_DATA
    case 299:    // WIFI_CONFIG_AP
    case 332:    // TRAJECTORY_REPRESENTATION_WAYPOINTS
    case 333:    // TRAJECTORY_REPRESENTATION_BEZIER
    case 336:    // CELLULAR_CONFIG
    case 414:    // GROUP_START
    case 415:    // GROUP_END
    case 510:    // TARGET_ABSOLUTE
    case 511:    // TARGET_RELATIVE
    case 8008:   // ASL_OBCTRL
    case 10001:  // UAVIONIX_ADSB_OUT_CFG
    case 10004:  // UAVIONIX_ADSB_OUT_CFG_REGISTRATION
    case 10005:  // UAVIONIX_ADSB_OUT_CFG_FLIGHTID
    case 10007:  // UAVIONIX_ADSB_OUT_CONTROL
    case 11011:  // VISION_POSITION_DELTA
    case 11037:  // OBSTACLE_DISTANCE_3D
    case 42001:  // ICAROUS_KINEMATIC_BANDS
    case 50001:  // CUBEPILOT_RAW_RC
    case 52000:  // AIRLINK_AUTH
      return MessageUse::input;
    // An autopilot reports these, and also flies by them when others send them.
    case 100:  // OPTICAL_FLOW
    case 101:  // GLOBAL_VISION_POSITION_ESTIMATE
    case 102:  // VISION_POSITION_ESTIMATE
    case 103:  // VISION_SPEED_ESTIMATE
    case 104:  // VICON_POSITION_ESTIMATE
    case 106:  // OPTICAL_FLOW_RAD
    case 115:  // HIL_STATE_QUATERNION
    case 132:  // DISTANCE_SENSOR
    case 138:  // ATT_POS_MOCAP
    case 149:  // LANDING_TARGET
    case 169:  // DATA16
    case 170:  // DATA32
    case 171:  // DATA64
    case 172:  // DATA96
    case 246:  // ADSB_VEHICLE
    case 247:  // COLLISION
    case 330:  // OBSTACLE_DISTANCE
    case 331:  // ODOMETRY
      return MessageUse::sensor;
    // These have a target field, but ask for nothing.
    case 4:      // PING
    case 47:     // MISSION_ACK
    case 77:     // COMMAND_ACK
    case 111:    // TIMESYNC
    case 158:    // MOUNT_STATUS
    case 179:    // CAMERA_STATUS
    case 180:    // CAMERA_FEEDBACK
    case 200:    // GIMBAL_REPORT
    case 214:    // GIMBAL_TORQUE_CMD_REPORT
    case 285:    // GIMBAL_DEVICE_ATTITUDE_STATUS
    case 345:    // PARAM_ERROR
    case 401:    // SUPPORTED_TUNES
    case 413:    // RESPONSE_EVENT_ERROR
    case 60045:  // MLRS_RADIO_LINK_STATS
    case 60046:  // MLRS_RADIO_LINK_INFORMATION
      return MessageUse::report;
    default:
      return spec.target_system_offset == wire::MessageSpec::absent ? MessageUse::telemetry
                                                                    : MessageUse::request;
  }
}

bool is_flown_by(const wire::MessageSpec& spec) {
  switch (spec.id) {
    case 107:    // HIL_SENSOR
    case 113:    // HIL_GPS
    case 114:    // HIL_OPTICAL_FLOW
    case 144:    // FOLLOW_TARGET
    case 232:    // GPS_INPUT
    case 11011:  // VISION_POSITION_DELTA
    case 11037:  // OBSTACLE_DISTANCE_3D
      return true;
    default:
      return use_of(spec) == MessageUse::sensor;
  }
}

}  // namespace mavloom::autopilot
