#include "node/hub/peer_output.hpp"

#include "mavloom/autopilot/family.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/onboard_computer_status.hpp"
#include "mavloom/wire/pack.hpp"
#include "node/shaping/rate_arbiter.hpp"
#include "node/shaping/shaper.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {
namespace {

bool has_rules(const ShapingConfig& config) {
  return !config.caps.empty() || config.renumber || config.arbitrate ||
         config.high_latency.value_or(false);
}

// This is how long a peer may refuse bytes before shaping begins. A busy network reader refuses for
// moments and then catches up, which must cost it no frame.
Duration tolerated_refusal(link::Scheme scheme) {
  constexpr Duration on_serial = std::chrono::milliseconds(20);
  constexpr Duration on_network = std::chrono::milliseconds(250);
  return link::traits_of(scheme).is_serial ? on_serial : on_network;
}

}  // namespace

PeerOutput::PeerOutput(LinkContext& link, std::string label)
    : link_(link),
      port_(link.core.router().add_port(link.routing, *this, std::move(label),
                                        link.core.loop().now())),
      transmitter_(link, port_),
      has_rules_(has_rules(link.config.shaping)) {
  link_.core.add_output(port_.serial, *this);
  if (link_.config.shaping.budget) shaper();
  if (link_.config.shaping.mode) set_bandwidth(link_.config.shaping.mode->bandwidth);
  for (PeerOutputWatcher* watcher : link_.core.output_watchers()) watcher->on_output_added(*this);
}

PeerOutput::~PeerOutput() {
  for (PeerOutputWatcher* watcher : link_.core.output_watchers()) watcher->on_output_removed(*this);
  shaper_.reset();
  link_.core.arbiter().forget(port_.serial);
  link_.core.remove_output(port_.serial);
  link_.core.router().remove_port(port_);
}

void PeerOutput::connect(link::Peer* peer) {
  transmitter_.connect(peer);
  port_.has_spoken = false;
  refusing_since_ = never;
  if (peer == nullptr) link_.core.arbiter().forget(port_.serial);
  if (shaper_) peer == nullptr ? shaper_->on_disconnected() : shaper_->wake();
}

void PeerOutput::set_bandwidth(schedule::LinkMode::Bandwidth bandwidth) {
  link_.routing.is_low_bandwidth = bandwidth == schedule::LinkMode::Bandwidth::low;
  has_high_latency_mode_ = bandwidth == schedule::LinkMode::Bandwidth::high_latency;
  has_rules_ |= has_high_latency_mode_;
}

bool PeerOutput::is_high_latency() const {
  return has_high_latency_mode_ ||
         link_.config.shaping.high_latency.value_or(latency_.is_high_latency());
}

bool PeerOutput::carries(wire::MessageId id) const {
  return (!is_high_latency() || schedule::suits_high_latency(id)) &&
         link_.config.policy.out.messages.passes(id);
}

Shaper& PeerOutput::shaper() {
  if (!shaper_) shaper_ = std::make_unique<Shaper>(*this);
  return *shaper_;
}

std::optional<ShapingStatistics> PeerOutput::shaping_statistics() const {
  if (!shaper_) return std::nullopt;
  return shaper_->statistics();
}

route::OptionalDrop PeerOutput::deliver(wire::Frame frame, const route::Link& origin, Instant now) {
  // Frames that arrive together have one time, so this is done once for them all.
  if (now != last_watch_) watch_pushback(now);
  if (has_rules_ || origin.is_low_bandwidth) return apply_rules(frame, origin, now);
  if (shaper_) return pass_on(frame, provenance_of(origin), now);
  return transmitter_.transmit(frame, provenance_of(origin), now);
}

void PeerOutput::watch_pushback(Instant now) {
  last_watch_ = now;
  if (shaper_) {
    if (shaper_->is_needless(now)) shaper_.reset();
  } else if (peer() != nullptr && peer()->refused_bytes() > 0) {
    refusing_since_ = std::min(refusing_since_, now);
    if (now - refusing_since_ >= tolerated_refusal(link_.config.transport.scheme)) shaper();
  }
}

route::OptionalDrop PeerOutput::apply_rules(wire::Frame frame, const route::Link& origin,
                                            Instant now) {
  using enum route::DropReason;
  const ShapingConfig& config = link_.config.shaping;
  const Provenance provenance = provenance_of(origin);
  if (peer() == nullptr) return link_down;
  if (origin.is_low_bandwidth && frame.is<msg::OnboardComputerStatus>()) return not_forwarded;
  if (is_high_latency() && !schedule::suits_high_latency(frame.id())) return filtered;

  RateArbiter& arbiter = link_.core.arbiter();
  wire::FrameBuffer changed;
  if (arbiter.serves(port_.serial)) {
    if (!arbiter.admits(frame, port_.serial, now)) return rate_capped;
    changed = arbiter.as_served(frame, port_.serial);
  }
  if (const auto cap = config.caps.find(frame.id());
      cap != config.caps.end() && !caps_.admits(frame, cap->second, now)) {
    return rate_capped;
  }
  if (config.arbitrate && changed.empty() && provenance != Provenance::own) {
    const PeerId client = link_.core.origin().peer;
    changed = arbiter.on_request(frame, client, port_.serial);
    if (arbiter.serves(client)) link_.core.outputs().at(client)->inspect_frames();
  }
  return pass_on(changed.empty() ? frame : changed.frame(), provenance, now);
}

route::OptionalDrop PeerOutput::pass_on(wire::Frame frame, Provenance provenance, Instant now) {
  if (shaper_ && peer() != nullptr) return shaper_->submit(frame, provenance, now);
  return emit(frame, provenance, now);
}

void PeerOutput::originate(wire::Frame frame) {
  const Instant now = link_.core.loop().now();
  route::count_frame(link_.routing.out, pass_on(frame, Provenance::own, now), frame, now);
}

route::OptionalDrop PeerOutput::emit(wire::Frame frame, Provenance provenance, Instant now) {
  if (!link_.config.shaping.renumber || provenance == Provenance::own || frame.spec() == nullptr) {
    return transmitter_.transmit(frame, provenance, now);
  }
  const wire::FrameBuffer renumbered = wire::renumbered(frame, sequences_[frame.source()]++);
  return transmitter_.transmit(renumbered.empty() ? frame : renumbered.frame(), provenance, now);
}

void PeerOutput::hear(wire::Frame frame, Instant now) {
  if (schedule::is_radio_report(frame.id())) return hear_radio(frame, now);
  transmitter_.hear(frame.version());
  if (const auto beat = frame.as<msg::Heartbeat>();
      beat && beat->type != msg::MavType::gcs && beat->autopilot != msg::MavAutopilot::invalid) {
    const bool is_ardupilot = autopilot::family_of(beat->autopilot) == autopilot::Family::ardupilot;
    (is_ardupilot ? has_heard_ardupilot_ : has_heard_other_autopilot_) = true;
  }
  if (frame.is<msg::Heartbeat>()) {
    latency_.take_heartbeat(now);
  } else if (schedule::is_high_latency_report(frame.id())) {
    hear_high_latency_report(now);
  } else if (latency_.wants_telemetry(now) && schedule::as_state(frame)) {
    latency_.take_telemetry(now);
  }
  if (link_.config.shaping.arbitrate) link_.core.arbiter().on_answer(frame, now);
}

void PeerOutput::hear_high_latency_report(Instant now) {
  if (has_high_latency_mode_ || link_.config.shaping.high_latency) return;
  latency_.take_report(now);
  if (!latency_.is_high_latency()) return;
  has_rules_ = true;
  if (std::exchange(has_told_of_high_latency_, true)) return;
  link_.core.notify(Notice::Level::info,
                    port_.label +
                        ": sends high-latency reports and no heartbeat, so it gets only commands; "
                        "high-latency=off lifts that");
}

// A radio report steers only if it is about this link's radio. PX4 passes on the reports of a radio
// of its own, and so may a router on a network. ArduPilot never does.
bool PeerOutput::follows_radio() const {
  const link::Scheme scheme = link_.config.transport.scheme;
  const bool is_own_radio =
      link::traits_of(scheme).is_serial && has_heard_ardupilot_ && !has_heard_other_autopilot_;
  return !link::traits_of(scheme).is_replay &&
         link_.config.shaping.steer.value_or(!port_.leads_to_autopilot || is_own_radio);
}

void PeerOutput::hear_radio(wire::Frame frame, Instant now) {
  if (!follows_radio()) {
    // The scheduler must forget the radio, or it would take the end of the reports for an overflow.
    if (shaper_) shaper_->scheduler().forget_radio();
    return;
  }
  const auto status = frame.as<msg::RadioStatus>();
  const auto old_status = frame.as<msg::Radio>();
  if (!status && !old_status) return;
  shaper().scheduler().on_radio_report(status ? status->txbuf : old_status->txbuf, now);
  shaper_->wake();
}

void PeerOutput::on_drained() {
  refusing_since_ = never;
  if (shaper_) shaper_->wake();
}

bool PeerOutput::is_behind() const {
  return peer() != nullptr && (peer()->refused_bytes() > 0 || (shaper_ && shaper_->is_behind()));
}

}  // namespace mavloom::node
