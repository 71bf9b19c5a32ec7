#pragma once

#include <memory>
#include <optional>

#include "mavloom/service/operation.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

class MetadataCache;
class RoundTrip;

/// Joins a host to the links of a node, or of a test. It must not call the host from inside any of
/// these functions.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual Instant now() const = 0;
  virtual WallTime wall_time() const = 0;
  virtual void send(Channel channel, const Packet& packet) = 0;

  /// A service has bulk messages. Call `Host::pull` whenever `channel` has room, until that gives
  /// nothing.
  virtual void on_offer(Channel channel) = 0;

  /// `Host::deadline` may have changed. The driver also asks after each of its calls to the host.
  virtual void on_reschedule() = 0;

  /// Whether `channel` is paid for by the message, and carries only commands and reports.
  virtual bool is_high_latency(Channel /*channel*/) const { return false; }
};

/// Runs the services and operations of one component. Use it, and them, from one thread only.
class Host {
 public:
  static constexpr Duration default_patience = std::chrono::seconds(20);

  Host(wire::Address address, Driver& driver);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  /// Operations that still run end without a callback.
  ~Host();

  wire::Address address() const;
  Instant now() const;
  WallTime wall_time() const;

  /// How long an operation goes on without progress.
  Duration patience() const;
  void set_patience(Duration patience);

  /// The round trip to `peer`. All services share it, and it is valid as long as the host.
  RoundTrip& round_trip(wire::Address peer);

  /// Where the metadata of other components is kept: in memory, until another cache is assigned.
  MetadataCache& metadata_cache();

  void send(Channel channel, const Packet& packet);

  /// Takes over a task. It starts when its lane is free, and not inside this call.
  Operation start(std::unique_ptr<TaskBase> task);

  /// Lets clients talk to a device that calls itself system 0. What is sent to it is addressed to
  /// everyone, so every vehicle on its channel may obey too.
  void allow_system_zero();

  /// Whether only a high-latency link leads to `peer`.
  bool is_high_latency(const Peer& peer) const;

  /// Fails, with the reason, for system 0 unless that is allowed. It also fails for a peer on a
  /// high-latency link, unless only commands are to be sent.
  Completion check_peer(const Peer& peer, bool sends_only_commands = false) const;

  // The driver calls the following functions.

  /// Hands a frame to the services that want it, unless it is addressed to another component.
  void receive(wire::Frame frame, Channel channel);
  Instant deadline() const;
  void on_deadline();
  std::optional<Packet> pull(Channel channel);
  void close(Channel channel);

  /// Changes the address that frames leave with. Running operations go on under the new one.
  void set_address(wire::Address address);

  /// Holds or releases operations. While they are held, only those that merely listen are started.
  void hold_operations(bool are_held);

  /// Notes that another program uses this host's address, and may do so up to `until`. An operation
  /// that runs meanwhile may take the other's answers for its own, so it confirms nothing.
  void note_shared_address(Instant until);

  /// Notes that another ground station has just been heard, so an answer without a target may be
  /// for it.
  void note_other_station();
  bool hears_other_station() const;

  /// Notes whether a component is heard only by its high-latency reports. `Discovery` does.
  void note_high_latency(wire::Address component, bool is_so);

 private:
  friend class Service;
  friend class TaskBase;
  friend class Operation;
  struct State;

  void attach(Service& service, const std::vector<wire::MessageId>& wanted);
  void detach(Service& service);
  void offer(Service& service, Channel channel);
  void reschedule();
  void shut_lane(const TaskBase& task, Duration duration);
  void review_tasks_soon();
  void review_tasks();
  bool was_address_shared_since(Instant time) const;
  static bool is_for_task(const TaskBase& task, wire::Address sender);
  Completion check_task(const TaskBase& task) const;
  bool is_lane_free(std::size_t index) const;
  template <class Visit>
  void visit_active(Visit visit);

  std::unique_ptr<State> state_;
};

}  // namespace mavloom::service
