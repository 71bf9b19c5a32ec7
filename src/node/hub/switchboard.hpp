#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "link/loop.hpp"
#include "mavloom/node/hub.hpp"
#include "node/recording/flight_recording.hpp"
#include "route/router.hpp"

namespace mavloom::node {

class Arbiter;
class Outlet;
class OutletWatcher;

/// What the links and components of one `Hub` share: the router, the observers and the recording.
/// Every frame passes through here.
class Switchboard {
 public:
  using Handler = std::function<void(wire::Frame, const Crossing&)>;
  using ComponentId = std::uint32_t;

  Switchboard(link::Loop& loop, HubOptions options);
  ~Switchboard();

  link::Loop& loop() const { return loop_; }
  route::Router& router() { return router_; }
  FlightRecording& recording() { return recording_; }
  const wire::MessageTable& messages() const { return messages_; }
  const dialect::Dialect& dialect() const;

  /// Routes a frame whose signature, if one was asked for, is good.
  void forward(route::Port& from, wire::Frame frame, const Crossing& at);

  ComponentId attach(wire::Address address, Handler on_frame);
  void detach(ComponentId component);
  bool send(ComponentId component, const wire::MessageSpec& spec, wire::Bytes payload, PeerId to);
  /// Whether a component's callback is running.
  bool is_delivering() const { return is_delivering_; }

  void add_outlet(PeerId peer, Outlet& outlet) { outlets_[peer] = &outlet; }
  void remove_outlet(PeerId peer) { outlets_.erase(peer); }
  const std::unordered_map<PeerId, Outlet*>& outlets() const { return outlets_; }
  std::vector<OutletWatcher*>& outlet_watchers() { return outlet_watchers_; }
  Arbiter& arbiter() const { return *arbiter_; }
  /// Of the frame in the router.
  const Crossing& origin() const { return origin_; }
  bool is_congested() const;

  std::vector<Observer*>& observers() { return observers_; }
  /// Calls one of the observers' functions that take a frame.
  void show(void (Observer::*event)(const Crossing&, wire::Frame), const Crossing& at,
            wire::Frame frame) {
    if (!observers_.empty()) show_to_each(event, at, frame);
  }

  void notify(Notice::Level level, std::string text);
  const std::deque<Notice>& notices() const { return notices_; }

 private:
  struct Local;
  struct Delivery {
    ComponentId component;
    wire::FrameBuffer frame;
    Crossing at;
  };

  void show_to_each(void (Observer::*event)(const Crossing&, wire::Frame), const Crossing& at,
                    wire::Frame frame);
  void deliver_locally();

  link::Loop& loop_;
  HubOptions options_;
  const wire::MessageTable& messages_;
  route::Router router_;
  std::unique_ptr<link::Timer> router_timer_;
  FlightRecording recording_;
  std::vector<Observer*> observers_;
  std::unordered_map<PeerId, Outlet*> outlets_;
  std::vector<OutletWatcher*> outlet_watchers_;
  std::unique_ptr<Arbiter> arbiter_;
  std::deque<Notice> notices_;

  std::map<ComponentId, std::shared_ptr<Local>> components_;
  ComponentId last_component_ = 0;
  /// Components are called once the router has returned, so that they may send.
  std::deque<Delivery> deliveries_;
  std::unique_ptr<link::Timer> delivery_timer_;
  Crossing origin_;  ///< Of the frame in the router.
  bool is_delivering_ = false;
};

}  // namespace mavloom::node
