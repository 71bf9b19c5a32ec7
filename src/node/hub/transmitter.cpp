#include "node/hub/transmitter.hpp"

#include <algorithm>

#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "mavloom/messages/mission_write_partial_list.hpp"
#include "mavloom/wire/pack.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {
namespace {

// MAVLink 1 has no `mission_type`, so a fence would be taken for the mission, and replace it.
template <class... Messages>
bool concerns_fence_or_rally(wire::Frame frame) {
  const auto is_other_type = [](const auto& message) {
    return message && message->mission_type != msg::MavMissionType::mission;
  };
  return (is_other_type(frame.as<Messages>()) || ...);
}

bool fits_v1(wire::Frame frame) {
  return frame.id() <= 255 &&
         !concerns_fence_or_rally<msg::MissionCount, msg::MissionClearAll, msg::MissionRequestList,
                                  msg::MissionWritePartialList>(frame);
}

}  // namespace

Provenance provenance_of(const route::Link& origin) {
  if (origin.kind == route::LinkKind::local) return Provenance::own;
  return origin.trusted ? Provenance::trusted : Provenance::untrusted;
}

void Transmitter::connect(link::Peer* peer) {
  peer_ = peer;
  has_heard_v2_ = false;
}

route::OptionalDrop Transmitter::transmit(wire::Frame frame, Provenance provenance, Instant now) {
  if (peer_ == nullptr) return route::DropReason::link_down;
  if (provenance == Provenance::untrusted) return queue(frame, now);

  wire::FrameBuffer finished;
  if (provenance == Provenance::own) {
    finished = renumber(frame);
    if (finished.empty()) return route::DropReason::needs_mavlink2;
    frame = finished.frame();
  }
  // An unknown id cannot be signed, as its checksum covers the flag. It goes as it came.
  if (signs() && !frame.is_signed() && frame.spec() != nullptr &&
      !schedule::is_radio_report(frame.id()) &&
      !(link_.leaves_unsigned && link_.leaves_unsigned(frame))) {
    finished =
        link_.key->sign(frame, static_cast<std::uint8_t>(link_.id), link_.core.loop().wall_time());
    if (finished.empty()) return route::DropReason::missing_signature;
    frame = finished.frame();
  }
  return queue(frame, now);
}

wire::FrameBuffer Transmitter::renumber(wire::Frame frame) {
  using wire::Version;
  const bool peer_needs_v1 = port_.leads_to_autopilot && port_.has_spoken && !has_heard_v2_;
  const Version version =
      signs() ? Version::v2
              : link_.config.version.value_or(peer_needs_v1 && fits_v1(frame) ? Version::v1
                                                                              : Version::v2);
  if (version == Version::v1 && !fits_v1(frame)) return {};

  auto counter = std::find_if(own_sequences_.begin(), own_sequences_.end(),
                              [&](const auto& each) { return each.first == frame.source(); });
  if (counter == own_sequences_.end()) counter = own_sequences_.emplace(counter, frame.source(), 0);
  return wire::pack({frame.source(), counter->second++, version}, *frame.spec(), frame.payload());
}

route::OptionalDrop Transmitter::queue(wire::Frame frame, Instant now) {
  if (!peer_->send(frame.bytes())) return route::DropReason::queue_full;
  link_.bytes_out += frame.size();
  last_queued_ = route::summarize(frame, now);
  link_.core.show(&Observer::on_sent, {link_.id, port_.serial, now}, frame);
  return std::nullopt;
}

void Transmitter::count_unsent(std::size_t frames) {
  route::recount_as_dropped(link_.routing.out, route::DropReason::link_down, last_queued_, frames);
}

}  // namespace mavloom::node
