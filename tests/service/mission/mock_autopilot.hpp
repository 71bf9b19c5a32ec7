#pragma once

#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::test {

/// The mission protocol with the habits of ArduPilot or, if `is_strict`, PX4's rule for downloads.
class MockAutopilot final : public service::Service {
 public:
  using Answer = msg::MavMissionResult;

  explicit MockAutopilot(service::Host& host)
      : Service(host, service::ids_of<msg::MissionCount, msg::MissionItemInt,
                                      msg::MissionRequestList, msg::MissionRequestInt>()) {}

  std::vector<msg::MissionItemInt> items;
  bool is_strict = false;

 private:
  void on_frame(wire::Frame frame, const service::Peer& /*from*/) override {
    if (const auto count = frame.as<msg::MissionCount>()) {
      items.resize(std::min<std::size_t>(items.size(), count->count));
      next_ = 0;
      end_ = count->count;
      return go_on();
    }
    if (const auto item = frame.as<msg::MissionItemInt>()) {
      if (!is_receiving()) return answer(Answer::error);
      if (item->seq != next_) return answer(Answer::invalid_sequence);
      if (item->command == msg::MavCmd{999}) return end_with(Answer::unsupported);
      items.resize(std::max<std::size_t>(items.size(), next_ + 1));
      items[next_++] = *item;
      return go_on();
    }
    if (is_receiving()) return answer(Answer::denied);
    const auto request = frame.as<msg::MissionRequestInt>();
    if (!request) {
      last_sent_ = -1;
      return reply(msg::MissionCount{.count = static_cast<std::uint16_t>(items.size())});
    }
    const bool is_in_turn = request->seq == last_sent_ || request->seq == last_sent_ + 1;
    last_sent_ = is_in_turn ? request->seq : -3;
    if (request->seq >= items.size() || (is_strict && !is_in_turn)) return answer(Answer::error);
    msg::MissionItemInt item = items[request->seq];
    item.target_system = item.target_component = 0;
    reply(item);
  }

  bool is_receiving() const { return next_ < end_; }
  void reply(const service::Packet& packet) { send(service::Channel::any, packet); }
  void answer(Answer result) { reply(msg::MissionAck{.type = result}); }
  void end_with(Answer result) {
    end_ = 0;
    answer(result);
  }

  void go_on() {
    heard_at_ = now();
    if (!is_receiving()) return answer(Answer::accepted);
    on_deadline();
  }

  Instant deadline() const override {
    return is_receiving() ? asked_at_ + std::chrono::seconds(1) : never;
  }
  void on_deadline() override {
    if (now() - heard_at_ >= std::chrono::seconds(8)) return end_with(Answer::operation_cancelled);
    asked_at_ = now();
    reply(msg::MissionRequest{.seq = next_});
  }

  std::uint16_t next_ = 0;
  std::uint16_t end_ = 0;
  int last_sent_ = -3;
  Instant heard_at_{};
  Instant asked_at_{};
};

}  // namespace mavloom::test
