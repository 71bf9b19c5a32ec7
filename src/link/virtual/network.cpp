#include "link/virtual/network.hpp"

#include <cmath>
#include <utility>

namespace mavloom::link {

void ModelledPath::change(Way way, const std::function<void(Direction&)>& edit) {
  if (way != Way::outbound) edit(inbound_);
  if (way != Way::inbound) edit(outbound_);
  on_change_();
}

void ModelledPath::set_model(const PathModel& model, Way way) {
  change(way, [&](Direction& direction) { direction.model = model; });
}

void ModelledPath::cut(Way way) {
  change(way, [](Direction& direction) { direction.is_cut = true; });
}

void ModelledPath::restore(Way way) {
  change(way, [](Direction& direction) { direction.is_cut = false; });
}

void ModelledPath::unplug() {
  is_unplugged_ = true;
  on_change_();
}

void ModelledPath::plug() {
  is_unplugged_ = false;
  on_change_();
}

void VirtualNetwork::at(Instant when, std::function<void()> task) {
  const auto place = tasks_.emplace(tasks_.end());
  *place = timers.make_timer([this, place, task = std::move(task)] {
    tasks_.erase(place);
    task();
  });
  (*place)->set(when);
}

// This is SplitMix64. The standard's distributions differ between libraries, and runs must not.
bool VirtualNetwork::chance(double probability) {
  if (probability <= 0) return false;
  std::uint64_t bits = random_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return std::ldexp(static_cast<double>((bits ^ (bits >> 31U)) >> 11U), -53) < probability;
}

ModelledPath& VirtualNetwork::path(const std::string& name) {
  const auto wake_observers = [this] {
    for (const auto& [key, timer] : observers) timer->set(now);
  };
  return paths_.try_emplace(name, wake_observers).first->second;
}

ModelledPath& VirtualNetwork::path_of(const TransportConfig& connector) {
  return paths_.contains(connector.address) ? path(connector.address) : path(connector.port);
}

std::uint16_t VirtualNetwork::free_port() {
  constexpr std::uint16_t first_port = 40000;
  do {
    last_port_ = std::max(first_port, static_cast<std::uint16_t>(last_port_ + 1));
  } while (udp_ports.contains(last_port_) || tcp_ports.contains(last_port_));
  return last_port_;
}

VirtualPeer::VirtualPeer(VirtualNetwork& network, Route route)
    : network_(network), route_(std::move(route)), flush_timer_(network, [this] { flush(); }) {}

VirtualPeer::~VirtualPeer() { write(); }

bool VirtualPeer::send(wire::Bytes frame) {
  if (queued_bytes_ + frame.size() > direction().model.queue_limit) return false;
  queue_.emplace_back(frame.begin(), frame.end());
  queued_bytes_ += frame.size();
  if (refused_bytes_ == 0) {
    flush_timer_.set(network_.now);
  } else {
    refused_bytes_ = queued_bytes_;
  }
  return true;
}

std::size_t VirtualPeer::driver_bytes() const {
  const auto& rate = direction().model.bytes_per_s;
  if (!rate || busy_until_ <= network_.now) return 0;
  return static_cast<std::size_t>(std::llround(to_seconds(busy_until_ - network_.now) * *rate));
}

Instant VirtualPeer::write() {
  if (direction().is_cut && route_.stalls_when_cut) return never;
  const PathModel& model = direction().model;
  for (; !queue_.empty(); queue_.pop_front()) {
    const std::size_t size = queue_.front().size();
    busy_until_ = model.bytes_per_s ? std::max(busy_until_, network_.now) : network_.now;
    if (model.bytes_per_s) {
      const auto time_for = [&](std::size_t bytes) {
        return from_seconds(static_cast<double>(bytes) / *model.bytes_per_s);
      };
      const Instant has_room = busy_until_ - time_for(std::max(model.driver_buffer, size) - size);
      if (has_room > network_.now) return has_room;
      busy_until_ += time_for(size);
    }
    transmit(queue_.front());
    queued_bytes_ -= size;
  }
  return never;
}

void VirtualPeer::transmit(const std::vector<std::uint8_t>& frame) {
  const PathModel& model = direction().model;
  if (direction().is_cut || route_.path->is_unplugged() || network_.chance(model.loss)) return;
  last_arrival_ = std::max(last_arrival_, busy_until_ + model.latency);
  for (int copies = network_.chance(model.duplication) ? 2 : 1; copies > 0; --copies) {
    const Duration delay = network_.chance(model.reordering) ? model.reorder_delay : Duration{};
    network_.at(last_arrival_ + delay, [deliver = route_.deliver, frame] { deliver(frame); });
  }
}

void VirtualPeer::flush() {
  flush_timer_.set(write());
  const bool was_refused = std::exchange(refused_bytes_, queued_bytes_) > 0;
  if (was_refused && queue_.empty() && listener != nullptr) listener->on_drained();
}

void VirtualPeer::close(std::string_view cause) {
  if (listener != nullptr && !queue_.empty()) {
    listener->on_unsent(std::exchange(queue_, {}).size(), cause);
  }
  if (listener != nullptr) std::exchange(listener, nullptr)->on_closed();
  queue_.clear();
}

}  // namespace mavloom::link
