#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "mavloom/node/subscription.hpp"
#include "mavloom/service/service.hpp"
#include "node/drone/callback_queue.hpp"

namespace mavloom::node {

/// Hands one system's messages of one id to a callback, by way of a queue that outlives it.
class MessageListener final : public service::Service {
 public:
  MessageListener(service::Host& host, CallbackQueue& queue, std::uint32_t system,
                  wire::MessageId id, std::function<void(wire::Frame)> on_frame)
      : Service(host, {id}), queue_(queue), system_(system) {
    receiver_->on_frame = std::move(on_frame);
  }

  /// It may outlive the listener, and may be ended by any thread or by the callback itself.
  Subscription subscription() const {
    return Subscription([receiver = receiver_] {
      const std::scoped_lock lock(receiver->calling);
      receiver->has_ended = true;
    });
  }

  bool has_ended() const { return receiver_->has_ended; }

 private:
  struct Receiver {
    std::function<void(wire::Frame)> on_frame;
    std::recursive_mutex calling;
    std::atomic<bool> has_ended = false;
  };

  void on_frame(wire::Frame frame, const service::Peer& from) override {
    if (from.address.system != system_ || has_ended()) return;
    queue_.post([receiver = receiver_, kept = wire::FrameBuffer(frame)] {
      const std::scoped_lock lock(receiver->calling);
      if (!receiver->has_ended) receiver->on_frame(kept.frame());
    });
  }

  CallbackQueue& queue_;
  std::uint32_t system_;
  std::shared_ptr<Receiver> receiver_ = std::make_shared<Receiver>();
};

}  // namespace mavloom::node
