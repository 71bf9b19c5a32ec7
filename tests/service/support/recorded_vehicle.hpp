#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/service/service.hpp"

namespace mavloom::test {

/// The frames of ../shared/ardupilot/protocol/`name`, both directions, in order.
std::vector<wire::FrameBuffer> recorded_frames(std::string_view name);

/// The same for ../shared/px4/protocol/`name`.
std::vector<wire::FrameBuffer> recorded_px4_frames(std::string_view name);

/// Plays a recorded vehicle (system 1) at a client. For each request it finds the next recorded
/// one that matches, or failing that an earlier one, and sends what the vehicle sent from there up
/// to the following request.
class RecordedVehicle final : public service::Service {
 public:
  RecordedVehicle(service::Host& host, std::vector<wire::FrameBuffer> frames);

  /// Asked only about frames with the same id. By default their payloads must be equal.
  std::function<bool(wire::Frame recorded, wire::Frame request)> matches;

  /// Adapts a reply, such as its sequence number. By default it goes as recorded.
  std::function<service::Packet(wire::Frame reply, wire::Frame recorded, wire::Frame request)>
      adapt;

  std::size_t unmatched = 0;

 private:
  void on_frame(wire::Frame request, const service::Peer& from) override;

  std::vector<wire::FrameBuffer> frames_;
  std::size_t next_ = 0;
};

}  // namespace mavloom::test
