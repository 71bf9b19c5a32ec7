#include "mavloom/node/watch.hpp"

#include <map>
#include <string>
#include <utility>

#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/monitor/monitor.hpp"

namespace mavloom::node {

class Watch::Parts : private Observer {
 public:
  Parts(Hub& hub, WatchOptions options);

  std::optional<monitor::Snapshot> snapshot(LinkId link);
  std::vector<LinkSnapshot> snapshots();
  void resume();
  bool is_observing() const { return is_observing_; }

 private:
  struct Watched {
    std::string name;
    monitor::Monitor monitor;
    monitor::Doctor doctor;
    monitor::LinkTotals totals{.tx_bytes = 0};
    wire::ParserCounters parser;
    bool is_readable = true;
    /// The latest diagnosis of a link that has very many streams, and until when it is used.
    monitor::Diagnosis costly_diagnosis;
    Instant next_diagnosis = Instant::min();
  };

  void start();
  void stop();
  void keep_observing();
  monitor::Snapshot take(Watched& watched);
  static monitor::Diagnosis diagnose(Watched& watched, Instant now);

  void on_link_added(LinkId link, const LinkConfig& config) override;
  void on_link_removed(LinkId link) override;
  void on_state(LinkId link, link::State state, std::string_view detail) override;
  void on_bytes(const Crossing& at, std::size_t count) override;
  void on_damage(const Crossing& at, const wire::ParserCounters& totals) override;
  void on_other_dialect(const Crossing& at, wire::Frame frame) override;
  void on_frame(const Crossing& at, wire::Frame frame) override;
  void on_sent(const Crossing& at, wire::Frame frame) override;

  Hub& hub_;
  WatchOptions options_;
  std::map<LinkId, Watched> links_;
  bool is_observing_ = false;
  Subscription observation_;
  Subscription expiry_;
};

Watch::Parts::Parts(Hub& hub, WatchOptions options) : hub_(hub), options_(std::move(options)) {
  if (options_.always) start();
}

void Watch::Parts::start() {
  is_observing_ = true;
  observation_ = hub_.observe(*this);
}

void Watch::Parts::stop() {
  is_observing_ = false;
  observation_ = {};
  links_.clear();
}

void Watch::Parts::keep_observing() {
  if (options_.always) return;
  if (!is_observing_) start();
  expiry_ = hub_.loop().after(linger, [this] { stop(); });
}

std::optional<monitor::Snapshot> Watch::Parts::snapshot(LinkId link) {
  keep_observing();
  const auto found = links_.find(link);
  if (found == links_.end()) return std::nullopt;
  return take(found->second);
}

std::vector<LinkSnapshot> Watch::Parts::snapshots() {
  keep_observing();
  std::vector<LinkSnapshot> all;
  all.reserve(links_.size());
  for (auto& [link, watched] : links_) all.push_back({link, take(watched)});
  return all;
}

monitor::Snapshot Watch::Parts::take(Watched& watched) {
  const Instant now = hub_.loop().now();
  monitor::Snapshot snapshot = watched.monitor.snapshot(watched.totals, now);
  snapshot.diagnosis = diagnose(watched, now);
  if (snapshot.error && snapshot.diagnosis->verdict == monitor::LinkHealth::healthy) {
    snapshot.diagnosis->verdict = monitor::LinkHealth::unknown;
    snapshot.diagnosis->cannot_tell.push_back("How the link is now: " + *snapshot.error);
  }
  snapshot.link = watched.name;
  return snapshot;
}

// Routing waits while the doctor works, which for a fleet takes milliseconds. Its evidence of
// streams grows only every two seconds, so asking more often would tell little more.
monitor::Diagnosis Watch::Parts::diagnose(Watched& watched, Instant now) {
  constexpr std::size_t most_streams_of_a_cheap_diagnosis = 200;
  constexpr Duration costly_diagnosis_period = std::chrono::seconds(2);
  if (now < watched.next_diagnosis) return watched.costly_diagnosis;
  monitor::Diagnosis diagnosis = watched.doctor.diagnose(now);
  if (diagnosis.streams.size() > most_streams_of_a_cheap_diagnosis) {
    watched.costly_diagnosis = diagnosis;
    watched.next_diagnosis = now + costly_diagnosis_period;
  }
  return diagnosis;
}

void Watch::Parts::resume() {
  for (auto& [link, watched] : links_) {
    if (watched.is_readable) watched.monitor.restart();
  }
}

void Watch::Parts::on_link_added(LinkId link, const LinkConfig& config) {
  monitor::DoctorOptions examination = options_.doctor;
  const link::TransportConfig& transport = config.transport;
  if (!examination.baud && link::traits_of(transport).is_serial && transport.bauds.size() == 1) {
    examination.baud = transport.bauds.front();
  }
  Watched watched{config.name, monitor::Monitor(hub_.dialect(), options_.max_rows),
                  monitor::Doctor(hub_.dialect(), std::move(examination))};
  const std::optional<LinkStatistics> so_far = hub_.statistics(link);
  if (so_far) {
    watched.parser = so_far->parser;
    watched.totals.parse_errors = so_far->parser.errors();
    if (so_far->in.frames > 0) watched.doctor.observe_earlier_traffic(so_far->in.latest);
  }
  links_.insert_or_assign(link, std::move(watched));
  if (so_far) on_state(link, so_far->state, so_far->state_detail);
}

void Watch::Parts::on_link_removed(LinkId link) { links_.erase(link); }

void Watch::Parts::on_state(LinkId link, link::State state, std::string_view detail) {
  Watched& watched = links_.at(link);
  if (state == link::State::down || state == link::State::connecting) {
    watched.is_readable = false;
    watched.monitor.fail(std::string(detail.empty() ? to_string(state) : detail));
  } else if (state == link::State::up && !std::exchange(watched.is_readable, true)) {
    watched.monitor.restart();
    watched.monitor.sample(watched.totals, hub_.loop().now());
  }
}

void Watch::Parts::on_bytes(const Crossing& at, std::size_t count) {
  links_.at(at.link).totals.rx_bytes += count;
}

void Watch::Parts::on_damage(const Crossing& at, const wire::ParserCounters& totals) {
  Watched& watched = links_.at(at.link);
  const wire::ParserCounters before = std::exchange(watched.parser, totals);
  watched.totals.parse_errors = totals.errors();
  watched.doctor.observe_damage(totals.skipped_bytes - before.skipped_bytes,
                                totals.errors() - before.errors(), at.time);
}

void Watch::Parts::on_other_dialect(const Crossing& at, wire::Frame frame) {
  Watched& watched = links_.at(at.link);
  watched.monitor.observe_unreadable(frame, at.time);
  watched.doctor.observe_other_dialect(frame, at.time);
}

void Watch::Parts::on_frame(const Crossing& at, wire::Frame frame) {
  Watched& watched = links_.at(at.link);
  watched.monitor.observe(frame, at.time);
  watched.doctor.observe(frame, at.time);
}

void Watch::Parts::on_sent(const Crossing& at, wire::Frame frame) {
  Watched& watched = links_.at(at.link);
  *watched.totals.tx_bytes += frame.size();
  watched.doctor.observe_sent(frame, at.time);
}

Watch::Watch(Hub& hub, WatchOptions options)
    : parts_(std::make_unique<Parts>(hub, std::move(options))) {}
Watch::~Watch() = default;

std::optional<monitor::Snapshot> Watch::snapshot(LinkId link) { return parts_->snapshot(link); }
std::vector<LinkSnapshot> Watch::snapshots() { return parts_->snapshots(); }
void Watch::resume() { parts_->resume(); }
bool Watch::is_observing() const { return parts_->is_observing(); }

}  // namespace mavloom::node
