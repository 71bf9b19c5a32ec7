#include "mavloom/autopilot/status_tracker.hpp"

#include <algorithm>
#include <array>

#include "autopilot/status/readings.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/prearm.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/ekf_status_report.hpp"
#include "mavloom/messages/estimator_status.hpp"
#include "mavloom/messages/extended_sys_state.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps2_raw.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/local_position_ned.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/messages/vfr_hud.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::autopilot {
namespace {

template <class... Messages>
constexpr std::array message_ids = {Messages::message_spec.id...};

constexpr auto tracked_messages =
    message_ids<msg::Heartbeat, msg::SysStatus, msg::GpsRawInt, msg::Gps2Raw, msg::Attitude,
                msg::LocalPositionNed, msg::GlobalPositionInt, msg::MissionCurrent, msg::VfrHud,
                msg::BatteryStatus, msg::EkfStatusReport, msg::EstimatorStatus, msg::HomePosition,
                msg::ExtendedSysState, msg::HighLatency, msg::HighLatency2>;

// A slow stream is given a few of its own intervals before it counts as stopped.
constexpr int intervals_until_stopped = 3;
constexpr Duration longest_wait_for_a_stream = std::chrono::seconds(30);

}  // namespace

std::span<const wire::MessageId> StatusTracker::messages() { return tracked_messages; }

void StatusTracker::take(wire::Frame frame, Instant now) {
  if (frame.source() != source_ || frame.spec() == nullptr) return;
  last_heard_ = now;
  if (const auto report = read_high_latency(frame)) return take(*report, now);
  if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
    latency_.take_heartbeat(now);
    if (!latency_.is_high_latency()) report_.reset();
    if (report_) {
      report_->heartbeat = *heartbeat;
      report_->shows_arming = true;
    }
  }
  if (const auto said = frame.as<msg::Statustext>()) {
    const Firmware named = firmware_in_banner(said->text.view());
    if (named != Firmware::unknown) firmware_ = named;
  }
  if (std::ranges::count(tracked_messages, frame.id()) == 0) return;
  if (const auto battery = frame.as<msg::BatteryStatus>()) {
    const auto first = latest<msg::BatteryStatus>();
    if (first && first->id < battery->id) return;
  }
  const auto [entry, is_new] = samples_.try_emplace(frame.id());
  const Duration interval = is_new ? Duration{} : now - entry->second.time;
  entry->second = {wire::FrameBuffer(frame), now, interval};
}

void StatusTracker::take(const msg::Heartbeat& heartbeat, Instant time) {
  take(wire::pack({source_}, heartbeat).frame(), time);
}

void StatusTracker::take(const HighLatencyReading& report, Instant time) {
  last_heard_ = time;
  latency_.take_report(time);
  if (latency_.is_high_latency()) report_ = report;
}

void StatusTracker::add_text(msg::MavSeverity severity, std::string_view text, Instant now) {
  if (texts_.size() == max_texts) texts_.pop_front();
  texts_.push_back({severity, base::printable(base::trim(text.substr(0, max_text_bytes))), now});
}

const StatusTracker::Sample* StatusTracker::current(wire::MessageId id) const {
  const auto found = samples_.find(id);
  if (found == samples_.end()) return nullptr;
  const Sample& sample = found->second;
  // ArduPilot sends its home only when that changes. A mode stands until the next heartbeat.
  if (id == msg::HomePosition::message_spec.id || id == msg::Heartbeat::message_spec.id) {
    return &sample;
  }
  const Duration lifetime =
      std::clamp(intervals_until_stopped * sample.interval, lost_after, longest_wait_for_a_stream);
  return *last_heard_ - sample.time <= lifetime ? &sample : nullptr;
}

std::optional<Instant> StatusTracker::last_arrival(wire::MessageId id) const {
  const auto found = samples_.find(id);
  return found != samples_.end() ? std::optional(found->second.time) : std::nullopt;
}

VehicleStatus StatusTracker::status(Instant now) const {
  VehicleStatus status{.source = source_, .firmware = firmware_};
  status.silent_s = last_heard_ ? to_seconds(now - *last_heard_) : 0;
  status.is_lost =
      !last_heard_ || now - *last_heard_ > (report_ ? high_latency_lost_after : lost_after);
  if (!report_) read_state(*this, status);
  read_motion(*this, status);
  read_battery(*this, status);
  read_mission(*this, status);
  if (report_) {
    read_report(*report_, status);
  } else if (!status.is_lost) {
    read_gps(*this, status);
    read_estimator(*this, status);
  }
  for (const Text& text : texts_) {
    status.texts.push_back({text.severity, text.text, to_seconds(now - text.time)});
  }
  return status;
}

std::vector<std::pair<wire::MessageId, double>> status_streams(const msg::Heartbeat& heartbeat,
                                                               double motion_hz) {
  constexpr double home_hz = 0.2;
  return {{msg::GlobalPositionInt::message_spec.id, motion_hz},
          {msg::ExtendedSysState::message_spec.id, 1},
          {msg::HomePosition::message_spec.id, home_hz},
          {msg::MissionCurrent::message_spec.id, 1},
          {msg::Attitude::message_spec.id, motion_hz},
          {msg::SysStatus::message_spec.id, 1},
          {msg::GpsRawInt::message_spec.id, 1},
          {msg::VfrHud::message_spec.id, 1},
          {msg::BatteryStatus::message_spec.id, 0.5},
          {estimator_message_id(family_of(heartbeat.autopilot)), 1}};
}

}  // namespace mavloom::autopilot
