#include "preflight/gather/fetch_readings.hpp"

#include <algorithm>
#include <deque>

#include "mavloom/autopilot/prearm.hpp"
#include "mavloom/autopilot/status_tracker.hpp"
#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/messages/gps2_raw.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/task.hpp"

namespace mavloom::preflight {
namespace {

std::vector<wire::MessageId> ids_of_readings() {
  std::vector<wire::MessageId> ids = service::ids_of<msg::AutopilotVersion>();
  const auto of_status = autopilot::StatusTracker::messages();
  ids.insert(ids.end(), of_status.begin(), of_status.end());
  return ids;
}

class FetchReadingsTask final : public service::Task<> {
 public:
  FetchReadingsTask(service::Host& host, const service::RemoteComponent& vehicle, Survey& survey,
                    service::Callbacks<> callbacks)
      : Task(host, vehicle.peer, ids_of_readings(), std::move(callbacks)),
        family_(autopilot::family_of(vehicle.heartbeat.autopilot)),
        survey_(survey) {}

 private:
  // ArduPilot answers each request with the next of its batteries, so a lost answer costs a turn
  // through all of them.
  static constexpr std::size_t turns_through_batteries = 8;
  // It is the only sign that a message is not there, so a lossy link must not run out of them.
  static constexpr int tries_per_message = 16;

  bool relies_on_addressed_answers() const override { return false; }

  void on_start() override {
    const autopilot::FlightSettings& settings = survey_.settings.value;
    wanted_ = {msg::AutopilotVersion::message_spec.id, msg::HomePosition::message_spec.id,
               msg::GlobalPositionInt::message_spec.id, autopilot::estimator_message_id(family_),
               msg::SysStatus::message_spec.id};
    if (settings.has_gps != false) wanted_.push_back(msg::GpsRawInt::message_spec.id);
    if (settings.has_second_gps) wanted_.push_back(msg::Gps2Raw::message_spec.id);
    wanted_.push_back(msg::Heartbeat::message_spec.id);
    battery_count_ = settings.batteries ? settings.batteries->size() : 1;
    battery_requests_left_ = turns_through_batteries * battery_count_;
    ask_next();
  }

  void ask_next() {
    const bool lacks_battery = survey_.batteries.size() < battery_count_;
    if (lacks_battery && battery_requests_left_ > 0) {
      --battery_requests_left_;
      return ask(msg::BatteryStatus::message_spec.id);
    }
    std::erase_if(wanted_, [&](wire::MessageId id) { return frames_.contains(id); });
    if (wanted_.empty()) return conclude();
    const wire::MessageId id = wanted_.front();
    wanted_.pop_front();
    ask(id);
  }

  void ask(wire::MessageId id) {
    const auto on_done = [this, id](const service::Outcome<wire::FrameBuffer>& answer) {
      if (answer) on_frame(answer.value.frame(), peer());
      if (!answer && id == msg::BatteryStatus::message_spec.id) battery_requests_left_ = 0;
      ask_next();
    };
    adopt(service::CommandClient(host(), peer())
              .request_message(id, {on_done}, {.max_tries = tries_per_message}));
  }

  void on_frame(wire::Frame frame, const service::Peer& /*from*/) override {
    frames_.insert_or_assign(frame.id(), wire::FrameBuffer(frame));
    if (const auto battery = frame.as<msg::BatteryStatus>())
      survey_.batteries[battery->id] = *battery;
    if (const auto system = frame.as<msg::SysStatus>()) survey_.system = system;
    if (const auto version = frame.as<msg::AutopilotVersion>()) {
      const std::uint32_t packed = version->flight_sw_version;
      survey_.version = static_cast<int>(100 * (packed >> 24U) + (packed >> 16U & 0xFFU));
    }
  }

  // The tracker gets the frames all at once, or it would take single answers for streams that have
  // stopped.
  void conclude() {
    autopilot::StatusTracker tracker(peer().address);
    if (survey_.settings) tracker.set_firmware(survey_.settings.value.firmware);
    for (const auto& [id, frame] : frames_) tracker.take(frame.frame(), now());
    survey_.status = tracker.status(now());
    finish(service::confirmed());
  }

  autopilot::Family family_;
  Survey& survey_;
  std::deque<wire::MessageId> wanted_;
  std::size_t battery_count_ = 0;
  std::size_t battery_requests_left_ = 0;
  std::map<wire::MessageId, wire::FrameBuffer> frames_;
};

}  // namespace

service::Operation fetch_readings(service::Host& host, const service::RemoteComponent& vehicle,
                                  Survey& survey, service::Callbacks<> callbacks) {
  return host.start(
      std::make_unique<FetchReadingsTask>(host, vehicle, survey, std::move(callbacks)));
}

}  // namespace mavloom::preflight
