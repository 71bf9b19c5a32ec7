#include "link/virtual_loop.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <random>

#include "link/scheme_table.hpp"
#include "link/signal_handlers.hpp"
#include "link/virtual/network.hpp"

namespace mavloom::link {

struct VirtualLoop::Parts {
  explicit Parts(std::uint64_t seed) : network(seed), random(seed) {}

  VirtualNetwork network;
  std::mt19937_64 random;
  /// A name is held for as long as the pointer that it was given with lives.
  std::map<std::string, std::weak_ptr<void>> reserved_names;
  bool is_one_machine = true;
  Duration wall_offset = std::chrono::seconds(1'700'000'000);
  std::map<int, SignalHandlers> signals;
  std::atomic<bool> stopped = false;
  std::mutex posted_mutex;
  std::vector<std::function<void()>> posted;
};

VirtualLoop::VirtualLoop(std::uint64_t seed) : parts_(std::make_unique<Parts>(seed)) {}
VirtualLoop::~VirtualLoop() = default;

VirtualNetwork& network_of(VirtualLoop& loop) { return loop.parts_->network; }

bool VirtualLoop::step(Instant limit) {
  VirtualNetwork& network = parts_->network;
  {
    const std::lock_guard lock(parts_->posted_mutex);
    for (auto& task : parts_->posted) network.at(network.now, std::move(task));
    parts_->posted.clear();
  }
  const Instant next = network.timers.next_deadline();
  if (next == never || next > limit) return false;
  network.now = std::max(network.now, next);
  network.timers.fire_next();
  return true;
}

void VirtualLoop::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

bool VirtualLoop::run_until(const std::function<bool()>& is_done, Duration limit) {
  const Instant end = now() + limit;
  while (!is_done()) {
    if (step(end)) continue;
    parts_->network.now = end;
    return is_done();
  }
  return true;
}

void VirtualLoop::run() {
  while (!parts_->stopped.exchange(false) && step(never)) {
  }
}

void VirtualLoop::stop() { parts_->stopped = true; }

void VirtualLoop::post(std::function<void()> task) {
  const std::lock_guard lock(parts_->posted_mutex);
  parts_->posted.push_back(std::move(task));
}

VirtualPath& VirtualLoop::path(std::uint16_t port) { return parts_->network.path(port); }

VirtualPath& VirtualLoop::path(const std::string& device_or_host) {
  return parts_->network.path(device_or_host);
}

void VirtualLoop::raise(int number) {
  post([this, number] { parts_->signals[number].call(); });
}

std::unique_ptr<Registration> VirtualLoop::on_signal(int number, std::function<void()> handler) {
  return parts_->signals[number].add(std::move(handler));
}

std::unique_ptr<Registration> VirtualLoop::reserve(std::string_view name) {
  struct HeldName final : Registration {
    std::shared_ptr<void> life = std::make_shared<bool>();
  };
  std::weak_ptr<void>& holder = parts_->reserved_names[std::string(name)];
  if (parts_->is_one_machine && !holder.expired()) return nullptr;
  auto held = std::make_unique<HeldName>();
  holder = held->life;
  return held;
}

void VirtualLoop::separate_machines() { parts_->is_one_machine = false; }

std::uint32_t VirtualLoop::random() { return static_cast<std::uint32_t>(parts_->random()); }

void VirtualLoop::step_wall_time(Duration step) { parts_->wall_offset += step; }

Instant VirtualLoop::now() const { return parts_->network.now; }

WallTime VirtualLoop::wall_time() const {
  const Duration since_epoch = parts_->wall_offset + (now() - VirtualNetwork::start);
  return WallTime(std::chrono::floor<WallTime::duration>(since_epoch));
}

std::unique_ptr<Timer> VirtualLoop::make_timer(std::function<void()> on_deadline) {
  return parts_->network.timers.make_timer(std::move(on_deadline));
}

Result<std::unique_ptr<Transport>> VirtualLoop::open(const TransportConfig& config,
                                                     const wire::MessageTable& messages,
                                                     TransportListener& listener) {
  return row_of(config.scheme).open_virtual(*this, {config, messages, listener});
}

}  // namespace mavloom::link
