#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/event_list.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/text/text.hpp"
#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

/// Tells stations what the autopilot says. ArduPilot sends texts. PX4 sends events, serves the
/// metadata that words them, and sends texts only while it hears a station.
class StatusSender {
 public:
  /// The metadata goes into `storage`.
  StatusSender(node::Vehicle& vehicle, const Autopilot& autopilot, service::Storage& storage,
               Instant boot, const std::string& parameter_metadata,
               std::optional<std::uint64_t> board_id);

  void send_text(msg::MavSeverity severity, std::string_view text);
  void send_remark(Remark remark, std::string_view text);

  /// Sends PX4's report of checks if they have changed.
  void update();

 private:
  void serve_banner(std::optional<std::uint64_t> board_id);
  void serve_events(service::Storage& storage, Instant boot, const std::string& parameter_metadata);
  std::vector<Check> failing_checks() const;
  void send_report();

  node::Vehicle& vehicle_;
  const Autopilot& autopilot_;
  service::TextSender texts_;
  std::optional<service::EventServer> events_;
  std::optional<Instant> station_heard_at_;
  node::Subscription listening_;
  std::vector<Check> reported_;
  Instant next_report_;
};

}  // namespace mavloom::sim
