#include <fmt/core.h>

#include "mavloom/messages/mission_item_reached.hpp"
#include "mavloom/messages/mission_set_current.hpp"
#include "mavloom/service/command/client.hpp"
#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

// This task tries the command, which is acked, and then the older message, whose effect only shows
// in MISSION_CURRENT.
class SetCurrentTask final : public Task<> {
 public:
  SetCurrentTask(Host& host, const Peer& peer, std::uint16_t seq, Callbacks<> callbacks)
      : Task(host, peer, ids_of<msg::MissionCurrent>(), std::move(callbacks), mission_lane),
        seq_(seq) {}

 private:
  void on_start() override {
    const Command command{msg::MavCmd::do_set_mission_current, {static_cast<double>(seq_)}};
    const auto on_done = [this](const Completion& verdict) {
      if (verdict.cause != FailureKind::unsupported && verdict.cause != FailureKind::no_answer)
        return finish(verdict);
      on_deadline();
    };
    adopt(CommandClient(host(), peer()).send(command, {on_done}, {.max_tries = 3}));
  }

  Instant deadline() const override { return retry_.deadline(); }

  void on_deadline() override {
    if (retry_.is_exhausted(now())) {
      return finish(
          unconfirmed(FailureKind::no_answer,
                      fmt::format("{} did not show item {} as current", to_text(peer()), seq_)));
    }
    send(msg::MissionSetCurrent{peer().system(), peer().component(), seq_});
    retry_.sent(now());
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    const auto current = frame.as<msg::MissionCurrent>();
    if (retry_.tries() > 0 && current && current->seq == seq_) finish(confirmed());
  }

  void on_cancel() override {
    finish(unconfirmed(FailureKind::cancelled, "cancelled, but the current item may have changed"));
  }

  std::uint16_t seq_;
  Retry retry_ = make_retry(std::chrono::seconds(1));
};

}  // namespace

HomeItem MissionClient::home_item() const {
  return home_item_of(autopilot::mission_traits(vehicle_.heartbeat));
}

Operation MissionClient::find_traits(Callbacks<autopilot::MissionTraits> callbacks) const {
  return find_mission_traits(*host_, vehicle_, std::nullopt, std::move(callbacks));
}

Operation MissionClient::set_current(std::uint16_t seq, Callbacks<> callbacks) const {
  return host_->start(
      std::make_unique<SetCurrentTask>(*host_, vehicle_.peer, seq, std::move(callbacks)));
}

MissionWatcher::MissionWatcher(Host& host, wire::Address vehicle)
    : Service(host, ids_of<msg::MissionCurrent, msg::MissionItemReached>()), vehicle_(vehicle) {}

void MissionWatcher::on_frame(wire::Frame frame, const Peer& from) {
  constexpr Duration repeats_end_after = std::chrono::seconds(2);
  if (!vehicle_.includes(from.address)) return;
  if (const auto current = frame.as<msg::MissionCurrent>()) {
    if (std::exchange(current_, current) != current && on_current) on_current(*current);
  } else if (const auto reached = frame.as<msg::MissionItemReached>()) {
    const bool is_repeat = reached_ == reached->seq && now() - reached_at_ < repeats_end_after;
    reached_ = reached->seq;
    reached_at_ = now();
    if (!is_repeat && on_reached) on_reached(reached->seq);
  }
}

}  // namespace mavloom::service
