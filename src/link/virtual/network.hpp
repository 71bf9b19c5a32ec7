#pragma once

#include <array>
#include <deque>
#include <list>
#include <map>
#include <vector>

#include "link/open_request.hpp"
#include "link/timer_queue.hpp"
#include "link/virtual_loop.hpp"

namespace mavloom::link {

class ModelledPath final : public VirtualPath {
 public:
  struct Direction {
    PathModel model;
    bool is_cut = false;
  };

  explicit ModelledPath(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  void set_model(const PathModel& model, Way way) override;
  void cut(Way way) override;
  void restore(Way way) override;
  void unplug() override;
  void plug() override;

  const Direction& direction(Way way) const { return way == Way::inbound ? inbound_ : outbound_; }
  bool is_unplugged() const { return is_unplugged_; }

 private:
  void change(Way way, const std::function<void(Direction&)>& edit);

  std::function<void()> on_change_;
  Direction inbound_;
  Direction outbound_;
  bool is_unplugged_ = false;
};

class VirtualUdp;
class VirtualTcpListener;
class VirtualSerial;

/// The clock, paths and open ports that in-memory transports share.
class VirtualNetwork {
 public:
  /// The clock does not start at zero, so that no real time equals one that was never set.
  static constexpr Instant start{std::chrono::hours(1)};

  explicit VirtualNetwork(std::uint64_t seed) : random_(seed) {}

  /// Runs a task that nobody can cancel.
  void at(Instant when, std::function<void()> task);

  bool chance(double probability);

  ModelledPath& path(const std::string& name);
  ModelledPath& path(std::uint16_t port) { return path(":" + std::to_string(port)); }
  ModelledPath& path_of(const TransportConfig& connector);

  std::uint16_t free_port();

  Instant now = start;
  TimerQueue timers;
  /// Fired when any path changes, in the order of their keys.
  std::map<std::uint64_t, Timer*> observers;
  std::uint64_t next_observer = 0;
  std::multimap<std::uint16_t, VirtualUdp*> udp_ports;
  std::map<std::uint16_t, VirtualTcpListener*> tcp_ports;
  std::map<std::string, std::array<VirtualSerial*, 2>> devices;

 private:
  std::uint64_t random_;
  std::uint16_t last_port_ = 0;
  std::map<std::string, ModelledPath> paths_;
  std::list<std::unique_ptr<Timer>> tasks_;
};

/// A timer that also fires whenever a path changes.
class PathTimer {
 public:
  PathTimer(VirtualNetwork& network, std::function<void()> handler)
      : network_(network),
        key_(network.next_observer++),
        timer_(network.timers.make_timer(std::move(handler))) {
    network.observers.emplace(key_, timer_.get());
  }
  PathTimer(const PathTimer&) = delete;
  PathTimer& operator=(const PathTimer&) = delete;
  ~PathTimer() { network_.observers.erase(key_); }

  void set(Instant deadline) { timer_->set(deadline); }

 private:
  VirtualNetwork& network_;
  std::uint64_t key_;
  std::unique_ptr<Timer> timer_;
};

/// Sends along one direction of a path, through a queue and a driver's buffer.
class VirtualPeer : public Peer {
 public:
  struct Route {
    ModelledPath* path;
    Way way;
    std::string address;
    /// Hands bytes to the other side, perhaps after this peer is gone.
    std::function<void(wire::Bytes)> deliver;
    bool stalls_when_cut = false;
  };

  VirtualPeer(VirtualNetwork& network, Route route);
  ~VirtualPeer() override;

  std::string address() const override { return route_.address; }
  bool send(wire::Bytes frame) override;
  std::size_t refused_bytes() const override { return refused_bytes_; }
  std::size_t driver_bytes() const override;

  /// Hands the driver what it has room for. Returns when to try again.
  Instant write();

  /// Drops the queue and tells the listener.
  void close(std::string_view cause);

  /// When the last byte that the driver took reaches the other side.
  Instant last_arrival() const { return last_arrival_; }

  /// Null for a peer that was turned away.
  PeerListener* listener = nullptr;

 private:
  const ModelledPath::Direction& direction() const { return route_.path->direction(route_.way); }
  void flush();
  void transmit(const std::vector<std::uint8_t>& frame);

  VirtualNetwork& network_;
  Route route_;
  std::deque<std::vector<std::uint8_t>> queue_;
  std::size_t queued_bytes_ = 0;
  std::size_t refused_bytes_ = 0;
  Instant busy_until_;
  Instant last_arrival_;
  PathTimer flush_timer_;
};

VirtualNetwork& network_of(VirtualLoop& loop);

Opened open_virtual_udp(VirtualLoop& loop, const OpenRequest& request);
Opened open_virtual_tcp_in(VirtualLoop& loop, const OpenRequest& request);
Opened open_virtual_tcp_out(VirtualLoop& loop, const OpenRequest& request);
Opened open_virtual_serial(VirtualLoop& loop, const OpenRequest& request);

}  // namespace mavloom::link
