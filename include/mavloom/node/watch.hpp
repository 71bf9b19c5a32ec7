#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "mavloom/monitor/doctor.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/node/hub.hpp"

namespace mavloom::node {

struct WatchOptions {
  /// Observe from the start and to the end, and not only while snapshots are being asked for.
  bool always = false;
  /// Without a `baud`, a serial link's own is used.
  monitor::DoctorOptions doctor{.memory = std::chrono::minutes(1)};
  std::size_t max_rows = monitor::max_rows;  ///< Of each link's table.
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
class Watch {
 public:
  static constexpr Duration linger = std::chrono::seconds(30);

  explicit Watch(Hub& hub, WatchOptions options = {});
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// Empty if the hub has no such link.
  std::optional<monitor::Snapshot> snapshot(LinkId link);
  /// A snapshot of every link, in the order of their ids.
  std::vector<LinkSnapshot> snapshots();

  /// Clears the baselines, as a view does when it resumes after a pause.
  void resume();

  bool is_observing() const;

 private:
  class Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::node
