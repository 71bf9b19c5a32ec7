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
  const Instant now = hub_.loop().now();
  monitor::Snapshot snapshot = watched.monitor.snapshot(watched.totals, now);
  snapshot.diagnosis = watched.doctor.diagnose(now);
  if (snapshot.error && snapshot.diagnosis->verdict == monitor::Verdict::healthy) {
    snapshot.diagnosis->verdict = monitor::Verdict::unknown;
    snapshot.diagnosis->cannot_tell.push_back("How the link is now: " + *snapshot.error);
  }
  snapshot.link = watched.name;
  return snapshot;
}

void Watch::resume() {
  for (auto& [link, watched] : links_) {
    if (watched.is_readable) watched.monitor.restart();
  }
}

void Watch::on_link_added(LinkId link, const LinkConfig& config) {
  monitor::DoctorOptions examination = options_.doctor;
  const link::TransportConfig& transport = config.transport;
  if (!examination.baud && transport.scheme == link::Scheme::serial &&
      transport.bauds.size() == 1) {
    examination.baud = transport.bauds.front();
  }
  Watched watched{config.name, monitor::Monitor(hub_.dialect()),
                  monitor::Doctor(hub_.dialect(), std::move(examination))};
  const std::optional<LinkStatistics> so_far = hub_.statistics(link);
  if (so_far) {
    watched.parser = so_far->parser;
    watched.totals.parse_errors = so_far->parser.errors();
  }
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
  Watched& watched = links_.at(at.link);
  const wire::ParserCounters before = std::exchange(watched.parser, totals);
  watched.totals.parse_errors = totals.errors();
  watched.doctor.observe_damage(totals.skipped_bytes - before.skipped_bytes,
                                totals.errors() - before.errors(), at.time);
}

void Watch::on_other_dialect(const Crossing& at, wire::Frame frame) {
  Watched& watched = links_.at(at.link);
  watched.monitor.observe_unreadable(frame, at.time);
  watched.doctor.observe_other_dialect(frame, at.time);
}

void Watch::on_frame(const Crossing& at, wire::Frame frame) {
  Watched& watched = links_.at(at.link);
  watched.monitor.observe(frame, at.time);
  watched.doctor.observe(frame, at.time);
}

void Watch::on_sent(const Crossing& at, wire::Frame frame) {
  Watched& watched = links_.at(at.link);
  *watched.totals.tx_bytes += frame.size();
  watched.doctor.observe_sent(frame, at.time);
}

}  // namespace mavloom::node
