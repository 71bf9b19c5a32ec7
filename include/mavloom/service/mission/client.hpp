#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "mavloom/autopilot/mission_traits.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/mission/plan.hpp"
#include "mavloom/service/mission/upload.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

struct ClearOptions {
  /// Clears a mission that is being flown.
  bool force = false;
};

struct PlanDownloadOptions {
  /// The lists to download. By default these are all three, and the vehicle may lack the fence and
  /// the rally points.
  std::vector<MissionType> lists;
  /// Whether item 0 is home. By default the vehicle is asked.
  std::optional<HomeItem> home;
};

/// Transfers the mission, fence and rally points of one vehicle. Transfers run one after another,
/// and may outlive the client. No request to change the fence or the rally points is sent before
/// the vehicle has shown that it keeps those lists apart from its mission.
class MissionClient {
 public:
  MissionClient(Host& host, const RemoteComponent& vehicle) : host_(&host), vehicle_(vehicle) {}

  /// Uploads a plan's lists, all or none. The old ones are read first, and each new one is
  /// confirmed by reading it back. After a failure, and after `cancel`, the old ones are put back,
  /// unless another station has uploaded meanwhile. The outcome always has its value.
  Operation upload_plan(const Plan& plan, Callbacks<UploadReport> callbacks,
                        PlanUploadOptions options = {}) const;

  /// Downloads the lists as a plan, with the vehicle's home. Its `notes` say what could not be
  /// fetched.
  Operation download_plan(Callbacks<Plan> callbacks, PlanDownloadOptions options = {}) const;

  /// Whether item 0 is home, by what the heartbeat claims. The two calls above also detect INAV,
  /// which may claim to be ArduPilot.
  HomeItem home_item() const;
  /// Asks a vehicle that claims to be ArduPilot whether it is, and gives its habits.
  Operation find_traits(Callbacks<autopilot::MissionTraits> callbacks) const;

  /// As `upload_plan`, for one list. Here and in `download`, items are as the vehicle numbers them:
  /// see `items_for_vehicle`.
  Operation upload(MissionType type, const autopilot::MissionItems& items, Callbacks<> callbacks,
                   UploadOptions options = {}) const;
  Operation download(MissionType type, Callbacks<autopilot::MissionItems> callbacks) const;

  /// Clears a list, and confirms that by counting its items afterwards.
  Operation clear(MissionType type, Callbacks<> callbacks, ClearOptions options = {}) const;
  Operation set_current(std::uint16_t seq, Callbacks<> callbacks) const;

 private:
  Host* host_;
  RemoteComponent vehicle_;
};

/// Follows a vehicle through its mission. It sends nothing.
class MissionWatcher final : public Service {
 public:
  MissionWatcher(Host& host, wire::Address vehicle);

  const std::optional<msg::MissionCurrent>& current() const { return current_; }

  /// The current item, the mission's state or the id of a list has changed.
  std::function<void(const msg::MissionCurrent&)> on_current;
  /// Is called once for each item reached, though PX4 repeats the message.
  std::function<void(std::uint16_t seq)> on_reached;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;

  wire::Address vehicle_;
  std::optional<msg::MissionCurrent> current_;
  std::optional<std::uint16_t> reached_;
  Instant reached_at_{};
};

}  // namespace mavloom::service
