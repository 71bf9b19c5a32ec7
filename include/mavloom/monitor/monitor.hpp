#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::monitor {

/// A link's running totals, as whoever reads the link keeps them.
struct LinkTotals {
  std::uint64_t rx_bytes = 0;
  std::optional<std::uint64_t> tx_bytes;  ///< Empty where they are not known, as in a log.
  std::uint64_t parse_errors = 0;
};

/// Measures what arrives on one link. It does no I/O, reads no clock and has no deadline. A frame
/// costs a look-up and a copy; a snapshot costs at most `row_limit` rows, however many frames came.
///
///     Monitor monitor(dialect::Dialect::builtin());
///     parser.feed(block, [&](wire::Frame frame) { monitor.observe(frame, now); });
///     const Snapshot snapshot = monitor.snapshot(totals, now);  // A few times a second.
class Monitor {
 public:
  /// Frames must have been parsed with the table of `dialect`, or with a part of it.
  explicit Monitor(dialect::Dialect dialect, std::size_t row_limit = max_rows);
  Monitor(Monitor&&) noexcept;
  Monitor& operator=(Monitor&&) noexcept;
  ~Monitor();

  /// Takes a frame that arrived. `now` must never go back.
  void observe(wire::Frame frame, Instant now);

  /// Takes a frame that arrived whole but cannot be read, as under another dialect, so that it is
  /// not counted as lost.
  void observe_unreadable(wire::Frame frame, Instant now);

  /// Reports that the link cannot be read. Until `restart`, snapshots give `cause` and no live
  /// readings.
  void fail(std::string cause);

  /// Starts all rates and loss counts anew, after a reconnection or a pause. Rows keep their counts
  /// and fields.
  void restart();

  /// Records the totals as `snapshot` does. Call it while no snapshots are taken, so that the next
  /// one has recent rates.
  void sample(const LinkTotals& totals, Instant now);

  /// The link's state at `now`. Its byte and error rates are differences between the totals given
  /// here and to `sample`, so the first snapshot has none.
  Snapshot snapshot(const LinkTotals& totals, Instant now);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mavloom::monitor
