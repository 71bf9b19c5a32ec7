#pragma once

#include <vector>

#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::test {

/// The mission protocol as INAV conducts it up to version 9. It knows only the messages with
/// floats, has one list of waypoints and returns, and never repeats anything.
class MockInav final : public service::Service {
 public:
  struct Waypoint {
    bool is_return = false;
    std::int32_t latitude = 0;
    std::int32_t longitude = 0;
    std::int32_t height_cm = 0;
  };

  explicit MockInav(service::Host& host)
      : Service(host, service::ids_of<msg::MissionCount, msg::MissionItem, msg::MissionRequestList,
                                      msg::MissionRequest, msg::MissionClearAll>()) {}

  std::vector<Waypoint> waypoints;

 private:
  using Answer = msg::MavMissionResult;

  void on_frame(wire::Frame frame, const service::Peer& from) override {
    from_ = from;
    if (const auto count = frame.as<msg::MissionCount>()) {
      expected_ = count->count;
      next_ = 0;
      reply(msg::MissionRequest{});
    } else if (const auto item = frame.as<msg::MissionItem>()) {
      take(*item);
    } else if (const auto request = frame.as<msg::MissionRequest>()) {
      give(request->seq);
    } else if (frame.is<msg::MissionRequestList>()) {
      reply(msg::MissionCount{.count = static_cast<std::uint16_t>(waypoints.size())});
    } else {
      waypoints.clear();
      answer(Answer::accepted);
    }
  }

  void take(const msg::MissionItem& item) {
    const bool is_return = item.command == msg::MavCmd::nav_return_to_launch;
    if (!is_return && item.command != msg::MavCmd::nav_waypoint) return answer(Answer::unsupported);
    if (item.frame != msg::MavFrame::global_relative_alt &&
        (!is_return || item.frame != msg::MavFrame::mission)) {
      return answer(Answer::unsupported_frame);
    }
    if (item.seq != next_) return answer(Answer::invalid_sequence);
    waypoints.resize(next_++);
    waypoints.push_back({is_return, static_cast<std::int32_t>(item.x * 1e7F),
                         static_cast<std::int32_t>(item.y * 1e7F),
                         static_cast<std::int32_t>(item.z * 100)});
    if (next_ < expected_) return reply(msg::MissionRequest{.seq = next_});
    answer(Answer::accepted);
  }

  void give(std::uint16_t seq) {
    if (seq >= waypoints.size()) return answer(Answer::invalid_sequence);
    const Waypoint& held = waypoints[seq];
    reply(msg::MissionItem{
        .seq = seq,
        .frame = held.is_return ? msg::MavFrame::mission : msg::MavFrame::global_relative_alt,
        .command = held.is_return ? msg::MavCmd::nav_return_to_launch : msg::MavCmd::nav_waypoint,
        .autocontinue = 1,
        .x = static_cast<float>(held.latitude) / 1e7F,
        .y = static_cast<float>(held.longitude) / 1e7F,
        .z = static_cast<float>(held.height_cm) / 100});
  }

  void answer(Answer result) { reply(msg::MissionAck{.type = result}); }

  template <class Message>
  void reply(Message message) {
    message.target_system = from_.system();
    message.target_component = from_.component();
    send(from_.channel, message);
  }

  service::Peer from_;
  std::uint16_t expected_ = 0;
  std::uint16_t next_ = 0;
};

}  // namespace mavloom::test
