#pragma once

#include <functional>
#include <memory>

#include "mavloom/autopilot/mission_traits.hpp"
#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/mission/item.hpp"
#include "mavloom/service/store.hpp"

namespace mavloom::service {

struct MissionServerOptions {
  std::size_t max_items = max_mission_items;
  /// Where the server handles MAV_CMD_DO_SET_MISSION_CURRENT. It may be null, or else must outlive
  /// the server.
  CommandServer* commands = nullptr;
  /// How often MISSION_CURRENT goes out unchanged. Zero leaves that to a stream of `status()`.
  Duration status_period = std::chrono::seconds(1);

  /// Judges a station's whole list before it is stored. Anything but `accepted` refuses it.
  std::function<msg::MavMissionResult(MissionType, const autopilot::MissionItems&)> check;
  /// A list has been stored, and has replaced the old one.
  std::function<void(MissionType)> on_changed;
  /// A station has chosen the current item.
  std::function<void(std::uint16_t seq)> on_set_current;
  /// The store could not be written, so the old list stays.
  std::function<void(const Error&)> on_error;

  /// For a simulator: `autopilot::mission_traits(family)` makes the server answer, refuse, round
  /// and fail as that autopilot does. As ArduPilot, a failed upload then leaves a mixture.
  autopilot::MissionTraits traits;
  /// Gives item 0 if `traits` say that this is home. Without it, item 0 is what was uploaded.
  std::function<autopilot::MissionItem()> home;
};

/// Holds a mission, a fence and rally points. It takes one upload at a time, and a list replaces
/// the old one only when it is whole and stored. A download sees one list from start to end.
class MissionServer {
 public:
  explicit MissionServer(Host& host, MissionServerOptions options = {});
  ~MissionServer();

  /// Loads the lists of the last run, and keeps changes from now on. If it fails, the store is left
  /// untouched and unused. Call it once, before any list changes.
  [[nodiscard]] Result<> use_store(std::unique_ptr<Store> store);

  autopilot::MissionItems items(MissionType type) const;

  /// Replaces a list from the program, as an upload does. It fails while an upload is under way.
  /// With a store that writes on another thread, success means only that the writing has begun:
  /// `on_changed` or `on_error` follows.
  [[nodiscard]] Result<> replace(MissionType type, const autopilot::MissionItems& items);

  /// These three report the program's progress through the mission to the stations.
  [[nodiscard]] Result<> set_current(std::uint16_t seq);
  void set_state(msg::MissionState state);
  void report_reached(std::uint16_t seq);

  msg::MissionCurrent status() const;

 private:
  class Protocol;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace mavloom::service
