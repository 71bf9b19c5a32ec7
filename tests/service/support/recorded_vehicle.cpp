#include "service/support/recorded_vehicle.hpp"

#include <algorithm>

#include "mavloom/wire/message_table.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

bool is_from_vehicle(wire::Frame frame) { return frame.source().system == 1; }

bool is_recorded_request(wire::Frame frame) {
  constexpr wire::MessageId heartbeat = 0;
  return !is_from_vehicle(frame) && frame.id() != heartbeat;
}

std::vector<wire::MessageId> requests_in(const std::vector<wire::FrameBuffer>& frames) {
  std::vector<wire::MessageId> ids;
  for (const auto& buffer : frames) {
    if (is_recorded_request(buffer.frame())) ids.push_back(buffer.frame().id());
  }
  return ids;
}

std::vector<wire::FrameBuffer> frames_of_shared_tlog(const std::string& path) {
  constexpr std::size_t stamp_size = 8;
  const auto bytes = read_bytes(shared_path(path));
  std::vector<wire::FrameBuffer> frames;
  for (std::size_t at = stamp_size; at < bytes.size();) {
    const wire::Frame unknown(&bytes[at], nullptr);
    const wire::Frame frame(&bytes[at], wire::builtin_messages().find(unknown.id()));
    if (frame.spec() != nullptr) frames.emplace_back(frame);
    at += frame.size() + stamp_size;
  }
  return frames;
}

}  // namespace

std::vector<wire::FrameBuffer> recorded_frames(std::string_view name) {
  return frames_of_shared_tlog("ardupilot/protocol/" + std::string(name));
}

std::vector<wire::FrameBuffer> recorded_px4_frames(std::string_view name) {
  return frames_of_shared_tlog("px4/protocol/" + std::string(name));
}

RecordedVehicle::RecordedVehicle(service::Host& host, std::vector<wire::FrameBuffer> frames)
    : Service(host, requests_in(frames)),
      matches([](wire::Frame recorded, wire::Frame request) {
        return std::ranges::equal(recorded.payload(), request.payload());
      }),
      adapt([](wire::Frame reply, wire::Frame /*recorded*/, wire::Frame /*request*/) {
        return service::Packet(*reply.spec(), reply.payload());
      }),
      frames_(std::move(frames)) {}

void RecordedVehicle::on_frame(wire::Frame request, const service::Peer& from) {
  for (std::size_t tried = 0; tried < frames_.size(); ++tried) {
    const std::size_t at = (next_ + tried) % frames_.size();
    const wire::Frame recorded = frames_[at].frame();
    if (!is_recorded_request(recorded) || recorded.id() != request.id()) continue;
    if (!matches(recorded, request)) continue;
    for (next_ = at + 1; next_ < frames_.size(); ++next_) {
      const wire::Frame reply = frames_[next_].frame();
      if (is_recorded_request(reply)) break;
      if (is_from_vehicle(reply)) send(from.channel, adapt(reply, recorded, request));
    }
    return;
  }
  ++unmatched;
}

}  // namespace mavloom::test
