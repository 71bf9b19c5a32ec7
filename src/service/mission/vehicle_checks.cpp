#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

using autopilot::MissionTraits;

// This task tells INAV, which would fly to a home item, from the ArduPilot that it claims to be.
// Like ArduPilot before 4.0, it answers a request for the fence with its mission. Unlike any
// ArduPilot, it does not always have home to give as item 0.
class FindMissionTraitsTask final : public MissionTask<MissionTraits> {
 public:
  FindMissionTraitsTask(Host& host, const RemoteComponent& target, std::optional<HomeItem> home,
                        Callbacks<MissionTraits> callbacks)
      : MissionTask(host, {target}, MissionType::mission,
                    ids_of<msg::MissionItemInt, msg::MissionItem, msg::MissionAck>(),
                    std::move(callbacks), "mission habits"),
        home_(home) {}

 private:
  static constexpr int tries_for_first_item = 10;

  void on_start() override {
    if (home_) return finish(confirmed(), traits_with(*home_));
    if (!vehicle.traits.has_home_item) return finish(confirmed(), vehicle.traits);
    const auto on_done = [this](const Outcome<HeldList>& fence) {
      // ArduPilot before 4.0 has no such list, and the oldest have no integer items either.
      vehicle.traits.may_lack_integer_items = !fence;
      if (fence.value.ignores_type || vehicle.component.version == wire::Version::v1)
        return on_deadline();
      finish(confirmed(), vehicle.traits);
    };
    adopt(read_list(host(), vehicle, MissionType::fence, {on_done}, brief_count));
  }

  MissionTraits traits_with(HomeItem home) const {
    if (home == home_item_of(vehicle.traits)) return vehicle.traits;
    MissionTraits traits = home == HomeItem::first ? vehicle.traits : MissionTraits{};
    traits.has_home_item = home == HomeItem::first;
    return traits;
  }

  void on_deadline() override {
    // INAV always answers, so after silence the heartbeat's claim stands.
    if (retry.tries() >= tries_for_first_item) return finish(confirmed(), vehicle.traits);
    if (retry.is_exhausted(now()))
      return finish(
          failed(FailureKind::no_answer, account("did not say whether home is item 0 of")));
    // Older INAV knows only the older request.
    if (retry.tries() % 2 == 0) {
      send(msg::MissionRequestInt{peer().system(), peer().component()});
    } else {
      send(msg::MissionRequest{peer().system(), peer().component()});
    }
    retry.sent(now());
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (retry.tries() == 0) return;
    const auto item = item_in(frame);
    const auto ack = frame.as<msg::MissionAck>();
    const bool has_no_item = ack && ack->type == Answer::invalid_sequence;
    if (!has_no_item && (!item || item->seq != 0)) return;
    if (item && autopilot::looks_like_home_item(from_wire({*item}).front()))
      return finish(confirmed(), vehicle.traits);
    finish(confirmed(to_text(peer()) +
                     " claims to be ArduPilot but answers as INAV does, so item 0 is not home"),
           traits_with(HomeItem::absent));
  }

  std::optional<HomeItem> home_;
};

class CheckMissionNotFlownTask final : public Task<> {
 public:
  CheckMissionNotFlownTask(Host& host, const RemoteComponent& vehicle, Callbacks<> callbacks)
      : Task(host, vehicle.peer, ids_of<msg::Heartbeat>(), std::move(callbacks)),
        vehicle_(vehicle) {}

 private:
  static constexpr Duration heartbeat_is_fresh_for = std::chrono::seconds(2);

  void on_start() override {
    // An autopilot takes what is sent to an absent component of its system as its own.
    if (!vehicle_.has_described_itself) {
      return finish(failed(FailureKind::bad_request,
                           to_text(peer()) + " sends no heartbeat, so its system may be flying the "
                                             "mission; name the autopilot, or use --force"));
    }
    const bool was_heard = vehicle_.last_heard != Instant{};
    if (!was_heard || now() - vehicle_.last_heard < heartbeat_is_fresh_for) return on_deadline();
    give_up_at_ = now() + heartbeat_is_fresh_for;
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    vehicle_.heartbeat = frame.as<msg::Heartbeat>().value_or(vehicle_.heartbeat);
    on_deadline();
  }

  Instant deadline() const override { return give_up_at_; }

  void on_deadline() override {
    if (!autopilot::is_flying_mission(vehicle_.heartbeat)) return finish(confirmed());
    finish(failed(FailureKind::bad_request,
                  to_text(peer()) + " is flying its mission, which was left as it is; change its "
                                    "mode first, or use --force"));
  }

  RemoteComponent vehicle_;
  Instant give_up_at_ = never;
};

}  // namespace

Operation find_mission_traits(Host& host, const RemoteComponent& vehicle,
                              std::optional<HomeItem> home, Callbacks<MissionTraits> callbacks) {
  return host.start(
      std::make_unique<FindMissionTraitsTask>(host, vehicle, home, std::move(callbacks)));
}

Operation check_mission_not_flown(Host& host, const RemoteComponent& vehicle,
                                  Callbacks<> callbacks) {
  return host.start(
      std::make_unique<CheckMissionNotFlownTask>(host, vehicle, std::move(callbacks)));
}

}  // namespace mavloom::service
