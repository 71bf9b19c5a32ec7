#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "mavloom/messages/open_drone_id_arm_status.hpp"
#include "mavloom/service/drone_id/data.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service::drone_id {

/// Sends what it has been given to a transmitter or an autopilot, or to all, at the protocol's
/// rates: the names every 3 s, and the location and the system every second or as they are set, at
/// most four times a second.
///
/// Nothing old goes out as new. When the location, or an operator's live position, has not been set
/// for a second and a quarter, it is sent as unknown.
class Sender final : public Service {
 public:
  explicit Sender(Host& host, const Peer& to = {});

  [[nodiscard]] Result<> set(const BasicId& basic);
  [[nodiscard]] Result<> set(const SelfId& self);
  [[nodiscard]] Result<> set(const OperatorId& operator_id);
  void set(const Location& location);

  /// If `system` has no time, it is sent with the host's.
  void set(const System& system);

 private:
  enum Kind : std::uint8_t {
    basic_kind,
    self_kind,
    operator_kind,
    location_kind,
    system_kind,
    kinds
  };

  struct Slot {
    std::function<Packet(bool is_fresh)> make;
    Instant due = never;
    Instant sent{};
    bool is_fresh = false;
  };

  template <class Name>
  [[nodiscard]] Result<> set_name(Kind kind, const Name& name);
  void fill(Kind kind, std::function<Packet(bool)> make);
  Instant deadline() const override;
  void on_deadline() override;

  Peer to_;
  std::array<Slot, kinds> slots_;
};

/// All that has been heard about one aircraft from one component.
struct AircraftReport {
  wire::Address source;
  /// All zeros, unless a receiver passes on another aircraft's broadcast.
  std::array<std::uint8_t, 20> id_or_mac{};

  std::optional<BasicId> basic;
  std::optional<SelfId> self;
  std::optional<OperatorId> operator_id;
  std::optional<Location> location;
  std::optional<System> system;
  std::optional<msg::OpenDroneIdArmStatus> arm_status;
  Instant location_heard{};
  Instant last_heard{};

  /// Components 236 to 238 report the aircraft that they receive. Only `arm_status` is their own.
  bool is_about_others() const { return source.component >= 236 && source.component <= 238; }
};

/// What is known of the aircraft, as one printable line without a line break.
std::string to_text(const AircraftReport& report);

/// Gathers Open Drone ID messages into reports, and calls `on_report` after each message.
class Receiver final : public Service {
 public:
  /// When this many are known, a new aircraft replaces one that has been silent for `live_for`. If
  /// there is none, the new aircraft's reports hold only its latest message.
  static constexpr std::size_t max_aircraft = 1024;
  static constexpr Duration live_for = std::chrono::seconds(10);

  Receiver(Host& host, std::function<void(const AircraftReport&)> on_report);

 private:
  using IdOrMac = decltype(AircraftReport::id_or_mac);

  void on_frame(wire::Frame frame, const Peer& from) override;
  AircraftReport& report_on(wire::Address source, const IdOrMac& id_or_mac);

  std::function<void(const AircraftReport&)> on_report_;
  std::map<std::pair<wire::Address, IdOrMac>, AircraftReport> reports_;
  AircraftReport unremembered_;
};

}  // namespace mavloom::service::drone_id
