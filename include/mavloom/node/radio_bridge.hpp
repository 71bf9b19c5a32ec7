#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/link/transport_config.hpp"
#include "mavloom/node/event_loop.hpp"
#include "mavloom/schedule/radio_model.hpp"

namespace mavloom::node {

struct RadioBridgeOptions {
  schedule::RadioSettings radio;
  std::uint64_t seed = 1;
  /// May be empty.
  std::function<void(schedule::RadioModel::Side, link::State, std::string_view detail)> on_state;
};

/// A model of a pair of SiK radios between two links, in real or simulated time. It carries bytes,
/// not frames. Its loop must outlive it.
class RadioBridge {
 public:
  static Result<std::unique_ptr<RadioBridge>> open(EventLoop& loop,
                                                   const link::TransportConfig& air,
                                                   const link::TransportConfig& ground,
                                                   RadioBridgeOptions options = {});
  RadioBridge(const RadioBridge&) = delete;
  RadioBridge& operator=(const RadioBridge&) = delete;
  ~RadioBridge();

  /// Changes the radios while they run, as when the signal fades.
  void change(const schedule::RadioSettings& settings);
  const schedule::RadioModel& model() const;
  /// Bytes that came faster than the side's serial port could take them.
  std::uint64_t refused_bytes(schedule::RadioModel::Side side) const;
  /// The port that a listening side is bound to, or 0.
  std::uint16_t local_port(schedule::RadioModel::Side side) const;

 private:
  class End;
  struct Parts;

  RadioBridge(EventLoop& loop, RadioBridgeOptions options);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::node
