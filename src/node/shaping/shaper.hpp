#pragma once

#include <bitset>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "mavloom/schedule/frame_queue.hpp"
#include "node/hub/transmitter.hpp"
#include "node/shaping/driver_window.hpp"

namespace mavloom::node {

class PeerOutput;

/// A stream that this program produces. In its turn the shaper calls `send`, and what that sends
/// bypasses the queue.
class FedStream : public schedule::Stream {
 public:
  virtual void send() = 0;

 protected:
  ~FedStream() = default;
};

/// A component of this program whose streams and transfers take turns on a peer's scheduler.
class Feed {
 public:
  /// Sends a bulk frame to the peer, or returns false.
  virtual bool send_bulk() = 0;
  virtual void report(std::vector<ShapedStream>& streams, Instant now) const = 0;

 protected:
  ~Feed() = default;
};

/// Runs the scheduler of one peer on the loop.
///
/// Forwarded frames wait in a `schedule::FrameQueue`. The frames of this program's feeds are made
/// only when their turn comes, so they are never stale. Each pass takes turns from the scheduler
/// until none is due or the `DriverWindow` is full, and then sets a timer for the next pass. Bulk
/// turns alternate between the queue and the feeds.
class Shaper final : schedule::FrameQueue::Owner {
 public:
  explicit Shaper(PeerOutput& output);
  ~Shaper();

  /// Queues a frame, and sends it at once if nothing stands in its way.
  route::OptionalDrop submit(wire::Frame frame, Provenance provenance, Instant now);

  /// The scheduler. Call `wake` after changing it.
  schedule::Scheduler& scheduler() { return scheduler_; }
  void wake();
  void on_disconnected();

  /// Adds a feed. It must remove its streams, and then itself, before it or the output is
  /// destroyed.
  void add(Feed& feed) { feeds_.push_back(&feed); }
  void remove(Feed& feed);
  void offer_bulk(Feed& feed);

  /// Whether frames that cannot be replaced are waiting.
  bool is_behind() const { return queue_.has_backlog(); }
  /// Whether the shaper can be removed: the link has not pushed back for a while, and nothing else
  /// needs it.
  bool is_needless(Instant now) const;
  ShapingStatistics statistics() const;

 private:
  void on_loss(wire::Frame frame, schedule::Loss loss) override;
  void adjust(wire::Frame first, schedule::StreamSettings& settings) override;

  void on_timer();
  bool may_sign_anew(wire::Frame frame, Provenance provenance) const;
  wire::FrameBuffer signed_anew(wire::Frame frame);
  void run_pass(Instant now, bool may_call_feeds);
  void send_queued(const schedule::FrameQueue::Next& next);
  void take_fed_turn(schedule::Turn turn);
  std::size_t send(wire::Frame frame, Provenance provenance, route::OptionalDrop& drop_reason);
  void count_as_dropped(wire::Frame frame, route::DropReason reason);

  PeerOutput& output_;
  LinkContext& link_;
  link::Loop& loop_;
  schedule::Scheduler scheduler_;
  std::vector<schedule::FrameQueue::Slot> slots_;
  std::unique_ptr<std::uint8_t[]> lanes_;
  schedule::FrameQueue queue_;
  DriverWindow window_;
  std::unique_ptr<link::Timer> timer_;
  std::vector<Feed*> feeds_;
  std::deque<Feed*> offers_;
  bool is_feeds_bulk_turn_ = false;
  std::optional<std::size_t> fed_bytes_;  ///< Set during a feed's turn.
  Instant last_needed_;
  std::bitset<256> senders_link_ids_;  ///< The link ids in the signatures of submitted frames.
  bool is_passing_through_ = false;    ///< The only frame in the queue has not waited.
};

}  // namespace mavloom::node
