#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string_view>

#include "link/loop.hpp"
#include "mavloom/node/event_loop.hpp"
#include "mavloom/schedule/radio_model.hpp"

namespace mavloom::node {

struct RadioBridgeOptions {
  schedule::RadioSettings radio;
  std::uint64_t seed = 1;
  std::function<void(schedule::RadioModel::Side, link::State, std::string_view detail)> on_state;
};

/// The radio model between two links, in real or virtual time. It carries bytes, not frames.
class RadioBridge {
 public:
  using Side = schedule::RadioModel::Side;

  static Result<std::unique_ptr<RadioBridge>> open(EventLoop& loop,
                                                   const link::TransportConfig& air,
                                                   const link::TransportConfig& ground,
                                                   RadioBridgeOptions options = {});
  ~RadioBridge();

  void change(const schedule::RadioSettings& settings);
  const schedule::RadioModel& model() const { return model_; }
  /// Bytes that came faster than the side's serial port could take them.
  std::uint64_t refused_bytes(Side side) const;
  std::uint16_t local_port(Side side) const;

 private:
  class End;

  RadioBridge(link::Loop& loop, RadioBridgeOptions options);
  void run_model();

  link::Loop& loop_;
  RadioBridgeOptions options_;
  schedule::RadioModel model_;
  std::unique_ptr<link::Timer> timer_;
  std::array<std::unique_ptr<End>, 2> ends_;
};

}  // namespace mavloom::node
