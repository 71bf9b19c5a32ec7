// The collector adds each frame to the current period, as the traffic of a vehicle or of the
// ground. When a period ends, it gets its loss from the `LossTracker` and each stream's request
// from `Requests`. Thinning and restarts are recognised some seconds late, so they also correct
// earlier periods.

#include "monitor/doctor/collector.hpp"

#include <algorithm>
#include <utility>

#include "base/silence.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_end.hpp"
#include "mavloom/monitor/radio_scale.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::monitor {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_incidents_a_period = 64;
// Stream counts and incidents together, which bounds the memory at about 100 MB.
constexpr std::size_t max_entries_kept = 2'000'000;
// Without a heartbeat to say so, these systems are taken for ground stations.
constexpr std::uint32_t first_ground_system = 250;

// A smaller fall of a sender's clock is ignored.
constexpr Duration least_clock_fall = 3s;
constexpr Duration longest_memory = 12h;
constexpr Duration shortest_memory = 10s;

// The kind of transfer that a vehicle's message belongs to, in words, or empty.
std::string_view transfer_kind(wire::MessageId id) {
  switch (id) {
    case 22:   // PARAM_VALUE
    case 322:  // PARAM_EXT_VALUE
      return "parameters";
    case 39:  // MISSION_ITEM
    case 40:  // MISSION_REQUEST
    case 51:  // MISSION_REQUEST_INT
    case 73:  // MISSION_ITEM_INT
      return "a mission";
    case 110:  // FILE_TRANSFER_PROTOCOL
    case 131:  // ENCAPSULATED_DATA
      return "a file";
    case 118:  // LOG_ENTRY
    case 120:  // LOG_DATA
    case 184:  // REMOTE_LOG_DATA_BLOCK
    case 266:  // LOGGING_DATA
    case 267:  // LOGGING_DATA_ACKED
      return "a log";
    default:
      return {};
  }
}

std::map<wire::MessageId, Requests::Request> given_requests(const dialect::Dialect& dialect,
                                                            const DoctorOptions& options) {
  std::map<wire::MessageId, Requests::Request> given;
  for (const std::vector<GroupMember>& group : group_members(dialect)) {
    for (const GroupMember& member : group) {
      const auto rate = options.group_rates.find(member.id);
      if (rate == options.group_rates.end()) continue;
      given[member.id] = {static_cast<float>(rate->second), member.expectation};
    }
  }
  for (const auto& [id, hz] : options.rates)
    given[id] = {static_cast<float>(hz), Expectation::by_name};
  return given;
}

// The mean number of heartbeats in the latest periods. One period has too few to say how many
// frames a missed heartbeat stands for.
double mean_heartbeats_of_latest(const std::deque<Period>& periods) {
  constexpr std::size_t most_periods = 15;
  const std::size_t count = std::min(periods.size(), most_periods);
  std::uint64_t heartbeats = 0;
  for (std::size_t i = periods.size() - count; i < periods.size(); ++i) {
    heartbeats += periods[i].heartbeats;
  }
  return static_cast<double>(std::max<std::uint64_t>(heartbeats, 1)) / static_cast<double>(count);
}

}  // namespace

Collector::Collector(const dialect::Dialect& dialect, const DoctorOptions& options)
    : given_(given_requests(dialect, options)),
      periods_kept_(std::clamp<Duration>(options.memory.value_or(longest_memory), shortest_memory,
                                         longest_memory) /
                        period_length +
                    1),
      requests_(dialect) {}

void Collector::advance(Instant now) {
  if (!start_) start_ = now;
  const std::int64_t index = (now - *start_) / period_length;
  if (index <= evidence_.current) return;
  if (std::exchange(is_period_open_, false)) close_period();
  make_room(now);
  evidence_.current = index;
  auto& periods = evidence_.periods;
  while (!periods.empty() &&
         (periods.front().index < index - periods_kept_ || entries_kept_ > max_entries_kept)) {
    entries_kept_ -= periods.front().streams.size() + periods.front().incidents.size();
    periods.pop_front();
  }
}

// Evicts silent senders and streams once a table is full. A requested stream stays as long as its
// sender, since its silence is a problem to report.
void Collector::make_room(Instant now) {
  if (senders_.size() < max_senders && streams_.size() < max_streams && !requests_.is_full())
    return;
  std::erase_if(senders_, [&](const auto& each) {
    const auto& [address, sender] = each;
    if (!base::is_silent(sender.heard, now)) return false;
    loss_.forget(address);
    evidence_.autopilots.erase(address);
    evidence_.stations.erase(address);
    if (evidence_.parameters.source == address) evidence_.parameters = {};
    return true;
  });
  std::erase_if(streams_, [&](const auto& each) {
    const auto& [name, stream] = each;
    return !senders_.contains(name.source) ||
           (base::is_silent(stream.heard, now) && requests_.find(name) == nullptr &&
            !given_.contains(name.id));
  });
  if (requests_.is_full()) {
    requests_.keep_for([&](wire::Address target) { return senders_.contains(target); });
  }
}

Period& Collector::period(Instant now) {
  advance(now);
  if (!std::exchange(is_period_open_, true)) evidence_.periods.push_back({evidence_.current});
  return evidence_.periods.back();
}

const Evidence& Collector::evidence(Instant now) {
  advance(now);
  evidence_.observed = std::min(now - *start_, periods_kept_ * period_length);
  if (last_heard_) evidence_.silence = now - *last_heard_;
  return evidence_;
}

void Collector::close_period() {
  Period& period = evidence_.periods.back();
  count_loss(period);
  if (period.is_heard()) count_streams(period);
  entries_kept_ += period.streams.size() + period.incidents.size();
}

void Collector::count_loss(Period& period) {
  Instant thinned_since = never;
  for (const SourceLoss& total : loss_.sources()) {
    const auto found = senders_.find(total.source);
    if (found == senders_.end()) continue;
    Sender& sender = found->second;
    if (total.received < sender.counted.received) {  // The tracker evicted it, and restarted.
      sender.counted = {};
      sender.counted_switches = 0;
      sender.counted_heartbeats = {};
    }
    const SourceLoss before = std::exchange(sender.counted, total);
    const std::uint64_t switches = loss_.numbering_switches(total.source);
    note({Incident::Kind::numbering_changed, total.source},
         switches - std::exchange(sender.counted_switches, switches));
    const ThinningDetector& thinning = *loss_.thinning(total.source);
    const auto beats = std::exchange(sender.counted_heartbeats, thinning.counts());
    // Only the autopilot's loss counts. Other components mostly address someone else, and routers
    // withhold those frames, which would look like loss.
    if (sender.is_ground || (!evidence_.autopilots.empty() && !sender.is_autopilot)) continue;
    period.received += static_cast<std::int64_t>(total.received - before.received);
    if (!period.has_restart) period.lost += static_cast<std::int64_t>(total.lost - before.lost);
    period.heartbeats += thinning.counts().heartbeats - beats.heartbeats;
    period.missed_heartbeats += thinning.counts().missed_heartbeats - beats.missed_heartbeats;
    thinned_since = std::min(thinned_since, thinning.thinned_since().value_or(never));
  }
  // MAVProxy leaves LOG_DATA out of its tlog, so there a download looks like heavy loss.
  period.awaits_log_data = is_log_requested_ && period.transfer_frames == 0 &&
                           (period.lost > 0 || thinned_since != never);
  is_log_requested_ = period.awaits_log_data;
  if (thinned_since != never) mark_thinned(thinned_since);
}

// Thinning is recognised some seconds after it began, so this corrects earlier periods too.
void Collector::mark_thinned(Instant since) {
  const std::int64_t first = (since - *start_) / period_length;
  auto& periods = evidence_.periods;
  const double heartbeats_a_period = mean_heartbeats_of_latest(periods);
  for (auto each = periods.rbegin();
       each != periods.rend() && each->index >= first && !each->is_thinned; ++each) {
    each->is_thinned = true;
    if (each->has_restart) continue;
    // The first missed heartbeat is ignored, as one is too few to estimate a share from.
    std::uint64_t missed = each->missed_heartbeats;
    if (missed > 0 && !std::exchange(has_missed_a_thinned_heartbeat_, true)) --missed;
    const auto estimate = static_cast<std::uint64_t>(
        static_cast<double>(missed * static_cast<std::uint64_t>(each->received)) /
        heartbeats_a_period);
    each->lost = static_cast<std::int64_t>(std::max(estimate, each->damaged_stretches));
  }
}

void Collector::count_streams(Period& period) {
  // A message that was asked for by name is listed even if it never comes.
  for (const auto& [address, sender] : senders_) {
    if (sender.is_ground) continue;
    std::vector<wire::MessageId> ids = requests_.named_for(address);
    if (sender.is_autopilot) {
      for (const auto& [id, request] : given_) {
        if (request.expectation == Expectation::by_name) ids.push_back(id);
      }
    }
    for (const wire::MessageId id : ids) {
      if (streams_.size() < max_streams) streams_.try_emplace({address, id});
    }
  }

  for (auto& [name, running] : streams_) {
    StreamCount count = std::exchange(running.count, {});
    count.name = name;
    const auto given = given_.find(name.id);
    const Requests::Request* request = requests_.find(name);
    if (given != given_.end() && senders_.at(name.source).is_autopilot) {
      count.requested_hz = given->second.hz;
      count.expectation = given->second.expectation;
    } else if (request != nullptr &&
               (request->expectation == Expectation::by_name || !evidence_.is_px4)) {
      count.requested_hz = request->hz;
      count.expectation = request->expectation;
    }
    if (count.frames != 0 || count.expectation != Expectation::none)
      period.streams.push_back(count);
  }
}

void Collector::note(Incident incident, std::uint64_t count) {
  auto& incidents = evidence_.periods.back().incidents;
  if (count != 0 && (incidents.size() < max_incidents_a_period || incidents.contains(incident))) {
    incidents[incident] += count;
  }
}

void Collector::observe(wire::Frame frame, bool has_arrived, Instant now) {
  Period& current = period(now);
  if (has_arrived) {
    loss_.observe(frame, now);
    if (frame.spec() != nullptr) current.arrived_bytes += frame.size();
  }
  if (schedule::is_radio_report(frame.id())) {
    if (has_arrived) observe_radio(frame, now);
    return;
  }
  // mLRS sends a heartbeat and statistics of its own, even while the vehicle is out of reach.
  constexpr std::uint8_t telemetry_radio = 68;
  if (frame.source().component == telemetry_radio) return;
  Sender* sender = sender_of(frame, now);
  if (sender == nullptr) return;
  if (frame.spec() == nullptr) note({Incident::Kind::unknown_id, {}, frame.id()});
  observe_heartbeat(frame, *sender);
  if (const auto incident = requests_.observe(frame, now, evidence_)) note(*incident);
  if (sender->is_ground) {
    observe_ground(frame);
  } else {
    if (schedule::is_high_latency_report(frame.id())) evidence_.latency.take_report(now);
    if (frame.is<msg::Heartbeat>() && evidence_.autopilots.contains(frame.source()))
      evidence_.latency.take_heartbeat(now);
    observe_clock(frame, *sender, now);
    observe_vehicle(frame, *sender, now);
  }
}

Collector::Sender* Collector::sender_of(wire::Frame frame, Instant now) {
  const wire::Address address = frame.source();
  auto found = senders_.find(address);
  if (found == senders_.end()) {
    if (frame.spec() == nullptr) return nullptr;
    if (senders_.size() >= max_senders) {
      evidence_.periods.back().was_full = true;
      return nullptr;
    }
    const bool is_ground = address.system >= first_ground_system;
    const Sender guessed{is_ground, !is_ground && address.component == 1, {}, {}, now};
    found = senders_.emplace(address, guessed).first;
  }
  Sender& sender = found->second;
  if (now - std::exchange(sender.heard, now) >= period_length) sender.resumed = now;
  sender.has_skipped = sender.has_skipped || frame.sequence() != sender.next_sequence;
  sender.next_sequence = static_cast<std::uint8_t>(frame.sequence() + 1);
  return &sender;
}

void Collector::observe_heartbeat(wire::Frame frame, Sender& sender) {
  const auto beat = frame.as<msg::Heartbeat>();
  if (!beat) return;
  // Without a gap in the sequence numbers, a new type is the same sender's.
  const bool may_be_another = std::exchange(sender.has_skipped, false);
  if (may_be_another && sender.heartbeat &&
      (sender.heartbeat->type != beat->type || sender.heartbeat->autopilot != beat->autopilot)) {
    note({Incident::Kind::identity_changed, frame.source()});
    if (sender.is_autopilot) return;
  }
  sender.heartbeat = beat;
  // Some stations claim to be an autopilot, so the type decides. A ground program that must not
  // hold off a failsafe has the generic type.
  const bool is_station =
      beat->type == msg::MavType::gcs ||
      (beat->type == msg::MavType::generic && beat->autopilot == msg::MavAutopilot::invalid &&
       frame.source().system >= first_ground_system);
  sender.is_autopilot =
      !is_station && beat->autopilot != msg::MavAutopilot::invalid &&
      beat->type != msg::MavType::onboard_controller &&
      (frame.source().component == 1 || !senders_.contains({frame.source().system, 1}));
  sender.is_ground = is_station || (sender.is_ground && !sender.is_autopilot);
  if (is_station) evidence_.stations.insert(frame.source());
  if (sender.is_autopilot) {
    evidence_.autopilots.insert(frame.source());
    evidence_.is_px4 = beat->autopilot == msg::MavAutopilot::px4;
  }
}

void Collector::observe_clock(wire::Frame frame, Sender& sender, Instant now) {
  // Only these two are used, because other messages may carry the time of an old sample.
  constexpr wire::MessageId system_time = 2;
  constexpr wire::MessageId attitude = 30;
  if (frame.id() != attitude && frame.id() != system_time) return;
  const auto sample = schedule::as_state(frame);
  if (!sample || !sample->time || !sample->is_boot_time) return;
  const std::optional<Duration> before = std::exchange(sender.clock, *sample->time);
  if (!before || *sender.clock > *before - least_clock_fall) return;

  note({Incident::Kind::clock_fell, frame.source()});
  // The sender has restarted if its clock began during a silence. Any other fall is a second
  // sender's clock.
  if (sender.resumed && now - *sender.resumed <= *sender.clock + 1s) {
    const std::int64_t resumed_in = (*sender.resumed - *start_) / period_length;
    auto& periods = evidence_.periods;
    for (auto each = periods.rbegin(); each != periods.rend() && each->index >= resumed_in;
         ++each) {
      each->has_restart = true;
      each->lost = 0;
    }
    requests_.forget(frame.source());
    sender.resumed.reset();
  }
}

void Collector::observe_radio(wire::Frame frame, Instant now) {
  const std::optional<RadioReading> before = radio_.read(now);
  if (!radio_.observe(frame, now)) return;
  RadioReading report = *radio_.read(now);
  Period& current = evidence_.periods.back();
  if (before && before->source == report.source && counts_errors(report) &&
      report.rx_errors > before->rx_errors) {
    current.radio_errors += report.rx_errors - before->rx_errors;
  }
  current.most_free_buffer = std::max(current.most_free_buffer, report.free_buffer);
  if (current.radio && current.radio->free_buffer) {
    report.free_buffer = std::min(*current.radio->free_buffer, report.free_buffer.value_or(100));
  }
  current.radio = report;
}

void Collector::observe_ground(wire::Frame frame) {
  evidence_.periods.back().ground_bytes += frame.size();
  if (frame.is<msg::LogRequestData>()) is_log_requested_ = true;
  if (frame.is<msg::LogRequestEnd>()) is_log_requested_ = false;
}

void Collector::observe_vehicle(wire::Frame frame, const Sender& sender, Instant now) {
  Period& current = evidence_.periods.back();
  current.vehicle_bytes += frame.size();
  last_heard_ = now;
  if (const std::string_view kind = transfer_kind(frame.id()); !kind.empty()) {
    ++current.transfer_frames;
    current.transfer_bytes += frame.size();
    current.transfer_kind = kind;
    return;
  }
  if (sender.is_autopilot && !frame.is<msg::Heartbeat>() && schedule::as_state(frame)) {
    ++current.telemetry_frames;
    current.telemetry_bytes += frame.size();
  }
  const StreamName name{frame.source(), frame.id()};
  if (streams_.size() >= max_streams && !streams_.contains(name)) {
    current.was_full = current.was_full || frame.spec() != nullptr;
    return;
  }
  auto& [count, heard] = streams_[name];
  heard = now;
  ++count.frames;
  count.bytes += static_cast<std::uint32_t>(frame.size());
}

void Collector::observe_damage(std::uint64_t bytes, std::uint64_t stretches, Instant now) {
  Period& current = period(now);
  current.damaged_bytes += bytes;
  current.damaged_stretches += stretches;
  damaged_stretches_ += stretches;
  loss_.set_damaged_stretches(damaged_stretches_);
}

void Collector::observe_other_dialect(wire::Frame frame, Instant now) {
  Period& current = period(now);
  // The frame cannot be read, but it still took its share of the link.
  current.arrived_bytes += frame.size();
  if (const auto found = senders_.find(frame.source()); found != senders_.end()) {
    (found->second.is_ground ? current.ground_bytes : current.vehicle_bytes) += frame.size();
  }
  loss_.observe({frame.bytes().data(), nullptr}, now);
  note({Incident::Kind::other_dialect, {}, frame.id()});
}

}  // namespace mavloom::monitor
