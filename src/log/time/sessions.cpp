#include "mavloom/log/sessions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "log/time/session_timing.hpp"
#include "log/type_store.hpp"
#include "mavloom/log/compact_table.hpp"
#include "mavloom/log/place.hpp"

namespace mavloom::log {
namespace {

constexpr double max_stamp_error_s = static_cast<double>(max_stamp_error_us) / second_us;

// A link keeps order, so a record was sent between the anchors around it, whatever the receiver's
// clock did meanwhile.
double carried_from_anchor(const Anchors& anchors, std::size_t next, std::int64_t log_us) {
  const std::size_t anchor = next == 0 ? 0 : next - 1;
  const double anchor_s = anchors.seconds(anchor);
  const double seconds = anchor_s + in_seconds(log_us - anchors.log_us(anchor));
  if (next == 0) return std::clamp(seconds, 0.0, anchor_s);
  if (next == anchors.size()) return std::max(seconds, anchor_s);
  return std::clamp(seconds, anchor_s, anchors.seconds(next));
}

// The time that a vehicle put into a message is free of the link's jitter. It is taken if it is
// near the estimate, perhaps after a 32-bit count of microseconds has run over.
double refined(double estimate_s, double sent_us) {
  constexpr auto lap_us = static_cast<double>(counter_range);
  const double behind_us = estimate_s * second_us - sent_us;
  if (behind_us > lap_us / 2) sent_us += std::round(behind_us / lap_us) * lap_us;
  const double sent_s = sent_us / second_us;
  return std::abs(sent_s - estimate_s) < max_stamp_error_s ? sent_s : estimate_s;
}

// Without a stamp, a record takes the time of the anchor before it. A time of its own is better if
// it fits before the next anchor, as it does after an outage.
double without_stamp(const Anchors& anchors, std::size_t next, double sent_us) {
  const double before_s = anchors.seconds(next == 0 ? 0 : next - 1);
  const double after_s =
      next < anchors.size() ? anchors.seconds(next) : before_s + in_seconds(hour_us);
  const double sent_s = sent_us / second_us;
  if (sent_s > before_s && sent_s < after_s) return sent_s;
  return sent_us > 0 ? refined(before_s, sent_us) : before_s;
}

// `CompactColumn::operator[]` needs two calls for a number of 64 bits.
double ticks_at(const CompactColumn& column, std::size_t row) {
  if (column.type != StoredType::uint64) return column[row];
  return static_cast<double>(column.stored[row]);
}

// `sent_us` is 0 unless the session's vehicle put its time into the record.
[[gnu::always_inline]] inline RecordTime time_in_session(const BootSession& session,
                                                         std::uint64_t offset,
                                                         std::int64_t stamp_us, double sent_us,
                                                         std::size_t& next_mark,
                                                         std::size_t& next_anchor) {
  using enum RecordTime::Basis;
  if (!session.timing) return {session.begin_s, stamp_us, none};
  const SessionTiming& timing = *session.timing;
  RecordTime time = timing.stamps->check(offset, stamp_us, next_mark);
  if (!timing.anchors.empty())
    next_anchor = timing.anchors.offsets().count_up_to(offset, next_anchor);
  if (session.clock == ClockKind::counted || (!timing.has_stamps && !timing.anchors.empty())) {
    time.seconds = without_stamp(timing.anchors, next_anchor, sent_us);
    if (time.basis == none) time.basis = stamp;
  } else if (time.basis == none) {
    time.seconds = session.begin_s;
  } else if (!timing.anchors.empty()) {
    time.seconds = carried_from_anchor(timing.anchors, next_anchor, time.log_us);
    if (sent_us > 0) time.seconds = refined(time.seconds, sent_us);
  } else {
    time.seconds = in_seconds(time.log_us - timing.zero_us);
    // Beside a reboot, a stamp may fit the marks of the other session.
    const double inside = std::clamp(time.seconds, session.begin_s, session.end_s);
    if (timing.is_onboard && std::abs(time.seconds - inside) > max_stamp_error_s)
      time = {inside, time.log_us, doubtful};
  }
  return time;
}

}  // namespace

std::string_view name_of(ClockKind kind) {
  constexpr std::array names = {"boot", "log", "counted"};
  return names[static_cast<std::size_t>(kind)];
}

RecordTime BootSession::time_of(const Record& record) const { return time_of(place_of(record)); }

RecordTime BootSession::time_of(const RecordPlace& place) const {
  const std::int64_t sent_us = place.source == source ? place.boot_us.value_or(0) : 0;
  std::size_t next_mark = 0;
  std::size_t next_anchor = 0;
  return time_in_session(*this, place.range.offset, place.time_us.value_or(no_time),
                         static_cast<double>(sent_us), next_mark, next_anchor);
}

std::size_t SessionLookup::index_of(const Record& record) {
  const auto closeness = [&](const BootSession& session) {
    const bool is_same_system =
        session.source && record.source && session.source->system == record.source->system;
    return std::tuple(session.holds(record.offset), session.source == record.source, is_same_system,
                      session.clock == ClockKind::boot);
  };
  const auto [latest, is_new] = latest_by_sender_.try_emplace(record.source);
  if (is_new || !sessions_[latest->second].holds(record.offset)) {
    latest->second = static_cast<std::size_t>(std::ranges::max_element(sessions_, {}, closeness) -
                                              sessions_.begin());
  }
  return latest->second;
}

RowTimes::RowTimes(const BootSession& session, const CompactTable& table)
    : session_(&session),
      table_(&table),
      first_row_(table.first_row_from(session.range.offset)),
      end_row_(table.first_row_from(session.range.end())) {}

RecordTime RowTimes::at(std::size_t row) {
  double sent_us = 0;
  if (table_->sender_time && table_->source == session_->source) {
    const auto tick_us = static_cast<const Layout*>(table_->type)->microseconds_per_tick;
    sent_us = ticks_at(*table_->sender_time, row) * static_cast<double>(tick_us);
  }
  return time_in_session(*session_, table_->offsets[row], table_->time_us(row), sent_us, next_mark_,
                         next_anchor_);
}

}  // namespace mavloom::log
