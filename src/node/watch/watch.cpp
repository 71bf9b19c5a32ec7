#include "node/watch/watch.hpp"

#include <utility>

namespace mavloom::node {

Watch::Watch(Hub& hub, WatchOptions options) : hub_(hub), options_(std::move(options)) {
  if (options_.always) start();
}

void Watch::start() {
  is_observing_ = true;
  observation_ = hub_.observe(*this);
}

void Watch::stop() {
  is_observing_ = false;
  observation_ = {};
  links_.clear();
}

void Watch::keep_observing() {
  if (options_.always) return;
  if (!is_observing_) start();
  expiry_ = hub_.loop().after(linger, [this] { stop(); });
}

std::optional<monitor::Snapshot> Watch::snapshot(LinkId link) {
  keep_observing();
  const auto found = links_.find(link);
  if (found == links_.end()) return std::nullopt;
  return take(found->second);
}

std::vector<LinkSnapshot> Watch::snapshots() {
  keep_observing();
  std::vector<LinkSnapshot> all;
  all.reserve(links_.size());
  for (auto& [link, watched] : links_) all.push_back({link, take(watched)});
  return all;
}

monitor::Snapshot Watch::take(Watched& watched) {
  monitor::Snapshot snapshot = watched.monitor.snapshot(watched.totals, hub_.loop().now());
  snapshot.link = watched.name;
  return snapshot;
}

void Watch::resume() {
  for (auto& [link, watched] : links_) {
    if (watched.is_readable) watched.monitor.restart();
  }
}

void Watch::on_link_added(LinkId link, const LinkConfig& config) {
  Watched watched{config.name, monitor::Monitor(hub_.dialect()), {.tx_bytes = 0}};
  const std::optional<LinkStatistics> so_far = hub_.statistics(link);
  if (so_far) watched.totals.parse_errors = so_far->parser.errors();
  links_.insert_or_assign(link, std::move(watched));
  if (so_far) on_state(link, so_far->state, so_far->state_detail);
}

void Watch::on_link_removed(LinkId link) { links_.erase(link); }

void Watch::on_state(LinkId link, link::State state, std::string_view detail) {
  Watched& watched = links_.at(link);
  if (state == link::State::down || state == link::State::connecting) {
    watched.is_readable = false;
    watched.monitor.fail(std::string(detail.empty() ? to_string(state) : detail));
  } else if (state == link::State::up && !std::exchange(watched.is_readable, true)) {
    watched.monitor.restart();
    watched.monitor.sample(watched.totals, hub_.loop().now());
  }
}

void Watch::on_bytes(const Crossing& at, std::size_t count) {
  links_.at(at.link).totals.rx_bytes += count;
}

void Watch::on_damage(const Crossing& at, const wire::ParserCounters& totals) {
  links_.at(at.link).totals.parse_errors = totals.errors();
}

void Watch::on_frame(const Crossing& at, wire::Frame frame) {
  links_.at(at.link).monitor.observe(frame, at.time);
}

void Watch::on_sent(const Crossing& at, wire::Frame frame) {
  *links_.at(at.link).totals.tx_bytes += frame.size();
}

}  // namespace mavloom::node
