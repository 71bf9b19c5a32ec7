#include "mavloom/service/host.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "mavloom/service/metadata/cache.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

// This stands for "for ever", and can still be added to a time without overflow.
constexpr Duration longest_patience = std::chrono::years(10);

// Another station counts as present for this long, since some of its heartbeats may be lost.
constexpr Duration station_memory = std::chrono::seconds(10);

}  // namespace

struct Host::State {
  struct Member {
    // This is null once the service has left. The entry is erased when nothing iterates.
    Service* service;
    std::vector<wire::MessageId> wanted;
    TaskBase* task = nullptr;

    bool is_active() const {
      return service != nullptr && (task == nullptr || task->stage_ == TaskBase::Stage::running);
    }
  };
  struct Offer {
    Service* service;
    Channel channel;
    bool operator==(const Offer&) const = default;
  };
  struct ShutLane {
    wire::Address peer;
    std::string lane;
    Instant until;
  };

  Member& member_of(const Service& service) {
    return *std::find_if(members.rbegin(), members.rend(),
                         [&](const Member& member) { return member.service == &service; });
  }

  wire::Address address;
  Driver& driver;
  Duration patience = default_patience;
  std::vector<Member> members;
  std::vector<Offer> offers;  // In the order of their turns.
  std::map<wire::Address, RoundTrip> round_trips;
  std::vector<std::shared_ptr<TaskBase>> tasks;
  std::vector<ShutLane> shut_lanes;
  MetadataCache metadata_cache{};
  std::optional<Instant> address_shared_until;
  Instant other_station_until = Instant::min();
  std::set<wire::Address> high_latency_components;
  bool allows_system_zero = false;
  bool are_operations_held = false;
  int depth = 0;
  bool has_gaps = false;
  bool tasks_changed = false;
};

Host::Host(wire::Address address, Driver& driver) : state_(new State{address, driver}) {}

Host::~Host() {
  ++state_->depth;  // This suppresses calls to the driver, which may be half destroyed.
  while (!state_->tasks.empty()) {
    const auto last = std::move(state_->tasks.back());
    state_->tasks.pop_back();
  }
}

wire::Address Host::address() const { return state_->address; }
Instant Host::now() const { return state_->driver.now(); }
WallTime Host::wall_time() const { return state_->driver.wall_time(); }
Duration Host::patience() const { return state_->patience; }
void Host::set_patience(Duration patience) {
  state_->patience = std::min(patience, longest_patience);
}
RoundTrip& Host::round_trip(wire::Address peer) { return state_->round_trips[peer]; }
MetadataCache& Host::metadata_cache() { return state_->metadata_cache; }

void Host::send(Channel channel, const Packet& packet) {
  state_->driver.send(channel, packet);
  reschedule();
}

Operation Host::start(std::unique_ptr<TaskBase> task) {
  state_->member_of(*task).task = task.get();
  state_->tasks.push_back(std::move(task));
  review_tasks_soon();
  return Operation(state_->tasks.back());
}

void Host::allow_system_zero() { state_->allows_system_zero = true; }

bool Host::is_high_latency(const Peer& peer) const {
  return state_->high_latency_components.contains(peer.address) ||
         state_->driver.is_high_latency(peer.channel);
}

void Host::note_high_latency(wire::Address component, bool is_so) {
  if (is_so) {
    state_->high_latency_components.insert(component);
  } else {
    state_->high_latency_components.erase(component);
  }
}

Completion Host::check_peer(const Peer& peer, bool sends_only_commands) const {
  if (peer.address.system > 255 || (peer.address.system == 0 && !state_->allows_system_zero))
    return failed(FailureKind::bad_request, "the peer must be one system, from 1 to 255");
  if (sends_only_commands || !is_high_latency(peer)) return confirmed();
  return failed(FailureKind::unsupported,
                to_text(peer) +
                    " is on a high-latency link, which carries only commands and its "
                    "reports; use another link for this");
}

Completion Host::check_task(const TaskBase& task) const {
  return task.only_listens() ? confirmed() : check_peer(task.peer_, task.sends_only_commands());
}

// A request to system 0 reaches everyone, but only that system's own answer counts.
bool Host::is_for_task(const TaskBase& task, wire::Address sender) {
  const wire::Address peer = task.peer_.address;
  return (peer.system == 0 && task.only_listens()) || is_part_of(peer, sender);
}

// By index, since a callback may add members.
template <class Visit>
void Host::visit_active(Visit visit) {
  State& state = *state_;
  ++state.depth;
  // NOLINTNEXTLINE(modernize-loop-convert): a visit may add members.
  for (std::size_t i = 0, count = state.members.size(); i < count; ++i) {
    if (state.members[i].is_active()) visit(state.members[i]);
  }
  if (--state.depth == 0 && std::exchange(state.has_gaps, false)) {
    std::erase_if(state.members, [](const State::Member& member) { return !member.service; });
  }
}

void Host::receive(wire::Frame frame, Channel channel) {
  if (frame.spec() == nullptr || !frame.target().includes(state_->address)) return;
  const Peer from{frame.source(), channel};
  const wire::MessageId id = frame.id();
  visit_active([&](const State::Member& member) {
    if (member.task != nullptr && !is_for_task(*member.task, from.address)) return;
    if (std::find(member.wanted.begin(), member.wanted.end(), id) == member.wanted.end()) return;
    member.service->on_frame(frame, from);
  });
}

Instant Host::deadline() const {
  if (state_->tasks_changed) return now();
  Instant next = never;
  for (const State::ShutLane& shut : state_->shut_lanes) next = std::min(next, shut.until);
  for (const State::Member& member : state_->members) {
    if (member.is_active()) next = std::min(next, member.service->deadline());
  }
  return next;
}

void Host::on_deadline() {
  const Instant time = now();
  const auto is_over = [&](const State::ShutLane& shut) { return shut.until <= time; };
  if (std::erase_if(state_->shut_lanes, is_over) > 0 || state_->tasks_changed) review_tasks();
  visit_active([&](const State::Member& member) {
    // The clock is read afterwards, since a service that is due may answer with the present time.
    const Instant due = member.service->deadline();
    if (due <= time || (due != never && due <= now())) member.service->on_deadline();
  });
}

std::optional<Packet> Host::pull(Channel channel) {
  auto& offers = state_->offers;
  for (;;) {
    const auto turn = std::find_if(offers.begin(), offers.end(), [&](const State::Offer& offer) {
      return offer.channel == channel;
    });
    if (turn == offers.end()) return std::nullopt;
    const State::Offer offer = *turn;
    std::rotate(turn, turn + 1, offers.end());
    if (state_->member_of(*offer.service).is_active()) {
      if (auto packet = offer.service->pull(channel)) return packet;
    }
    std::erase(offers, offer);
  }
}

void Host::close(Channel channel) {
  std::erase_if(state_->offers,
                [&](const State::Offer& offer) { return offer.channel == channel; });
  visit_active([&](const State::Member& member) { member.service->on_closed(channel); });
}

void Host::set_address(wire::Address address) { state_->address = address; }

void Host::hold_operations(bool are_held) {
  if (std::exchange(state_->are_operations_held, are_held) && !are_held) review_tasks_soon();
}

void Host::note_shared_address(Instant until) {
  state_->address_shared_until = std::max(until, state_->address_shared_until.value_or(until));
}

void Host::note_other_station() { state_->other_station_until = now() + station_memory; }
bool Host::hears_other_station() const { return now() < state_->other_station_until; }

bool Host::was_address_shared_since(Instant time) const {
  return state_->address_shared_until && *state_->address_shared_until >= time;
}

void Host::attach(Service& service, const std::vector<wire::MessageId>& wanted) {
  state_->members.push_back({&service, wanted});
  reschedule();
}

void Host::detach(Service& service) {
  state_->member_of(service).service = nullptr;
  state_->has_gaps = true;
  std::erase_if(state_->offers,
                [&](const State::Offer& offer) { return offer.service == &service; });
}

void Host::offer(Service& service, Channel channel) {
  const State::Offer offer{&service, channel};
  auto& offers = state_->offers;
  if (std::find(offers.begin(), offers.end(), offer) == offers.end()) offers.push_back(offer);
  state_->driver.on_offer(channel);
  reschedule();
}

void Host::reschedule() {
  if (state_->depth == 0) state_->driver.on_reschedule();
}

void Host::shut_lane(const TaskBase& task, Duration duration) {
  if (duration <= Duration::zero()) return;
  state_->shut_lanes.push_back({task.peer_.address, task.lane_, now() + duration});
}

void Host::review_tasks_soon() {
  state_->tasks_changed = true;
  reschedule();
}

bool Host::is_lane_free(std::size_t index) const {
  const TaskBase& task = *state_->tasks[index];
  for (const State::ShutLane& shut : state_->shut_lanes) {
    if (shut.peer == task.peer_.address && shut.lane == task.lane_) return false;
  }
  const auto is_ahead = [&](const std::shared_ptr<TaskBase>& other) {
    return !other->is_finished() && other->peer_.address == task.peer_.address &&
           other->lane_ == task.lane_;
  };
  const auto first = state_->tasks.begin();
  return task.lane_.empty() ||
         std::none_of(first, first + static_cast<std::ptrdiff_t>(index), is_ahead);
}

void Host::review_tasks() {
  State& state = *state_;
  state.tasks_changed = false;
  ++state.depth;
  for (std::size_t i = 0; i < state.tasks.size(); ++i) {
    TaskBase& task = *state.tasks[i];
    if (task.is_finished()) continue;
    if (task.stage_ == TaskBase::Stage::running) {
      if (task.cancel_asked_ && !std::exchange(task.cancel_told_, true)) task.on_cancel();
    } else if (task.cancel_asked_) {
      task.TaskBase::on_cancel();
    } else if (Completion allowed = check_task(task); !allowed) {
      task.finish_without_value(std::move(allowed));
    } else if ((!state.are_operations_held || task.only_listens()) && is_lane_free(i)) {
      task.stage_ = TaskBase::Stage::running;
      task.started_ = now();
      task.on_start();
    }
  }
  // Finished tasks are destroyed only once the list is whole again, since a destructor may start a
  // task.
  std::vector<std::shared_ptr<TaskBase>> all = std::exchange(state.tasks, {});
  for (auto& task : all) {
    if (!task->is_finished()) state.tasks.push_back(std::move(task));
  }
  all.clear();
  --state.depth;
}

}  // namespace mavloom::service
