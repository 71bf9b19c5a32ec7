#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/monitor/doctor.hpp"
#include "mavloom/monitor/monitor.hpp"
#include "mavloom/node/hub.hpp"

namespace mavloom::node {

struct WatchOptions {
  /// Observe from the start and to the end, and not only while snapshots are being asked for.
  bool always = false;
  /// Without a `baud`, a serial link's own is used.
  monitor::DoctorOptions doctor{.memory = std::chrono::minutes(1)};
};

struct LinkSnapshot {
  LinkId link = 0;
  monitor::Snapshot snapshot;
};

/// Attaches a monitor and a doctor to each link of a `Hub`, which must outlive it. It opens nothing
/// and sends nothing. Use it from the hub's thread; the snapshots may go to any other.
///
/// It observes from the first request for a snapshot until `linger` after the last. At other times
/// it costs the hub nothing, holds no readings and has no timer. Each view may have its own.
class Watch : private Observer {
 public:
  static constexpr Duration linger = std::chrono::seconds(30);

  explicit Watch(Hub& hub, WatchOptions options = {});

  /// Empty if the hub has no such link.
  std::optional<monitor::Snapshot> snapshot(LinkId link);
  /// Of every link, in the order of their ids.
  std::vector<LinkSnapshot> snapshots();

  /// Clears the baselines, as a view does when it resumes after a pause.
  void resume();

  bool is_observing() const { return is_observing_; }

 private:
  struct Watched {
    std::string name;
    monitor::Monitor monitor;
    monitor::Doctor doctor;
    monitor::LinkTotals totals{.tx_bytes = 0};
    wire::ParserCounters parser;
    bool is_readable = true;
  };

  void start();
  void stop();
  void keep_observing();
  monitor::Snapshot take(Watched& watched);

  void on_link_added(LinkId link, const LinkConfig& config) override;
  void on_link_removed(LinkId link) override;
  void on_state(LinkId link, link::State state, std::string_view detail) override;
  void on_bytes(const Crossing& at, std::size_t count) override;
  void on_damage(const Crossing& at, const wire::ParserCounters& totals) override;
  void on_other_dialect(const Crossing& at, wire::Frame frame) override;
  void on_frame(const Crossing& at, wire::Frame frame) override;
  void on_sent(const Crossing& at, wire::Frame frame) override;

  Hub& hub_;
  WatchOptions options_;
  std::map<LinkId, Watched> links_;
  bool is_observing_ = false;
  Subscription observation_;
  Subscription expiry_;
};

}  // namespace mavloom::node
