#include "node/ground/silence_watch.hpp"

#include <fmt/core.h>

#include "mavloom/autopilot/station.hpp"
#include "mavloom/link/host_port.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/wire/address_text.hpp"
#include "node/ground/id_mark.hpp"
#include "node/hub/link_set.hpp"
#include "node/internals.hpp"

namespace mavloom::node {
namespace {

// An answer that came this long before an operation began no longer shows that the link works.
constexpr Duration answer_lifetime = std::chrono::seconds(60);

}  // namespace

SilenceWatch::SilenceWatch(Hub& hub, const service::Host& host, const service::Discovery& discovery)
    : hub_(hub), host_(host), discovery_(discovery), observing_(hub.observe(*this)) {}

void SilenceWatch::on_frame(const Crossing& at, wire::Frame frame) {
  has_heard_anyone_ = true;
  if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
    const bool has_room = vehicles_.size() < max_vehicles || vehicles_.contains(frame.source());
    if (!has_room || !service::RemoteComponent{.heartbeat = *heartbeat}.is_autopilot()) return;
    Heard& heard = vehicles_[frame.source()];
    // What it answered before it began or ceased to sign says nothing of the present.
    if (heard.is_signed != frame.is_signed()) heard.last_answer.reset();
    heard = {autopilot::family_of(heartbeat->autopilot), at.link, frame.is_signed(), at.time,
             heard.last_answer};
  } else if (is_answer(frame)) {
    const auto known = vehicles_.find(frame.source());
    if (known != vehicles_.end()) known->second.last_answer = at.time;
  }
}

// ArduPilot's echo of a TIMESYNC has no target, so it is known by the mark that we gave it.
bool SilenceWatch::is_answer(wire::Frame frame) const {
  if (frame.target() == host_.address()) return true;
  const auto timesync = frame.as<msg::Timesync>();
  const std::optional<IdMark> mark = timesync ? id_mark_in(frame) : std::nullopt;
  return mark && timesync->tc1 != 0 && mark->address == host_.address();
}

void SilenceWatch::on_sent(const Crossing& /*at*/, wire::Frame frame) {
  if (frame.source() == host_.address() && frame.target().system != 0) last_asked_ = frame.target();
}

std::string SilenceWatch::reason(wire::Address vehicle) const {
  if (vehicle.system == 0) vehicle = last_asked_;
  if (!has_heard_anyone_) return why_nothing_comes_back();
  const auto known = discovery_.find(vehicle);
  if (known && known->is_high_latency) return {};
  for (const auto& [address, heard] : vehicles_) {
    if (vehicle.includes(address)) return reason_for(address, heard);
  }
  return {};
}

std::string SilenceWatch::why_nothing_comes_back() const {
  for (const auto& [id, entry] : Internals::links(hub_).entries()) {
    const link::TransportConfig& transport = entry.given.transport;
    if (entry.given.shaping.high_latency.value_or(false)) {
      if (last_asked_.system != 0) return {};
      return "a vehicle may report on a high-latency link only once it is asked to, by 'mavloom "
             "command --target SYSTEM control_high_latency 1'";
    }
    if (!link::traits_of(transport).has_one_destination) continue;
    return fmt::format(
        "nothing comes back from {}. Nobody listens there, or PX4 does, which answers only the "
        "first address and port that it heard; restart PX4, or share that link by 'mavloom route'",
        link::host_and_port(transport.address, transport.port));
  }
  return {};
}

std::string SilenceWatch::reason_for(wire::Address address, const Heard& heard) const {
  const std::string name = wire::to_text(address);
  const Duration unheard = host_.now() - heard.last_heartbeat;
  if (unheard > service::Discovery::lost_after) {
    return fmt::format("{} has not been heard for {:.0f} s, so it is off or out of reach", name,
                       to_seconds(unheard));
  }
  if (link_of(heard) == nullptr) return {};
  if (!discovery_.find(address)) return why_it_is_dropped(name, heard);
  const bool answers = heard.last_answer &&
                       host_.now() < later(*heard.last_answer + answer_lifetime, host_.patience());
  return answers ? std::string() : why_we_are_ignored(name, heard);
}

const LinkContext* SilenceWatch::link_of(const Heard& heard) const {
  return Internals::links(hub_).context(heard.link);
}

std::string SilenceWatch::why_it_is_dropped(const std::string& name, const Heard& heard) const {
  if (link_of(heard)->config.policy.readonly)
    return name + " is heard, but the link is readonly, so we cannot talk to it";
  if (!link_of(heard)->key) return name + " is heard, but the link's filters drop its heartbeat";
  if (!heard.is_signed) {
    return name + " does not sign its frames, and the link's key refuses those; leave out key=, " +
           "or give it the key with 'mavloom signing setup'";
  }
  const route::Account& taken = link_of(heard)->routing.in;
  if (taken.dropped(route::DropReason::replayed) >
      taken.dropped(route::DropReason::bad_signature)) {
    return name + " has our key, but signs with a time that is too old; compare the two clocks";
  }
  return name + " signs its frames with another key than the link's";
}

std::string SilenceWatch::why_we_are_ignored(const std::string& name, const Heard& heard) const {
  if (heard.is_signed && !link_of(heard)->key)
    return name + " signs its frames, and we have no key; add ?key=FILE to the link";
  if (heard.is_signed && !link_of(heard)->config.signing.sign)
    return name + " signs its frames, and the link is set not to sign ours";
  constexpr std::string_view one_way =
      "the link works one way only (a readonly port on a router, a broken wire or a firewall)";
  if (heard.family == autopilot::Family::other) {
    return fmt::format(
        "{} is heard but answers nothing. Either it does not offer this, as INAV and Betaflight "
        "offer little, or {}",
        name, one_way);
  }
  if (heard.family != autopilot::Family::ardupilot)
    return fmt::format("{} is heard but answers nothing, so {}", name, one_way);
  const std::uint32_t ours = host_.address().system;
  return fmt::format(
      "{} is heard but answers nothing. Either it obeys only its station's id, which is not our {} "
      "(MAV_OPTIONS or SYSID_ENFORCE: give --sysid {}its MAV_GCS_SYSID or SYSID_MYGCS), or {}",
      name, ours, ours == autopilot::station_system ? "" : "255, or else ", one_way);
}

}  // namespace mavloom::node
