#include "schedule/message_kinds.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "mavloom/messages.hpp"
#include "mavloom/schedule/frame_queue.hpp"

namespace mavloom::schedule {
namespace {

// Fields that tell instances apart, though the definitions do not mark them so.
template <class T>
std::uint64_t unmarked_instance(const T& message) {
  std::uint64_t instance = 0;
  const auto add = [&](auto field) {
    instance = instance << 8U | static_cast<std::uint8_t>(field);
  };
  if constexpr (requires { message.port; }) add(message.port);
  if constexpr (requires { message.index; }) add(message.index);
  if constexpr (requires { message.group_mlx; }) add(message.group_mlx);
  if constexpr (requires { message.sensor_id; }) add(message.sensor_id);
  if constexpr (requires { message.rtk_receiver_id; }) add(message.rtk_receiver_id);
  if constexpr (requires { message.gimbal_device_id; }) add(message.gimbal_device_id);
  if constexpr (requires { message.estimator_type; }) add(message.estimator_type);
  if constexpr (requires { message.frame_id; }) add(message.frame_id);
  if constexpr (requires { message.orientation; }) add(message.orientation);
  if constexpr (requires { message.ecu_index; }) {
    instance = std::bit_cast<std::uint32_t>(message.ecu_index);
  }
  return instance;
}

template <class T>
std::optional<StateSample> read_state(wire::Frame frame) {
  const std::optional<T> message = frame.as<T>();
  if (!message) return std::nullopt;
  StateSample sample{.instance = frame.instance() ^ (unmarked_instance(*message) << 32U)};
  if constexpr (requires { message->time_boot_ms; }) {
    sample.time = std::chrono::milliseconds(message->time_boot_ms);
    sample.is_boot_time = true;
  } else if constexpr (requires { message->time_usec; }) {
    // The time is limited to about 140 years, so that sums and differences cannot overflow.
    sample.time =
        std::chrono::microseconds(std::min<std::uint64_t>(message->time_usec, 1ULL << 52U));
  }
  return sample;
}

struct StateReader {
  wire::MessageId id;
  std::optional<StateSample> (*read)(wire::Frame);
};

template <class... Messages>
constexpr auto readers_of() {
  std::array readers = {StateReader{Messages::message_spec.id, read_state<Messages>}...};
  std::sort(readers.begin(), readers.end(),
            [](const StateReader& a, const StateReader& b) { return a.id < b.id; });
  return readers;
}

using namespace msg;

constexpr auto state_readers = readers_of<
    // The vehicle as a whole
    Heartbeat, SysStatus, SystemTime, ExtendedSysState, CurrentMode, MissionCurrent, FenceStatus,
    Meminfo, Hwstatus, McuStatus, OnboardComputerStatus, LinkNodeStatus, TimeEstimateToTarget,
    // Attitude and position
    Attitude, AttitudeQuaternion, AttitudeQuaternionCov, Ahrs, Ahrs2, Ahrs3, Altitude, VfrHud,
    GlobalPositionInt, GlobalPositionIntCov, LocalPositionNed, LocalPositionNedCov, Odometry,
    UtmGlobalPosition, EkfStatusReport, EstimatorStatus, Wind, WindCov, AoaSsa, TerrainReport,
    Simstate, SimState,
    // Control
    AttitudeTarget, PositionTargetLocalNed, PositionTargetGlobalInt, NavControllerOutput, PidTuning,
    OrbitExecutionStatus, RcChannels, RcChannelsRaw, RcChannelsScaled, ServoOutputRaw,
    ActuatorControlTarget, ActuatorOutputStatus,
    // Sensors
    RawImu, ScaledImu, ScaledImu2, ScaledImu3, HighresImu, RawPressure, ScaledPressure,
    ScaledPressure2, ScaledPressure3, Airspeed, Vibration, GpsRawInt, Gps2Raw, GpsStatus, GpsRtk,
    Gps2Rtk, Rangefinder, DistanceSensor, OpticalFlow, OpticalFlowRad, WaterDepth, WheelDistance,
    HygrometerSensor, SensorOffsets,
    // Power and propulsion
    BatteryStatus, Battery2, PowerStatus, FuelStatus, GeneratorStatus, EfiStatus, Rpm, RawRpm,
    EscInfo, EscStatus, EscTelemetry1To4, EscTelemetry5To8, EscTelemetry9To12, EscTelemetry13To16,
    EscTelemetry17To20, EscTelemetry21To24, EscTelemetry25To28, EscTelemetry29To32,
    // Positions that an autopilot is told, which must not be old
    VisionPositionEstimate, GlobalVisionPositionEstimate, VisionSpeedEstimate,
    ViconPositionEstimate, AttPosMocap, GpsInput,
    // Payloads
    MountStatus, MountOrientation, GimbalDeviceAttitudeStatus, GimbalManagerStatus, WinchStatus>();

template <class... Messages>
constexpr bool is_one_of(wire::MessageId id) {
  return ((id == Messages::message_spec.id) || ...);
}

}  // namespace

Lane lane_of(wire::MessageId id) {
  if (is_one_of<Heartbeat, CommandLong, CommandInt, CommandAck, CommandCancel, SetMode,
                RequestDataStream>(id)) {
    return Lane::command;
  }
  if (is_one_of<Statustext, Event, RequestEvent, ResponseEventError, CurrentEventSequence, Ping,
                Timesync, GpsRtcmData, GpsInjectData, HighLatency, HighLatency2, Collision,
                // Parameters
                ParamRequestRead, ParamRequestList, ParamSet, ParamExtRequestRead,
                ParamExtRequestList, ParamExtSet, ParamExtAck,
                // Missions
                MissionRequestList, MissionCount, MissionRequest, MissionRequestInt, MissionItem,
                MissionItemInt, MissionAck, MissionClearAll, MissionSetCurrent, MissionItemReached,
                MissionRequestPartialList, MissionWritePartialList,
                // What steers a log transfer
                LogRequestList, LogRequestData, LogRequestEnd, LogErase, LoggingAck,
                RemoteLogBlockStatus,
                // Answers to a request
                AutopilotVersion, ProtocolVersion, MessageInterval, HomePosition, GpsGlobalOrigin,
                SetGpsGlobalOrigin, CameraTrigger, CameraImageCaptured, CameraFeedback>(id)) {
    return Lane::reply;
  }
  if (is_one_of<ManualControl, RcChannelsOverride, SetAttitudeTarget, SetPositionTargetLocalNed,
                SetPositionTargetGlobalInt, SetActuatorControlTarget, FollowTarget, LandingTarget,
                GimbalManagerSetAttitude, GimbalManagerSetPitchyaw, GimbalManagerSetManualControl,
                GimbalDeviceSetAttitude>(id)) {
    return Lane::control;
  }
  if (is_one_of<ParamValue, ParamExtValue, FileTransferProtocol, LogEntry, LogData, LoggingData,
                LoggingDataAcked, RemoteLogDataBlock, DataTransmissionHandshake, EncapsulatedData,
                SerialControl, TerrainData, Tunnel>(id)) {
    return Lane::transfer;
  }
  return Lane::other;
}

bool is_high_latency_report(wire::MessageId id) { return is_one_of<HighLatency, HighLatency2>(id); }

bool suits_high_latency(wire::MessageId id) {
  return is_high_latency_report(id) ||
         is_one_of<CommandLong, CommandInt, CommandAck, CommandCancel>(id);
}

std::optional<StateSample> as_state(wire::Frame frame) {
  const auto* reader =
      std::lower_bound(state_readers.begin(), state_readers.end(), frame.id(),
                       [](const StateReader& each, wire::MessageId id) { return each.id < id; });
  if (reader == state_readers.end() || reader->id != frame.id()) return std::nullopt;
  return reader->read(frame);
}

bool is_prompt(wire::Frame frame) {
  return lane_of(frame.id()) == Lane::command || as_state(frame).has_value();
}

}  // namespace mavloom::schedule
