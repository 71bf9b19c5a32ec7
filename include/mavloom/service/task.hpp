#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/round_trip.hpp"

namespace mavloom::service {

/// The part of `Task` that does not depend on its value.
class TaskBase : public Service {
 protected:
  /// Tasks with the same peer address and the same `lane` run one after another, in the order in
  /// which they were started. An empty lane waits for nothing.
  TaskBase(Host& host, const Peer& peer, const std::vector<wire::MessageId>& wanted,
           std::string lane);

  /// A task whose peer is not one system fails before it starts, since it would command every
  /// vehicle and believe any answer. One that only listens says so here.
  virtual bool only_listens() const { return false; }

  /// A task whose peer is on a high-latency link fails before it starts, unless it says here that
  /// it sends nothing but commands, and needs no answer but their acks.
  virtual bool sends_only_commands() const { return false; }

  /// Whether the result rests on answers, such as acks, that only their target ties to our request.
  /// The task then confirms nothing while another program has our address. Return false if the
  /// result rests on the peer's state.
  virtual bool relies_on_addressed_answers() const { return !only_listens(); }

  /// Starts the task when its lane is free. Only from here until `finish` is it handed frames, and
  /// only its peer's.
  virtual void on_start() = 0;

  /// Must lead to `finish`, at once or soon. Override it to tell the peer, or if the peer may have
  /// acted. A task that is cancelled before its turn fails without this call.
  virtual void on_cancel();

  /// How long the lane stays shut after this task. Where a protocol has no transaction id, that
  /// keeps a late answer to this task from passing for an answer to the next.
  virtual Duration quiet_time() const { return {}; }

  /// For `quiet_time`: how much longer an answer to its last `send` might be under way.
  Duration time_for_late_answers() const;

  RoundTrip& round_trip() const { return host().round_trip(peer_.address); }
  const Peer& peer() const { return peer_; }
  bool is_finished() const { return stage_ == Stage::finished; }

  using Service::send;
  void send(const Packet& packet);

  /// A timer for requests to the peer, with the host's patience.
  Retry make_retry(Duration shortest = RoundTrip::shortest_timeout) const;

  /// Ties another operation to this one, which abandons it when it finishes.
  void adopt(Operation child);

 private:
  template <class T>
  friend class Task;
  friend class Host;
  friend class Operation;
  enum class Stage : std::uint8_t { waiting, running, finished };

  virtual void finish_without_value(Completion verdict) = 0;
  bool close();
  Completion doubted_if_address_shared(Completion verdict) const;

  Peer peer_;
  std::string lane_;
  std::vector<Operation> children_;
  std::optional<Instant> started_;
  std::optional<Instant> last_sent_;
  Stage stage_ = Stage::waiting;
  bool cancel_asked_ = false;
  bool cancel_told_ = false;
  bool abandoned_ = false;
};

/// One operation of a client: a service that the host owns until it has finished.
///
///     Operation Client::fetch(Callbacks<Thing> callbacks) {
///       return host_.start(std::make_unique<FetchTask>(host_, peer_, std::move(callbacks)));
///     }
template <class T = Nothing>
class Task : public TaskBase {
 protected:
  Task(Host& host, const Peer& peer, const std::vector<wire::MessageId>& wanted,
       Callbacks<T> callbacks, std::string lane = {})
      : TaskBase(host, peer, wanted, std::move(lane)), callbacks_(std::move(callbacks)) {}

  /// Ends the task and calls `on_done`. Only the first call counts. The task is destroyed only
  /// after control has returned to the host.
  void finish(Completion verdict, T value = {}) {
    if (!close() || abandoned_ || !callbacks_.on_done) return;
    callbacks_.on_done(Outcome<T>{doubted_if_address_shared(std::move(verdict)), std::move(value)});
  }

  void report(Progress progress) {
    if (!is_finished() && !abandoned_ && callbacks_.on_progress) callbacks_.on_progress(progress);
  }

 private:
  void finish_without_value(Completion verdict) final { finish(std::move(verdict)); }

  Callbacks<T> callbacks_;
};

}  // namespace mavloom::service
