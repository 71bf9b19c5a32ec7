#pragma once

#include <optional>
#include <string>

#include "mavloom/autopilot/mission_traits.hpp"
#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"
#include "service/mission/wire_item.hpp"

// The single transfers of which a client's operations are made.
namespace mavloom::service {

/// PX4 has one transfer for all three lists, so a client's operations share a lane.
inline constexpr const char* mission_lane = "mission";

/// The steps of an operation use these lanes. A late answer to a read could pass only for the
/// answer to another read, so a write need not wait for it, and the other way round.
inline constexpr const char* mission_read_lane = "mission read";
inline constexpr const char* mission_write_lane = "mission write";

struct MissionVehicle {
  RemoteComponent component;
  autopilot::MissionTraits traits = autopilot::mission_traits(component.heartbeat);
};

inline HomeItem home_item_of(const autopilot::MissionTraits& traits) {
  return traits.has_home_item ? HomeItem::first : HomeItem::absent;
}

/// "mission", "fence" or "rally points".
inline std::string list_in_words(MissionType type) {
  return std::string(list_name(type)) + (type == MissionType::rally ? " points" : "");
}

template <class T>
class MissionTask : public Task<T> {
 protected:
  using Answer = msg::MavMissionResult;

  MissionTask(Host& host, const MissionVehicle& target, MissionType list,
              const std::vector<wire::MessageId>& wanted, Callbacks<T> callbacks, std::string lane)
      : Task<T>(host, target.component.peer, wanted, std::move(callbacks), std::move(lane)),
        vehicle(target),
        type(list) {}

  Instant deadline() const override { return retry.deadline(); }
  Duration quiet_time() const override { return this->time_for_late_answers(); }

  /// Such as "1/1 refused the fence", for `verb` "refused".
  std::string account(std::string_view verb) const {
    return to_text(this->peer()) + ' ' + std::string(verb) + " the " + list_in_words(type);
  }

  void acknowledge(Answer answer) {
    this->send(addressed(msg::MissionAck{.type = answer, .mission_type = type}, this->peer()));
  }

  Completion refusal(const std::string& what, Answer answer) const {
    const bool is_unsupported =
        answer == Answer::unsupported || answer == Answer::unsupported_frame;
    return failed(is_unsupported ? FailureKind::unsupported : FailureKind::refused,
                  what + ": " + in_words(answer, "MAV_MISSION_"));
  }

  MissionVehicle vehicle;
  MissionType type;
  Retry retry = this->make_retry();
};

struct HeldList {
  autopilot::MissionItems items;
  std::size_t count = 0;
  std::uint32_t id = 0;                  ///< 0 if the vehicle gives none.
  std::optional<std::uint16_t> current;  ///< The item that is marked as current.
  /// The vehicle refused for a while, or the list changed, as when someone is uploading.
  bool met_upload = false;
  /// It answered for its mission when it was asked for another list. The read has then failed.
  bool ignores_type = false;
};

struct ReadOptions {
  bool is_count_only = false;
  /// How often to ask a vehicle that says nothing at all. By default, until patience runs out.
  std::optional<int> max_silent_tries;
  const char* lane = mission_read_lane;
};

/// Options for a count that the operation can do without.
inline constexpr ReadOptions brief_count{.is_count_only = true, .max_silent_tries = 4};

/// Reads a list. It fails with `FailureKind::unsupported` unless the vehicle has this list, and
/// keeps it apart from its others.
Operation read_list(Host& host, const MissionVehicle& vehicle, MissionType type,
                    Callbacks<HeldList> callbacks, ReadOptions options = {});

/// How far a write came. It is given with every verdict.
struct WriteReport {
  bool may_have_changed = false;
  bool may_be_complete = false;
  /// It failed in a way that loss, or a late frame, also causes.
  bool may_be_repeated = false;
  /// The vehicle still waits for our next item, so no other station has written since.
  bool is_still_open = false;
  std::uint32_t id = 0;  ///< From the ack.
};

/// Makes one attempt to replace a list, or to clear it if `items` is empty. Even its ack does not
/// prove what the vehicle holds. `current` is the item to mark as current.
Operation write_list(Host& host, const MissionVehicle& vehicle, MissionType type, WireItems items,
                     std::optional<std::uint16_t> current, Callbacks<WriteReport> callbacks);

/// Gives the vehicle's traits. Unless `home` is given, one that claims to be ArduPilot is asked
/// whether it keeps home as item 0. If the claim was false, the verdict's message says so.
Operation find_mission_traits(Host& host, const RemoteComponent& vehicle,
                              std::optional<HomeItem> home,
                              Callbacks<autopilot::MissionTraits> callbacks);

/// Fails if the vehicle is flying its mission. It waits for a heartbeat if the known one is old.
Operation check_mission_not_flown(Host& host, const RemoteComponent& vehicle,
                                  Callbacks<> callbacks);

}  // namespace mavloom::service
