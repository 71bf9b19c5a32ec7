#include "service/support/virtual_link.hpp"

#include <algorithm>
#include <map>

#include "mavloom/wire/pack.hpp"

namespace mavloom::test {

using namespace std::chrono_literals;
using service::Channel;

Conditions harsh(std::uint64_t seed) {
  return {.loss = 0.3 * static_cast<double>(seed % 16) / 15,
          .duplicates = 0.1,
          .reordering = 0.1,
          .round_trip = 700ms,
          .seed = seed};
}

Conditions quarter_lost(std::uint64_t seed) {
  return {.loss = 0.25, .round_trip = 700ms, .seed = seed};
}

// One direction between two ends.
struct VirtualLink::Line {
  End* from;
  End* to;
  Channel channel_at_from;
  Channel channel_at_to;
  wire::Encoder encoder;
  Instant free_at{};
  bool offered = false;
  bool offered_to_any = false;
  std::multimap<Duration::rep, wire::FrameBuffer> in_flight;
};

struct VirtualLink::End final : service::Driver {
  End(VirtualLink& owner, wire::Address address) : link(owner), host(address, *this) {}

  Instant now() const override { return link.now_; }
  WallTime wall_time() const override {
    return WallTime(1'800'000'000s) + std::chrono::floor<std::chrono::microseconds>(link.elapsed());
  }
  void send(Channel channel, const service::Packet& packet) override {
    for (Line* line : lines) {
      if (channel == Channel::any || channel == line->channel_at_from) link.transmit(*line, packet);
    }
  }
  void on_offer(Channel channel) override {
    if (channel == Channel::any) lines.front()->offered_to_any = true;
    for (Line* line : lines) line->offered = line->offered || channel == line->channel_at_from;
  }
  void on_reschedule() override { is_stale = true; }

  Duration::rep deadline() {
    if (is_stale) known_deadline = host.deadline().time_since_epoch().count();
    is_stale = false;
    return known_deadline;
  }

  VirtualLink& link;
  std::vector<Line*> lines;
  bool is_stale = true;
  Duration::rep known_deadline = 0;
  service::Host host;
};

VirtualLink::VirtualLink(const Conditions& initial)
    : conditions(initial), random_state_(initial.seed) {
  ends_.push_back(std::make_unique<End>(*this, to_vehicle.address));
  add_station(to_ground.address);
}

VirtualLink::~VirtualLink() = default;

service::Host& VirtualLink::vehicle() { return ends_[0]->host; }
service::Host& VirtualLink::ground() { return ends_[1]->host; }

service::Host& VirtualLink::add_station(wire::Address address) {
  const Channel channel{ends_.size()};
  End* station = ends_.emplace_back(std::make_unique<End>(*this, address)).get();
  const auto join = [&](End* from, End* to, Channel at_from, Channel at_to) {
    lines_.push_back(std::make_unique<Line>(
        Line{from, to, at_from, at_to, wire::Encoder(from->host.address())}));
    from->lines.push_back(lines_.back().get());
  };
  join(ends_[0].get(), station, channel, to_vehicle.channel);
  join(station, ends_[0].get(), to_vehicle.channel, channel);
  return station->host;
}

std::size_t VirtualLink::count(wire::MessageId id) const {
  return id < counts_.size() ? counts_[id] : 0;
}

// SplitMix64, which gives the same numbers everywhere.
double VirtualLink::random() {
  std::uint64_t bits = random_state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53;
}

void VirtualLink::transmit(Line& line, const service::Packet& packet) {
  const wire::FrameBuffer buffer = line.encoder.pack(packet.spec(), packet.payload());
  const wire::MessageId id = packet.spec().id;
  if (id >= counts_.size()) counts_.resize(id + 1);
  ++counts_[id];

  // Even a link without a limit takes some time, so that endless bulk cannot stop the clock.
  const double rate = conditions.bytes_per_s > 0 ? conditions.bytes_per_s : 1e7;
  const auto airtime = static_cast<double>(buffer.frame().size()) * 1e9 / rate;
  line.free_at = std::max(line.free_at, now_) + Duration(static_cast<Duration::rep>(airtime));
  if (filter && !filter(buffer.frame())) return;
  if (random() < conditions.loss) return;

  const Duration::rep round_trip = conditions.round_trip.count();
  const auto lateness = [&] {
    return static_cast<Duration::rep>(random() * static_cast<double>(round_trip));
  };
  const Duration::rep arrival = line.free_at.time_since_epoch().count() + round_trip / 2;
  line.in_flight.emplace(arrival + (random() < conditions.reordering ? lateness() : 0), buffer);
  if (random() < conditions.duplicates) line.in_flight.emplace(arrival + lateness(), buffer);
}

// Does the one thing that is next. Plain numbers keep this quick in a build without optimisation.
bool VirtualLink::step(Instant limit) {
  Duration::rep next = limit.time_since_epoch().count() + 1;
  End* due = nullptr;
  Line* arriving = nullptr;
  Line* idle = nullptr;
  for (const auto& end : ends_) {
    if (end->deadline() >= next) continue;
    next = end->deadline();
    due = end.get();
  }
  for (const auto& owned : lines_) {
    Line* line = owned.get();
    if (!line->in_flight.empty() && line->in_flight.begin()->first < next) {
      next = line->in_flight.begin()->first;
      arriving = line;
      idle = nullptr;
    }
    if ((line->offered || line->offered_to_any) &&
        line->free_at.time_since_epoch().count() < next) {
      next = line->free_at.time_since_epoch().count();
      idle = line;
    }
  }
  if (idle == nullptr && arriving == nullptr && due == nullptr) return false;
  now_ = std::max(now_, Instant(Duration(next)));

  if (idle != nullptr) {
    bool& offered = idle->offered ? idle->offered : idle->offered_to_any;
    const Channel channel = idle->offered ? idle->channel_at_from : Channel::any;
    const auto packet = idle->from->host.pull(channel);
    offered = packet.has_value();
    if (packet) idle->from->send(channel, *packet);
    idle->from->is_stale = true;
  } else if (arriving != nullptr) {
    const auto node = arriving->in_flight.extract(arriving->in_flight.begin());
    arriving->to->host.receive(node.mapped().frame(), arriving->channel_at_to);
    arriving->to->is_stale = true;
  } else {
    due->host.on_deadline();
    due->is_stale = true;
  }
  return true;
}

void VirtualLink::run_for(Duration duration) {
  const Instant end = now_ + duration;
  while (step(end)) {
  }
  now_ = end;
}

bool VirtualLink::run_until(const std::function<bool()>& is_done, Duration limit) {
  const Instant end = now_ + limit;
  while (!is_done()) {
    if (!step(end)) return false;
  }
  return true;
}

}  // namespace mavloom::test
