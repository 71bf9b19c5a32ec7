#include "node/hub/hub_core.hpp"

#include <algorithm>

#include "mavloom/messages/setup_signing.hpp"
#include "mavloom/wire/address_text.hpp"
#include "mavloom/wire/pack.hpp"
#include "node/hub/peer_output.hpp"
#include "node/shaping/rate_arbiter.hpp"

namespace mavloom::node {
namespace {

constexpr std::size_t kept_notices = 64;
constexpr std::size_t max_waiting_deliveries = 16384;

Notice::Level level_of(route::Notice::Kind kind) {
  using Kind = route::Notice::Kind;
  return kind == Kind::failback || kind == Kind::reboot ? Notice::Level::info
                                                        : Notice::Level::warning;
}

std::string name_in(const dialect::Dialect& dialect, wire::MessageId id) {
  const auto* message = dialect.message(id);
  return message != nullptr ? std::string(message->name) : "message " + std::to_string(id);
}

bool is_repetition(route::OptionalDrop drop_reason) {
  using enum route::DropReason;
  return drop_reason == duplicate || drop_reason == stale || drop_reason == standby;
}

}  // namespace

struct HubCore::Local final : route::Output {
  Local(HubCore& owner, ComponentId number, wire::Address address, Handler handler)
      : core(owner), id(number), encoder(address), on_frame(std::move(handler)) {}

  route::OptionalDrop deliver(wire::Frame frame, const route::Link& /*origin*/,
                              Instant /*now*/) override {
    if (frame.source() == encoder.source()) return route::DropReason::source_is_there;
    if (!frame.target().includes(encoder.source())) return route::DropReason::no_route;
    if (core.deliveries_.size() >= max_waiting_deliveries) return route::DropReason::queue_full;
    core.deliveries_.push_back({id, wire::FrameBuffer(frame), core.origin_});
    return std::nullopt;
  }

  HubCore& core;
  ComponentId id;
  wire::Encoder encoder;
  Handler on_frame;
  route::Port* port = nullptr;
};

HubCore::HubCore(link::Loop& loop, HubOptions options)
    : loop_(loop),
      options_(std::move(options)),
      messages_(options_.dialect ? options_.dialect->table() : wire::builtin_messages()),
      router_(
          {.on_notice =
               [this](const route::Notice& notice) { notify(level_of(notice.kind), notice.text); },
           .wake_at = [this](Instant deadline) { router_timer_->set(deadline); },
           .name_of = [this](wire::MessageId id) { return name_in(dialect(), id); }}),
      router_timer_(loop.make_timer([this] {
        origin_ = {.time = loop_.now()};
        router_.on_deadline(origin_.time);
      })),
      recording_(loop,
                 [this](Notice::Level level, std::string text) { notify(level, std::move(text)); }),
      arbiter_(std::make_unique<RateArbiter>(*this)),
      delivery_timer_(loop.make_timer([this] { deliver_locally(); })) {}

HubCore::~HubCore() = default;

const dialect::Dialect& HubCore::dialect() const {
  return options_.dialect ? *options_.dialect : dialect::Dialect::builtin();
}

void HubCore::forward(route::Port& from, wire::Frame frame, const Crossing& at) {
  if (frame.id() == msg::SetupSigning::message_spec.id && take_signing_setup &&
      !from.link->policy.readonly && from.link->policy.in.passes(frame) &&
      take_signing_setup(frame)) {
    return route::count_frame(from.link->in, std::nullopt, frame, at.time);
  }
  origin_ = at;
  const route::OptionalDrop drop_reason = router_.route(from, frame, at.time);
  if (!is_repetition(drop_reason)) {
    if (recording_.is_on()) recording_.write(frame);
    show(&Observer::on_admitted, at, frame);
  }
  if (!deliveries_.empty()) deliver_locally();
}

HubCore::ComponentId HubCore::attach(wire::Address address, Handler on_frame) {
  const ComponentId id = ++last_component_;
  const auto local = std::make_shared<Local>(*this, id, address, std::move(on_frame));
  const std::string name = "this program's " + wire::to_text(address);
  route::Link& link = router_.add_link(name, route::LinkKind::local, {});
  link.trusted = true;
  local->port = &router_.add_port(link, *local, name, loop_.now());
  router_.add_route(*local->port, address, loop_.now());
  components_[id] = local;
  return id;
}

void HubCore::detach(ComponentId component) {
  router_.remove_link(*components_.at(component)->port->link);
  components_.erase(component);
}

bool HubCore::send(ComponentId component, const wire::MessageSpec& spec, wire::Bytes payload,
                   PeerId to) {
  Local& local = *components_.at(component);
  const wire::FrameBuffer packed = local.encoder.pack(spec, payload);
  if (packed.empty()) return false;
  origin_ = {.time = loop_.now()};
  const auto output = outputs_.find(to);
  const route::OptionalDrop drop_reason =
      output == outputs_.end()
          ? router_.route(*local.port, packed.frame(), origin_.time)
          : router_.route_to(*local.port, output->second->port(), packed.frame(), origin_.time);
  if (recording_.is_on()) recording_.write(packed.frame());
  // Local deliveries run from the loop, so that no component is called from within another's
  // `send`.
  if (!deliveries_.empty()) delivery_timer_->set(origin_.time);
  return !drop_reason;
}

// What these callbacks send to other components waits for the timer, so that two components that
// answer each other cannot block the loop.
void HubCore::deliver_locally() {
  is_delivering_ = true;
  for (std::size_t left = deliveries_.size(); left > 0; --left) {
    const Delivery delivery = deliveries_.front();
    deliveries_.pop_front();
    const auto found = components_.find(delivery.component);
    if (found == components_.end()) continue;
    // This copy keeps it alive if its callback detaches it.
    const std::shared_ptr<Local> local = found->second;
    if (local->on_frame) local->on_frame(delivery.frame.frame(), delivery.at);
  }
  is_delivering_ = false;
}

bool HubCore::is_congested() const {
  return std::any_of(outputs_.begin(), outputs_.end(),
                     [](const auto& each) { return each.second->is_behind(); });
}

bool HubCore::holds_replays() const {
  return std::ranges::any_of(replay_holds_, [](const auto& hold) {
    const auto is_behind = hold.lock();
    return is_behind && (*is_behind)();
  });
}

void HubCore::show_to_each(void (Observer::*event)(const Crossing&, wire::Frame),
                           const Crossing& at, wire::Frame frame) {
  wire::FrameBuffer blanked;
  if (frame.id() == msg::SetupSigning::message_spec.id) {
    blanked = wire::pack({frame.source(), frame.sequence()}, msg::SetupSigning{});
    frame = blanked.frame();
  }
  for (Observer* observer : observers_) (observer->*event)(at, frame);
}

void HubCore::notify(Notice::Level level, std::string text) {
  const Notice notice{level, std::move(text), loop_.wall_time()};
  if (level != Notice::Level::debug) {
    if (notices_.size() == kept_notices) notices_.pop_front();
    notices_.push_back(notice);
  }
  if (options_.on_notice) options_.on_notice(notice);
}

}  // namespace mavloom::node
