#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::test {

/// The mission protocol as three autopilots conduct it. It shares nothing with the autopilot layer,
/// which it is there to check. Command 999 is refused.
class MockAutopilot final : public service::Service {
 public:
  using Answer = msg::MavMissionResult;
  using Type = msg::MavMissionType;
  using Items = std::vector<msg::MissionItemInt>;

  enum class Kind {
    ardupilot,  ///< Writes over its mission and rally points, and denies reading meanwhile.
    px4,        ///< Swaps lists whole, and has one transfer, up or down, for all stations.
    inav,       ///< Takes every request for one about its mission, from whoever sends it.
  };

  explicit MockAutopilot(service::Host& host, Kind kind = Kind::ardupilot)
      : Service(host, service::ids_of<msg::MissionCount, msg::MissionItemInt, msg::MissionAck,
                                      msg::MissionRequestList, msg::MissionRequestInt,
                                      msg::MissionClearAll>()),
        kind_(kind) {}

  Items& list(Type type = Type::mission) { return lists_.at(static_cast<std::size_t>(type)); }
  const Items& list(Type type = Type::mission) const {
    return lists_.at(static_cast<std::size_t>(type));
  }

  /// Alters an item as it is stored. Returning false refuses it.
  std::function<bool(msg::MissionItemInt&)> store = [](msg::MissionItemInt&) { return true; };
  bool addresses_nobody = false;
  bool only_pretends_to_clear = false;

 private:
  struct Transfer {
    service::Peer station;
    Type type;
    bool is_upload;
    std::uint16_t end;
    Instant heard_at;
    Instant asked_at{};
    std::uint16_t next = 0;
    Items items;
  };

  void on_frame(wire::Frame frame, const service::Peer& from) override {
    from_ = from;
    if (const auto count = frame.as<msg::MissionCount>())
      return take_count(understood(count->mission_type), count->count);
    if (const auto item = frame.as<msg::MissionItemInt>()) return take_item(*item);
    if (const auto clear = frame.as<msg::MissionClearAll>())
      return take_clear(understood(clear->mission_type));
    if (const auto request = frame.as<msg::MissionRequestList>())
      return send_count(understood(request->mission_type));
    if (const auto request = frame.as<msg::MissionRequestInt>())
      return send_item(understood(request->mission_type), request->seq);
    const bool is_cancel = frame.as<msg::MissionAck>()->type == Answer::operation_cancelled;
    if (kind_ == Kind::px4 && is_partner() && (is_cancel || !transfer_->is_upload))
      transfer_.reset();
  }

  Type understood(Type type) const { return kind_ == Kind::inav ? Type::mission : type; }
  bool is_partner() const {
    return transfer_ && (kind_ == Kind::inav || transfer_->station.address == from_.address);
  }
  bool writes_in_place(Type type) const { return kind_ != Kind::px4 && type != Type::fence; }

  void take_count(Type type, std::uint16_t count) {
    if (kind_ == Kind::px4 && transfer_ &&
        !(is_partner() && transfer_->is_upload && transfer_->next == 0))
      return answer(type, Answer::error);
    if (transfer_ && !is_partner()) return answer(type, Answer::denied);
    if (writes_in_place(type)) list(type).resize(std::min<std::size_t>(list(type).size(), count));
    transfer_ = {from_, type, true, count, now()};
    ask();
  }

  void take_item(msg::MissionItemInt item) {
    const Type type = understood(item.mission_type);
    if (!transfer_ || !transfer_->is_upload) return answer(type, Answer::error);
    if (item.seq != transfer_->next || !is_partner()) {
      if (kind_ == Kind::px4) return;
      return answer(type, item.seq != transfer_->next ? Answer::invalid_sequence : Answer::denied);
    }
    if (item.command == msg::MavCmd{999} || !store(item)) return end_with(Answer::unsupported);
    Items& items = writes_in_place(type) ? list(type) : transfer_->items;
    items.resize(std::max<std::size_t>(items.size(), item.seq + 1));
    items[transfer_->next++] = item;
    transfer_->heard_at = now();
    if (transfer_->next < transfer_->end) return ask();
    if (!writes_in_place(type)) list(type) = items;
    ++id_;
    end_with(Answer::accepted);
  }

  void take_clear(Type type) {
    if (transfer_ && kind_ == Kind::px4) return;
    if (transfer_ && !is_partner()) return answer(type, Answer::denied);
    transfer_.reset();
    if (!only_pretends_to_clear) list(type).clear();
    answer(type, Answer::accepted);
  }

  void send_count(Type type) {
    if (kind_ == Kind::ardupilot && transfer_) return answer(type, Answer::denied);
    const auto count = static_cast<std::uint16_t>(list(type).size());
    if (kind_ == Kind::px4) {
      const bool is_free =
          !transfer_ || (!transfer_->is_upload && (transfer_->next == transfer_->end ||
                                                   (is_partner() && transfer_->type == type)));
      if (!is_free) return;
      transfer_ = {from_, type, false, count, now()};
    }
    reply(msg::MissionCount{.count = count, .mission_type = type, .opaque_id = id()});
  }

  void send_item(Type type, std::uint16_t seq) {
    if (kind_ == Kind::ardupilot && transfer_) return answer(type, Answer::denied);
    if (kind_ == Kind::px4) {
      if (!is_partner() || transfer_->is_upload || transfer_->type != type) return;
      transfer_->heard_at = now();
      if (seq == transfer_->next) ++transfer_->next;
      if (seq + 1 != transfer_->next) return end_with(Answer::error);
    }
    if (seq >= list(type).size()) return answer(type, Answer::invalid_sequence);
    reply(list(type)[seq]);
  }

  std::uint32_t id() const { return kind_ == Kind::px4 ? id_ : 0; }

  template <class Message>
  void reply(Message message) {
    message.target_system = addresses_nobody ? 0 : from_.system();
    message.target_component = addresses_nobody ? 0 : from_.component();
    send(service::Channel::any, message);
  }
  void answer(Type type, Answer result) {
    reply(msg::MissionAck{.type = result, .mission_type = type, .opaque_id = id()});
  }
  void end_with(Answer result) { answer(std::exchange(transfer_, std::nullopt)->type, result); }

  void ask() {
    transfer_->asked_at = now();
    reply(msg::MissionRequest{.seq = transfer_->next, .mission_type = transfer_->type});
  }

  Instant timeout() const {
    return transfer_->heard_at + std::chrono::seconds(kind_ == Kind::px4 ? 5 : 8);
  }
  Instant deadline() const override {
    if (!transfer_) return never;
    const auto asks_every = std::chrono::milliseconds(kind_ == Kind::px4 ? 250 : 1000);
    return transfer_->is_upload ? std::min(timeout(), transfer_->asked_at + asks_every) : timeout();
  }
  void on_deadline() override {
    from_ = transfer_->station;
    if (now() < timeout()) return ask();
    if (kind_ == Kind::ardupilot) return end_with(Answer::operation_cancelled);
    transfer_.reset();
  }

  Kind kind_;
  std::array<Items, 3> lists_;
  std::optional<Transfer> transfer_;
  service::Peer from_;
  std::uint32_t id_ = 1;
};

}  // namespace mavloom::test
