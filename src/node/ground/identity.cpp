#include "node/ground/identity.hpp"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "mavloom/autopilot/sender.hpp"
#include "mavloom/autopilot/station.hpp"
#include "mavloom/messages/timesync.hpp"
#include "node/internals.hpp"
#include "service/messaging.hpp"

namespace mavloom::node {
namespace {

constexpr Duration heartbeat_period = std::chrono::seconds(1);
// PX4 holds back its texts 2.5 s after the last heartbeat, so several must fit in that time.
constexpr Duration posing_heartbeat_period = std::chrono::milliseconds(250);
constexpr Duration objection_interval = std::chrono::milliseconds(500);
constexpr Duration conflict_is_over_after = std::chrono::seconds(5);

// ArduPilot keeps routes for 20 components and PX4 for 16, and neither ever forgets one. So
// programs that come and go share a few ids, and choose among more only after a clash.
constexpr unsigned first_id_choices = 4;
constexpr unsigned later_id_choices = 8;

std::uint32_t system_for(const GroundOptions& options) {
  if (options.address.system != 0) return options.address.system;
  return options.is_station ? autopilot::station_system : autopilot::ground_tool_system;
}

// Trailing zeros are ignored, since MAVLink 2 leaves them out of a payload.
std::size_t message_fingerprint(wire::MessageId id, wire::Bytes payload) {
  const std::string_view bytes(reinterpret_cast<const char*>(payload.data()), payload.size());
  return std::hash<std::string_view>{}(bytes.substr(0, bytes.find_last_not_of('\0') + 1)) + id;
}

}  // namespace

Identity::Identity(Hub& hub, const GroundOptions& options)
    : hub_(hub),
      loop_(Internals::driver(hub.loop())),
      options_(options),
      free_ids_(loop_),
      mark_{.address = {system_for(options), options.address.component == 0
                                                 ? free_ids_.take_one_of(first_id_choices)
                                                 : free_ids_.take(options.address.component)},
            .nonce = loop_.random() & IdMark::nonce_mask,
            .is_in_use = options.address.component != 0},
      services_(hub, mark_.address),
      timer_(loop_.make_timer([this] { on_timer(); })) {
  services_.on_frame = [this](wire::Frame frame, const Crossing&) { hear_echo(frame); };
  services_.on_send = [this](const service::Packet& packet) { note_request(packet); };
  if (options.sends_heartbeat) next_heartbeat_ = loop_.now();
  observing_ = hub.observe(*this);
  set_timer();
}

wire::Address Identity::heartbeat_address() const {
  const bool would_count = autopilot::counts_as_station(
      autopilot::Family::other, mark_.address.system, autopilot::ground_heartbeat(false));
  if (options_.is_station || !would_count) return mark_.address;
  return {autopilot::ground_tool_system, mark_.address.component};
}

void Identity::claim_with(const service::Peer& vehicle) {
  if (std::exchange(vehicle_, vehicle) != vehicle) begin_claim();
}

void Identity::set_posing(bool is_posing) {
  is_posing_ = is_posing;
  next_heartbeat_ = is_posing || options_.sends_heartbeat ? loop_.now() : never;
  set_timer();
}

void Identity::begin_claim() {
  probes_.claim(loop_.now());
  host().hold_operations(true);
  set_timer();
}

void Identity::on_state(LinkId /*link*/, link::State state, std::string_view /*detail*/) {
  if (state != link::State::up || !options_.sends_heartbeat) return;
  next_heartbeat_ = loop_.now();
  set_timer();
}

void Identity::on_frame(const Crossing& /*at*/, wire::Frame frame) {
  const wire::Address source = frame.source();
  const auto heartbeat = frame.as<msg::Heartbeat>();
  if (heartbeat && source != heartbeat_address() &&
      autopilot::role_of(source.system, *heartbeat) == autopilot::Role::ground) {
    host().note_other_station();
  }
  if (source.system != mark_.address.system || frame.spec() == nullptr) return;
  const std::optional<IdMark> mark = id_mark_in(frame);
  if (mark && mark->nonce == mark_.nonce) return;
  const bool is_own_message =
      source == mark_.address &&
      std::ranges::count(sent_, message_fingerprint(frame.id(), frame.payload())) > 0;
  if (!is_own_message) hear_other({.address = source, .is_in_use = !mark || mark->is_in_use});
}

void Identity::hear_echo(wire::Frame frame) {
  const auto timesync = frame.as<msg::Timesync>();
  const std::optional<IdMark> mark = timesync ? id_mark_in(frame) : std::nullopt;
  if (!mark || mark->address.system != mark_.address.system) return;
  if (mark->nonce != mark_.nonce) return hear_other(*mark);
  if (timesync->tc1 == 0 || mark->address != mark_.address) return;
  probes_.echoed(mark->probe, loop_.now());
  set_timer();
}

void Identity::hear_other(const IdMark& other) {
  free_ids_.note_heard(other.address.component);
  if (other.address != mark_.address) return;
  const Instant now = loop_.now();
  const bool may_move = options_.address.component == 0;
  if (mark_.is_in_use && other.is_in_use) {
    host().note_shared_address(may_move ? now : now + conflict_is_over_after);
  }
  if (may_move && (other.is_in_use || !mark_.is_in_use)) {
    must_move_ = true;
    host().hold_operations(true);
  } else if (vehicle_ && now >= next_objection_) {
    next_objection_ = now + objection_interval;
    probes_.announce(now);
  }
  set_timer();
}

void Identity::note_request(const service::Packet& packet) {
  sent_[sent_count_++ % sent_.size()] = message_fingerprint(packet.spec().id, packet.payload());
  // A probe goes before the first request. The vehicle answers in order, so a program with our
  // address gets this echo before it gets our first answer.
  if (!std::exchange(mark_.is_in_use, true) && vehicle_) send_probe();
}

void Identity::on_timer() {
  if (std::exchange(must_move_, false)) move_to_free_id();
  const Instant now = loop_.now();
  if (now >= next_heartbeat_) send_heartbeat();
  if (now >= probes_.next()) send_probe();
  if (now >= probes_.claim_end()) probes_.end_claim();
  host().hold_operations(is_claiming());
  set_timer();
}

void Identity::set_timer() {
  timer_->set(must_move_ ? loop_.now()
                         : std::min({next_heartbeat_, probes_.next(), probes_.claim_end()}));
}

void Identity::move_to_free_id() {
  mark_.address.component = free_ids_.take_one_of(later_id_choices);
  mark_.is_in_use = false;
  services_.move_to(mark_.address);
  heartbeat_sender_.reset();
  if (options_.sends_heartbeat) next_heartbeat_ = loop_.now();
  if (vehicle_) begin_claim();
}

void Identity::send_heartbeat() {
  const Instant now = loop_.now();
  const Duration period = is_posing_ ? posing_heartbeat_period : heartbeat_period;
  const bool is_on_time = now - next_heartbeat_ < period;
  next_heartbeat_ = (is_on_time ? next_heartbeat_ : now) + period;
  msg::Heartbeat heartbeat = autopilot::ground_heartbeat(options_.is_station || is_posing_);
  heartbeat.custom_mode = mark_.to_custom_mode();
  if (heartbeat_address() != mark_.address && !heartbeat_sender_) {
    heartbeat_sender_ = hub_.attach(heartbeat_address(), nullptr);
  }
  (heartbeat_sender_ ? *heartbeat_sender_ : services_.component()).send(heartbeat);
}

void Identity::send_probe() {
  mark_.probe = probes_.sent(loop_.now());
  services_.component().send(service::addressed(msg::Timesync{0, mark_.to_timestamp()}, *vehicle_),
                             peer_of(vehicle_->channel));
}

}  // namespace mavloom::node
