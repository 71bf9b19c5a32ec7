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

class RateArbiter;
class PeerOutput;
class PeerOutputWatcher;

/// What the links and components of one `Hub` share: the router, the observers and the recording.
/// Every frame passes through here.
class HubCore {
 public:
  using Handler = std::function<void(wire::Frame, const Crossing&)>;
  using ComponentId = std::uint32_t;

  HubCore(link::Loop& loop, HubOptions options);
  ~HubCore();

  link::Loop& loop() const { return loop_; }
  route::Router& router() { return router_; }
  FlightRecording& recording() { return recording_; }
  const wire::MessageTable& messages() const { return messages_; }
  const dialect::Dialect& dialect() const;

  /// Routes a frame whose signature, if one was asked for, is good.
  void forward(route::Port& from, wire::Frame frame, const Crossing& at);

  /// May be empty. It is offered each SETUP_SIGNING, which the router would drop, and returns
  /// whether it was for this program.
  std::function<bool(wire::Frame)> take_signing_setup;

  ComponentId attach(wire::Address address, Handler on_frame);
  void detach(ComponentId component);
  bool send(ComponentId component, const wire::MessageSpec& spec, wire::Bytes payload, PeerId to);
  /// Whether a component's callback is running.
  bool is_delivering() const { return is_delivering_; }

  void add_output(PeerId peer, PeerOutput& output) { outputs_[peer] = &output; }
  void remove_output(PeerId peer) { outputs_.erase(peer); }
  const std::unordered_map<PeerId, PeerOutput*>& outputs() const { return outputs_; }
  std::vector<PeerOutputWatcher*>& output_watchers() { return output_watchers_; }
  RateArbiter& arbiter() const { return *arbiter_; }
  /// Where the frame that is being routed came from.
  const Crossing& origin() const { return origin_; }
  bool is_congested() const;
  /// A replay at full speed waits while any of these is true.
  std::vector<std::weak_ptr<std::function<bool()>>>& replay_holds() { return replay_holds_; }
  bool holds_replays() const;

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
  std::unordered_map<PeerId, PeerOutput*> outputs_;
  std::vector<PeerOutputWatcher*> output_watchers_;
  std::vector<std::weak_ptr<std::function<bool()>>> replay_holds_;
  std::unique_ptr<RateArbiter> arbiter_;
  std::deque<Notice> notices_;

  std::map<ComponentId, std::shared_ptr<Local>> components_;
  ComponentId last_component_ = 0;
  /// Components are called once the router has returned, so that they may send.
  std::deque<Delivery> deliveries_;
  std::unique_ptr<link::Timer> delivery_timer_;
  Crossing origin_;
  bool is_delivering_ = false;
};

}  // namespace mavloom::node
