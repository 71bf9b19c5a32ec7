#include "mavloom/node/hub.hpp"

#include "mavloom/node/replay_hold.hpp"
#include "node/hub/link_set.hpp"
#include "node/internals.hpp"

namespace mavloom::node {

struct Hub::Parts {
  Parts(EventLoop& event_loop, HubOptions options)
      : loop(event_loop),
        dialect(options.dialect),
        core(Internals::driver(loop), std::move(options)),
        links(core),
        removal_timer(core.loop().make_timer([this] {
          for (const LinkId link : std::exchange(removals, {})) links.remove(link);
        })) {}

  EventLoop& loop;
  std::optional<dialect::Dialect> dialect;
  HubCore core;
  LinkSet links;
  /// These links are removed by the timer, since a link cannot be closed while it delivers a frame.
  std::vector<LinkId> removals;
  std::unique_ptr<link::Timer> removal_timer;
};

HubCore& Internals::core(Hub& hub) { return hub.parts_->core; }
LinkSet& Internals::links(Hub& hub) { return hub.parts_->links; }

Hub::Hub(EventLoop& loop, HubOptions options)
    : parts_(std::make_shared<Parts>(loop, std::move(options))) {}
Hub::~Hub() = default;

EventLoop& Hub::loop() const { return parts_->loop; }
const dialect::Dialect& Hub::dialect() const { return parts_->core.dialect(); }
bool Hub::is_congested() const { return parts_->core.is_congested(); }

Result<LinkId> Hub::add_link(std::string_view spelling) {
  return parse_link(spelling, parts_->dialect ? &*parts_->dialect : nullptr)
      .and_then([this](const LinkConfig& config) { return add_link(config); });
}

Result<LinkId> Hub::add_link(const LinkConfig& config) { return parts_->links.add(config); }

void Hub::remove_link(LinkId link) {
  if (!parts_->core.is_delivering()) return parts_->links.remove(link);
  parts_->removals.push_back(link);
  parts_->removal_timer->set(parts_->loop.now());
}

Result<> Hub::configure(const HubConfig& config) {
  if (parts_->core.is_delivering()) {
    return fail(ErrorCode::busy,
                "a hub cannot be configured from a component's callback: post it to the loop");
  }
  FlightRecording& recording = parts_->core.recording();
  const bool recording_changes = config.recording != recording.config();
  Result<std::unique_ptr<log::Recorder>> recorder;
  if (recording_changes && config.recording) recorder = recording.prepare(*config.recording);
  if (!recorder) return fail(recorder.error());
  if (Result<> replaced = parts_->links.replace_with(config.links); !replaced) return replaced;

  if (recording_changes) recording.use(std::move(*recorder), config.recording);
  recording.follow(config.recorded_system);
  parts_->core.router().set_policy(config.routing);
  return {};
}

Component Hub::attach(wire::Address address,
                      std::function<void(wire::Frame, const Crossing&)> on_frame) {
  const HubCore::ComponentId id = parts_->core.attach(address, std::move(on_frame));
  const std::weak_ptr hub = parts_;
  Component component;
  component.address_ = address;
  component.send_ = [hub, id](const wire::MessageSpec& spec, wire::Bytes payload, PeerId to) {
    const auto parts = hub.lock();
    return parts && parts->core.send(id, spec, payload, to);
  };
  component.attachment_ = Subscription([hub, id] {
    if (const auto parts = hub.lock()) parts->core.detach(id);
  });
  return component;
}

Subscription Hub::observe(Observer& observer) {
  parts_->core.observers().push_back(&observer);
  for (const auto& [id, entry] : parts_->links.entries()) {
    observer.on_link_added(id, entry.link->context().config);
    observer.on_state(id, entry.link->state(), entry.link->state_detail());
  }
  return Subscription([hub = std::weak_ptr(parts_), &observer] {
    if (const auto parts = hub.lock()) std::erase(parts->core.observers(), &observer);
  });
}

Subscription hold_replays_while(Hub& hub, std::function<bool()> is_behind) {
  auto hold = std::make_shared<std::function<bool()>>(std::move(is_behind));
  auto& holds = Internals::core(hub).replay_holds();
  std::erase_if(holds, [](const auto& each) { return each.expired(); });
  holds.push_back(hold);
  return Subscription([hold = std::move(hold)]() mutable { hold.reset(); });
}

HubStatistics Hub::statistics() const {
  const auto& notices = parts_->core.notices();
  HubStatistics result{.time = parts_->loop.now(),
                       .recording = parts_->core.recording().status(),
                       .notices = {notices.begin(), notices.end()}};
  for (const auto& [id, entry] : parts_->links.entries()) {
    result.links.push_back(entry.link->statistics());
  }
  return result;
}

std::optional<LinkStatistics> Hub::statistics(LinkId link) const {
  const auto found = parts_->links.entries().find(link);
  if (found == parts_->links.entries().end()) return std::nullopt;
  return found->second.link->statistics();
}

}  // namespace mavloom::node
