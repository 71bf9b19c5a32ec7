#pragma once

#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"
#include "service/mission/wire_item.hpp"

namespace mavloom::service {

/// PX4 has one transfer for all three lists, so they share a lane.
inline constexpr const char* mission_lane = "mission";

template <class T>
class MissionTask : public Task<T> {
 protected:
  using Answer = msg::MavMissionResult;

  MissionTask(Host& host, const Component& target, MissionType list,
              const std::vector<wire::MessageId>& wanted, Callbacks<T> callbacks,
              std::string lane = mission_lane)
      : Task<T>(host, target.peer, wanted, std::move(callbacks), std::move(lane)),
        vehicle(target),
        type(list) {}

  Instant deadline() const override { return retry.deadline(); }
  Duration quiet_time() const override { return this->time_for_late_answers(); }

  bool is_ardupilot() const {
    return vehicle.heartbeat.autopilot == msg::MavAutopilot::ardupilotmega;
  }

  /// Such as "1/1 refused the fence", for `verb` "refused".
  std::string account(std::string_view verb) const {
    return to_text(this->peer()) + ' ' + std::string(verb) + " the " +
           std::string(list_name(type)) + (type == MissionType::rally ? " points" : "");
  }

  std::optional<Answer> answer_in(wire::Frame frame) const {
    const auto ack = frame.as<msg::MissionAck>();
    return ack && ack->mission_type == type ? std::optional(ack->type) : std::nullopt;
  }

  void acknowledge(Answer answer) {
    this->send(addressed(msg::MissionAck{.type = answer, .mission_type = type}, this->peer()));
  }

  Verdict refusal(const std::string& what, Answer answer) const {
    const bool is_unsupported =
        answer == Answer::unsupported || answer == Answer::unsupported_frame;
    return failed(is_unsupported ? Cause::unsupported : Cause::refused,
                  what + ": " + in_words(answer, "MAV_MISSION_"));
  }

  /// Finishes, if the type cannot be told to this vehicle.
  bool refuses_type() {
    if (type > MissionType::rally) {
      this->finish(failed(Cause::bad_request, "name the mission, the fence or the rally points"));
    } else if (type != MissionType::mission && vehicle.version == wire::Version::v1 && !is_px4()) {
      this->finish(failed(Cause::unsupported, account("speaks MAVLink 1, which cannot carry")));
    }
    return this->is_finished();
  }

  Component vehicle;
  MissionType type;
  Retry retry = this->make_retry();

 private:
  // It changes to MAVLink 2 when it is spoken to so.
  bool is_px4() const { return vehicle.heartbeat.autopilot == msg::MavAutopilot::px4; }
};

Operation download_items(Host& host, const Component& vehicle, MissionType type,
                         Callbacks<MissionItems> callbacks, std::string lane);

}  // namespace mavloom::service
