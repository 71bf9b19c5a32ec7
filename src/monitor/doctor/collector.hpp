#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/monitor/doctor.hpp"
#include "monitor/doctor/evidence.hpp"
#include "monitor/doctor/requests.hpp"
#include "monitor/loss_tracker.hpp"
#include "monitor/radio_tracker.hpp"

namespace mavloom::monitor {

/// Turns a link's traffic into `Evidence`. It judges nothing.
class Collector {
 public:
  static constexpr std::size_t max_senders = 256;
  static constexpr std::size_t max_streams = 1024;

  Collector(const dialect::Dialect& dialect, const DoctorOptions& options);

  void observe(wire::Frame frame, bool has_arrived, Instant now);
  void observe_damage(std::uint64_t bytes, std::uint64_t stretches, Instant now);
  void observe_other_dialect(wire::Frame frame, Instant now);
  void observe_earlier_traffic(Instant time) { last_heard_ = time; }

  const Evidence& evidence(Instant now);

 private:
  struct Sender {
    bool is_ground = false;
    bool is_autopilot = false;
    std::optional<msg::Heartbeat> heartbeat;
    std::optional<Duration> clock;
    Instant heard;
    std::uint8_t next_sequence = 0;
    bool has_skipped = false;        // Since its last heartbeat.
    std::optional<Instant> resumed;  // When its last silence ended.
    SourceLoss counted;              // The totals that earlier periods already include.
    std::uint64_t counted_switches = 0;
    ThinningDetector::Counts counted_heartbeats;
  };

  struct Stream {
    StreamCount count;  // In the period that is under way.
    Instant heard;
  };

  void advance(Instant now);
  void make_room(Instant now);
  Period& period(Instant now);
  void close_period();
  void count_loss(Period& period);
  void mark_thinned(Instant since);
  void count_streams(Period& period);
  void note(Incident incident, std::uint64_t count = 1);

  Sender* sender_of(wire::Frame frame, Instant now);
  void observe_heartbeat(wire::Frame frame, Sender& sender);
  void observe_clock(wire::Frame frame, Sender& sender, Instant now);
  void observe_radio(wire::Frame frame, Instant now);
  void observe_ground(wire::Frame frame);
  void observe_vehicle(wire::Frame frame, const Sender& sender, Instant now);

  std::map<wire::MessageId, Requests::Request> given_;
  std::int64_t periods_kept_;
  Evidence evidence_;
  std::optional<Instant> start_;
  std::optional<Instant> last_heard_;
  bool is_period_open_ = false;
  std::size_t entries_kept_ = 0;

  std::map<wire::Address, Sender> senders_;
  std::map<StreamName, Stream> streams_;
  Requests requests_;
  LossTracker loss_;
  std::uint64_t damaged_stretches_ = 0;
  RadioTracker radio_;
  bool is_log_requested_ = false;
  bool has_missed_a_thinned_heartbeat_ = false;
};

}  // namespace mavloom::monitor
