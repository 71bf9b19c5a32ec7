#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "log/time/anchor_window.hpp"
#include "log/time/session_timing.hpp"
#include "log/tlog/heartbeat.hpp"
#include "mavloom/log/gatherers.hpp"

// A session is one run of a vehicle's clock. An on-board log's stamps are on that clock, so its
// epochs are the parser's. A tlog's are found here, from the anchors that `judge_anchor` believes.

namespace mavloom::log {
namespace {

constexpr double old_control_interval_s = 0.1;                // Copter 3.0 wrote CTUN at 10 Hz.
constexpr std::int64_t anchor_lap_us = counter_range * 1000;  // Anchors count milliseconds.

// What a type of record tells about the sessions.
enum class TypeUse : std::uint8_t {
  unknown,
  none,
  heartbeat,
  report,
  anchor,
  attitude,
  untimed,
  counted
};

TypeUse use_of(const RecordType& type) {
  // These are stamped as they are sent. Others may tell of an earlier moment.
  constexpr std::array<std::string_view, 4> anchors = {"GLOBAL_POSITION_INT", "RC_CHANNELS",
                                                       "SYSTEM_TIME", "ATTITUDE_QUATERNION"};
  if (type.message != nullptr) {
    if (type.name == "HEARTBEAT") return TypeUse::heartbeat;
    if (is_high_latency_report(type.name)) return TypeUse::report;
    if (type.name == "ATTITUDE") return TypeUse::attitude;
    return std::ranges::count(anchors, type.name) > 0 ? TypeUse::anchor : TypeUse::none;
  }
  if (type.field("TimeUS") != nullptr || type.field("TimeMS") != nullptr) return TypeUse::none;
  if (type.name == "CTUN") return TypeUse::counted;
  return type.name == "ATT" ? TypeUse::untimed : TypeUse::none;
}

struct Stamped {
  std::uint64_t offset = 0;
  std::int64_t log_us = no_time;
};

struct SenderRecords {
  Stamped first;
  Stamped last;
  std::vector<Stamped> heartbeats;
  Anchors anchors;
  // A satellite delays its reports by far more than a radio, so they anchor only if nothing else
  // does.
  Anchors report_anchors;
  bool is_autopilot = false;
  bool sends_attitude = false;
};

class SessionFinder final : public SessionGatherer {
 public:
  explicit SessionFinder(const Reader& reader) : reader_(reader) {}

  void see(const Entry& entry) override {
    const Record& record = entry.record;
    if (entry.kind != Entry::Kind::record) return;
    if (record.time_origin == TimeOrigin::own) stamps_->see(record);
    if (record.type->index >= uses_.size()) uses_.resize(record.type->index + 1);
    TypeUse& use = uses_[record.type->index];
    if (use == TypeUse::unknown) use = use_of(*record.type);
    if (record.source) return see_received(record, use);
    if (use == TypeUse::none || record.is_doubtful) return;
    untimed_epochs_.insert(record.epoch);
    if (use == TypeUse::counted) counted_offsets_.push_back(record.offset);
  }

  Result<std::vector<BootSession>> finish(const Summary& summary) override {
    stamps_->finish();
    std::set<std::uint32_t> systems_with_heartbeat;
    for (const auto& [source, sender] : senders_) {
      if (!sender.heartbeats.empty()) systems_with_heartbeat.insert(source.system);
    }
    for (auto& [source, sender] : senders_) {
      // A raw capture has no times at all without a session for the sender of its anchors.
      const bool is_timed = sender.sends_attitude ||
                            (reader_.format() == Format::mavlink_raw && !sender.anchors.empty());
      if (sender.is_autopilot || (is_timed && !systems_with_heartbeat.contains(source.system))) {
        split_received(source, sender, summary);
      }
    }
    if (!is_telemetry(reader_.format())) split_onboard(summary);
    if (sessions_.empty()) add_whole_log(summary);
    if (sessions_.size() <= max_sessions) return std::move(sessions_);
    return fail(ErrorCode::limit_exceeded,
                fmt::format("the log holds more than {} vehicles or boots: cut it", max_sessions));
  }

 private:
  void see_received(const Record& record, TypeUse use) {
    // In a raw capture the receiver's clock stands still, so that it is no witness to any jump.
    const Stamped stamped{record.offset, record.time_us.value_or(0)};
    if (latest_ == nullptr || latest_->first != *record.source)
      latest_ = &*senders_.try_emplace(*record.source, SenderRecords{stamped, stamped}).first;
    SenderRecords& sender = latest_->second;
    if (use == TypeUse::heartbeat || use == TypeUse::report) {
      sender.is_autopilot = SenderKind(*record.frame()).is_autopilot();
      sender.heartbeats.push_back(stamped);
    }
    if (use != TypeUse::none && record.boot_us) {
      (use == TypeUse::report ? sender.report_anchors : sender.anchors)
          .add(stamped.offset, stamped.log_us, *record.boot_us);
    }
    sender.sends_attitude = sender.sends_attitude || use == TypeUse::attitude;
    sender.last = stamped;
  }

  // The new session runs to the end of the log, until the next one of its vehicle cuts it short.
  SessionTiming& add_session(std::optional<wire::Address> source, std::uint64_t offset) {
    if (offset > 0) sessions_.back().range.length = offset - sessions_.back().range.offset;
    const auto timing = std::make_shared<SessionTiming>(SessionTiming{stamps_});
    timing->has_stamps = reader_.format() != Format::mavlink_raw;
    sessions_.push_back({.source = source,
                         .range = {offset, reader_.size() - offset},
                         .log_end_us = stamps_->last_us(),
                         .timing = timing});
    return *timing;
  }

  void add_whole_log(const Summary& summary) {
    SessionTiming& timing = add_session(std::nullopt, 0);
    timing.zero_us = summary.first_us.value_or(0);
    sessions_.back().clock = ClockKind::log;
    sessions_.back().end_s = in_seconds(summary.duration_us.value_or(0));
    count_records(timing);
  }

  void count_records(SessionTiming& timing) {
    BootSession& session = sessions_.back();
    const auto first = std::ranges::lower_bound(counted_offsets_, session.range.offset);
    for (auto at = first; at != counted_offsets_.end() && session.holds(*at); ++at) {
      session.clock = ClockKind::counted;
      session.end_s = static_cast<double>(at - first) * old_control_interval_s;
      timing.anchors.add(*at, 0, 0, session.end_s);
    }
    timing.anchors.finish();
  }

  void split_onboard(const Summary& summary) {
    const std::vector<Summary::Epoch>& epochs = summary.epochs;
    for (std::size_t i = 0; i < epochs.size() && i <= max_sessions; ++i) {
      Summary::Epoch epoch = epochs[i];
      SessionTiming& timing = add_session(std::nullopt, i == 0 ? 0 : epoch.offset);
      BootSession& session = sessions_.back();
      if (i + 1 < epochs.size()) session.range.length = epochs[i + 1].offset - session.range.offset;
      session.follows_reboot = epoch.cause == EpochCause::reboot;
      timing.is_onboard = true;
      if (untimed_epochs_.contains(epoch.number) || epoch.first_us >= min_unix_us) {
        session.clock = ClockKind::log;
        timing.zero_us = epoch.first_us;
      } else {
        session.boot_utc_us = epoch.utc_minus_boot_us;
      }
      stamps_->narrow(session.range, epoch.first_us, epoch.last_us);
      session.begin_s = in_seconds(epoch.first_us - timing.zero_us);
      session.end_s = in_seconds(epoch.last_us - timing.zero_us);
      if (session.clock == ClockKind::log && summary.duration_us == 0) count_records(timing);
    }
  }

  // Replaces bad stamps, and drops the records whose stamps are doubtful.
  void check_stamps(std::vector<Stamped>& records) const {
    std::size_t next_mark = 0;
    std::size_t kept = 0;
    for (const Stamped record : records) {
      const RecordTime time = stamps_->check(record.offset, record.log_us, next_mark);
      if (time.basis != RecordTime::Basis::doubtful) records[kept++] = {record.offset, time.log_us};
    }
    records.resize(kept);
  }

  // A new boot's first heartbeats come before any message with a time. Left in the old session,
  // they would look like a disarming in the air.
  static Stamped first_of_boot(const SenderRecords& sender, const Anchor& before,
                               const Anchor& after) {
    const double booted_s = in_seconds(after.log_us) - after.seconds;
    const std::vector<Stamped>& beats = sender.heartbeats;
    for (auto beat = std::ranges::upper_bound(beats, before.offset, {}, &Stamped::offset);
         beat != beats.end() && beat->offset < after.offset; ++beat) {
      if (in_seconds(beat->log_us) >= booted_s) return *beat;
    }
    return {after.offset, after.log_us};
  }

  void split_received(wire::Address source, SenderRecords& sender, const Summary& summary) {
    if (sessions_.size() > max_sessions) return;
    if (sender.anchors.empty()) sender.anchors = std::move(sender.report_anchors);
    check_stamps(sender.heartbeats);
    AnchorWindow anchors(std::move(sender.anchors), *stamps_);
    const std::size_t first_session = sessions_.size();
    std::vector<Stamped> firsts = {sender.first};
    SessionTiming* timing = &add_session(source, 0);
    if (anchors.is_at_end()) {
      sessions_.back().clock = ClockKind::log;
      timing->zero_us = summary.first_us.value_or(0);
    }
    Anchor latest{};  // This keeps its time as it was sent, without `wrapped_s`.
    double wrapped_s = 0;
    for (; !anchors.is_at_end() && sessions_.size() <= max_sessions; anchors.advance()) {
      const AnchorVerdict verdict = anchors.judge(timing->anchors.empty() ? nullptr : &latest);
      if (verdict == AnchorVerdict::ignored) continue;
      if (verdict == AnchorVerdict::wrap) wrapped_s += in_seconds(anchor_lap_us);
      if (verdict == AnchorVerdict::reboot) {
        wrapped_s = 0;
        firsts.push_back(first_of_boot(sender, latest, anchors.current()));
        timing->anchors.finish();
        timing = &add_session(source, firsts.back().offset);
        sessions_.back().follows_reboot = true;
      }
      latest = anchors.current();
      timing->anchors.add(latest.offset, latest.log_us, anchors.current_boot_us(), wrapped_s);
    }
    timing->anchors.finish();
    for (std::size_t i = 0; i < firsts.size(); ++i)
      describe_received(sessions_[first_session + i], firsts[i], sender, summary);
  }

  static void describe_received(BootSession& session, Stamped first, const SenderRecords& sender,
                                const Summary& summary) {
    const auto seconds_of = [&](Stamped record) {
      return session.time_of(RecordPlace{{record.offset}, std::nullopt, record.log_us}).seconds;
    };
    session.end_s = session.begin_s = seconds_of(first);
    if (session.holds(sender.last.offset)) session.end_s = seconds_of(sender.last);
    const Anchors& anchors = session.timing->anchors;
    if (!anchors.empty())
      session.end_s = std::max(session.end_s, anchors.seconds(anchors.size() - 1));
    for (const Summary::Epoch& epoch : summary.epochs) {
      if (epoch.source != session.source || !session.holds(epoch.offset) ||
          !epoch.utc_minus_boot_us)
        continue;
      // After a wrap, an epoch counts from the wrap, while the session still counts from the boot.
      const double begin_s = seconds_of({epoch.offset, epoch.first_us});
      const auto laps = (std::llround(begin_s * second_us) + max_stamp_error_us) / anchor_lap_us;
      session.boot_utc_us = *epoch.utc_minus_boot_us - laps * anchor_lap_us;
    }
  }

  const Reader& reader_;
  std::shared_ptr<StampCheck> stamps_ = std::make_shared<StampCheck>();
  std::vector<TypeUse> uses_;  // By the type's index.
  std::map<wire::Address, SenderRecords> senders_;
  std::pair<const wire::Address, SenderRecords>* latest_ = nullptr;
  std::set<std::uint32_t> untimed_epochs_;  // Their attitude or control records have no stamps.
  std::vector<std::uint64_t> counted_offsets_;
  std::vector<BootSession> sessions_;
};

}  // namespace

std::unique_ptr<SessionGatherer> session_gatherer(const Reader& reader) {
  return std::make_unique<SessionFinder>(reader);
}

Result<std::vector<BootSession>> read_sessions(const Reader& reader) {
  const auto summary = summary_gatherer(reader);
  SessionFinder finder(reader);
  const std::array<Listener*, 2> listeners = {summary.get(), &finder};
  return read_entries(reader, listeners).and_then([&] { return finder.finish(summary->finish()); });
}

}  // namespace mavloom::log
