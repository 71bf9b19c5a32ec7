#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

struct FlightMode {
  std::string name;
  std::uint32_t custom_mode = 0;  ///< As a heartbeat shows it.
};

/// The modes of the vehicle that sent `heartbeat`. Only ArduPilot's and PX4's are known. This
/// function and the next two go by the type that the heartbeat claims, so they know no mode names
/// for a type that may run either copter or plane firmware. `ControlClient` asks the vehicle
/// instead.
std::vector<FlightMode> flight_modes(const msg::Heartbeat& heartbeat);

/// Finds a mode by number, or by name, ignoring case, spaces and underscores.
std::optional<std::uint32_t> find_flight_mode(const msg::Heartbeat& heartbeat,
                                              std::string_view name);

/// The name of the mode that `heartbeat` shows, or its number.
std::string flight_mode_name(const msg::Heartbeat& heartbeat);

/// Arms, disarms and changes modes. Each operation is confirmed by a heartbeat that shows its
/// effect, not by the ack, and its value is the latest heartbeat or the mode in it. A failure
/// quotes what the vehicle said meanwhile, such as a pre-arm check.
class ControlClient {
 public:
  /// `yes` skips the pre-arm checks, or disarms in flight.
  enum class Force : std::uint8_t { no, yes };

  ControlClient(Host& host, const RemoteComponent& vehicle) : host_(&host), vehicle_(vehicle) {}

  Operation arm(Callbacks<msg::Heartbeat> callbacks, Force force = Force::no) const;
  Operation disarm(Callbacks<msg::Heartbeat> callbacks, Force force = Force::no) const;
  Operation set_mode(std::uint32_t custom_mode, Callbacks<msg::Heartbeat> callbacks) const;

  /// Sets a mode by name or number. It first finds out which firmware the vehicle runs, as that
  /// decides what a name means. It fails as `bad_request` for a name that this firmware lacks, and
  /// as `not_found` for any name if the firmware cannot be identified.
  Operation set_mode(std::string_view name, Callbacks<FlightMode> callbacks) const;

  /// The mode that the latest heartbeat shows, named in the same way.
  Operation mode(Callbacks<FlightMode> callbacks) const;

 private:
  Host* host_;
  RemoteComponent vehicle_;
};

}  // namespace mavloom::service
