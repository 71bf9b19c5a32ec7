#pragma once

#include <functional>
#include <optional>

#include "mavloom/messages/mission_current.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/mission/plan.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// The mission, fence and rally points of one vehicle. Items are as the vehicle numbers them: see
/// `items_for_vehicle`. Transfers run one after another, and may outlive the client.
class MissionClient {
 public:
  MissionClient(Host& host, const Component& vehicle) : host_(&host), vehicle_(vehicle) {}

  HomeItem home_item() const;

  /// Confirmed by the vehicle's ack or, if that is lost, by reading the list back. ArduPilot rounds
  /// what it stores, and overwrites its mission as items come: a failure says if the old is gone.
  Operation upload(MissionType type, const MissionItems& items, Callbacks<> callbacks) const;
  Operation download(MissionType type, Callbacks<MissionItems> callbacks) const;
  Operation clear(MissionType type, Callbacks<> callbacks) const;
  Operation set_current(std::uint16_t seq, Callbacks<> callbacks) const;

 private:
  Host* host_;
  Component vehicle_;
};

/// Follows a vehicle through its mission. It sends nothing.
class MissionWatcher final : public Service {
 public:
  MissionWatcher(Host& host, wire::Address vehicle);

  const std::optional<msg::MissionCurrent>& current() const { return current_; }

  /// The current item, the mission's state or the id of a list has changed.
  std::function<void(const msg::MissionCurrent&)> on_current;
  /// Once for each arrival, though PX4 repeats the message.
  std::function<void(std::uint16_t seq)> on_reached;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;

  wire::Address vehicle_;
  std::optional<msg::MissionCurrent> current_;
  std::optional<std::uint16_t> reached_;
  Instant reached_at_{};
};

}  // namespace mavloom::service
