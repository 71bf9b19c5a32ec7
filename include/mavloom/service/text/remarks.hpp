#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// What a vehicle said, oldest first. Each is one printable line, and none comes twice.
using Remarks = std::vector<std::string>;

/// Formats remarks for the end of a verdict's message: `; it said "A"; it said "B"`, or nothing.
std::string quote_remarks(const Remarks& remarks);

/// Gathers a vehicle's warnings and errors, as texts or as events, from its construction on. Make
/// one just before a request is sent, and ask it for the reason if the request fails.
///
/// Its operations may outlive it. They always end confirmed, unless they are cancelled, and their
/// value holds what is known in either case. An event whose words cannot be had is given by number.
class RemarkCollector {
 public:
  static constexpr std::size_t max_remarks = 24;

  /// How long an operation first listens, since a reason may follow its refusal.
  static constexpr Duration time_to_explain = std::chrono::milliseconds(500);

  /// An operation ends after this long, even if metadata is still coming.
  static constexpr Duration longest_explanation = std::chrono::seconds(60);

  RemarkCollector(Host& host, const Peer& vehicle);

  /// Whether the vehicle has warned of nothing so far. Routine reports of its checks do not count.
  bool is_empty() const;

  /// Gives the warnings in words. Metadata is fetched only if an event is among them.
  Operation explain(Callbacks<Remarks> callbacks) const;

  /// As `explain`, after a refusal to arm. PX4 is also asked for its checks, and those that fail in
  /// its present mode are added. `heartbeat` is the latest that the caller has.
  Operation explain_arming(const msg::Heartbeat& heartbeat, Callbacks<Remarks> callbacks) const;

  /// As `explain_arming`, after a refusal to enter a mode. PX4 says why only to component 190.
  Operation explain_mode(const msg::Heartbeat& heartbeat, std::uint32_t custom_mode,
                         Callbacks<Remarks> callbacks) const;

 private:
  class Listener;
  class Explanation;

  std::shared_ptr<Listener> listener_;
};

}  // namespace mavloom::service
