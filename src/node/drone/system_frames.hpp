#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "mavloom/node/hub.hpp"

namespace mavloom::node {

/// Hands each frame of one system to a callback, whoever it is addressed to.
class SystemFrames final : Observer {
 public:
  SystemFrames(Hub& hub, std::uint32_t system, std::function<void(wire::Frame)> on_frame)
      : system_(system), on_frame_(std::move(on_frame)), observing_(hub.observe(*this)) {}
  SystemFrames(const SystemFrames&) = delete;
  SystemFrames& operator=(const SystemFrames&) = delete;

 private:
  void on_admitted(const Crossing& /*at*/, wire::Frame frame) override {
    if (frame.source().system == system_) on_frame_(frame);
  }

  std::uint32_t system_;
  std::function<void(wire::Frame)> on_frame_;
  Subscription observing_;
};

}  // namespace mavloom::node
