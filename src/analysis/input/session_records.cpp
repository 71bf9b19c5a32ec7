#include "analysis/input/session_records.hpp"

#include <algorithm>
#include <array>

namespace mavloom::analysis {
namespace {

// Rows this far outside the span of the others are left out.
constexpr double max_time_outside_span_s = 1;

// A sample with a corrupted stamp may be corrupted throughout, and another soon follows. But an
// event is written only once, and a tlog's frame has passed its checksum.
bool is_usable_without_stamp(const log::CompactTable& table) {
  constexpr std::array<std::string_view, 5> events = {"EV", "ARM", "ERR", "MODE", "CMD"};
  return table.source || std::ranges::count(events, table.type->name) > 0;
}

inline bool is_usable(const log::CompactTable& table, const log::RecordTime& time) {
  if (time.basis == log::RecordTime::Basis::neighbours) [[unlikely]]
    return is_usable_without_stamp(table);
  return time.basis != log::RecordTime::Basis::doubtful;
}

bool follows_closely(const log::CompactTable& table, std::size_t row, std::size_t earlier,
                     double interval_s) {
  const double since_us =
      static_cast<double>(table.time_us(row)) - static_cast<double>(table.time_us(earlier));
  return since_us > 0 && since_us < interval_s * 1e6;
}

// One time far ahead would otherwise hide all the rows after it.
void keep_time_order(std::vector<TimedRow>& rows) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double last = kept == 0 ? -forever : rows[kept - 1].time;
    const bool is_ahead =
        i + 1 < rows.size() && rows[i].time > rows[i + 1].time && rows[i + 1].time >= last;
    if (rows[i].time >= last && !is_ahead) rows[kept++] = rows[i];
  }
  rows.resize(kept);
}

}  // namespace

double TimedRow::operator[](std::string_view field) const {
  const log::CompactColumn* column = table->column(field);
  return column == nullptr ? unknown_value : (*column)[index];
}

double RowField::of(const TimedRow& row) {
  const auto [found, is_new] = columns_.try_emplace(row.table);
  if (is_new) found->second = row.table->column(name_);
  return found->second == nullptr ? unknown_value : (*found->second)[row.index];
}

std::vector<SessionRecords> SessionRecords::find_all(const LogContent& content) {
  std::vector<SessionRecords> all;
  for (const log::BootSession& session : content.sessions) {
    const SessionRecords records(content, session);
    if (records.span_.length() >= 0) all.push_back(records);
  }
  return all;
}

SessionRecords::SessionRecords(const LogContent& content, const log::BootSession& session)
    : content_(&content), session_(&session) {
  std::int64_t last_us = log::no_time;
  for (const auto& [name, table] : content.tables) {
    if (table.source != session.source) continue;
    log::RowTimes times(session, table);
    std::size_t begin = times.first_row();
    std::size_t end = times.end_row();
    while (begin < end && !is_usable(table, times.at(begin))) ++begin;
    while (begin < end && !is_usable(table, times.at(end - 1))) --end;
    if (begin == end) continue;
    last_us = std::max(last_us, times.at(end - 1).log_us);
    // The second row counts too, as the first may come before the log's first stamp.
    for (const std::size_t row : {begin, std::min(begin + 1, end - 1), end - 1}) {
      const log::RecordTime time = times.at(row);
      if (!is_usable(table, time) || time.basis == log::RecordTime::Basis::none) continue;
      // The span says when the vehicle was heard, so it leaves out the time inside a message.
      const double heard = time_of(table.offsets[row], table.time_us(row));
      span_ = {std::min(span_.begin, heard), std::max(span_.end, heard)};
    }
  }
  if (!session.source || last_us == log::no_time) return;
  const std::int64_t after_us = session.log_end_us.value_or(last_us) - last_us;
  recorded_after_ = std::max(static_cast<double>(after_us) / 1e6, 0.0);
}

std::vector<const log::CompactTable*> SessionRecords::tables(std::string_view message) const {
  std::vector<const log::CompactTable*> found;
  for (auto [each, end] = content_->tables.equal_range(message); each != end; ++each) {
    const log::RowTimes times(*session_, each->second);
    if (each->second.source == source() && times.first_row() < times.end_row())
      found.push_back(&each->second);
  }
  std::ranges::stable_sort(found, {}, &log::CompactTable::instance);
  return found;
}

double SessionRecords::time_of(std::uint64_t offset, std::optional<std::int64_t> log_us) const {
  return session_->time_of(log::RecordPlace{{offset}, source(), log_us}).seconds;
}

std::vector<TimedRow> SessionRecords::rows(const log::CompactTable& table,
                                           double interval_s) const {
  const Span allowed{span_.begin - max_time_outside_span_s, span_.end + max_time_outside_span_s};
  log::RowTimes times(*session_, table);
  std::vector<TimedRow> rows;
  if (interval_s == 0) rows.reserve(times.end_row() - times.first_row());
  for (std::size_t row = times.first_row(); row < times.end_row(); ++row) {
    if (interval_s > 0 && !rows.empty() &&
        follows_closely(table, row, rows.back().index, interval_s))
      continue;
    const log::RecordTime time = times.at(row);
    const double seconds = time.basis == log::RecordTime::Basis::none ? span_.begin : time.seconds;
    if (is_usable(table, time) && allowed.holds(seconds)) rows.push_back({&table, row, seconds});
  }
  keep_time_order(rows);
  return rows;
}

std::vector<TimedRow> SessionRecords::rows(std::string_view message) const {
  std::vector<TimedRow> all;
  for (const log::CompactTable* table : tables(message)) {
    std::vector<TimedRow> more = rows(*table);
    if (all.empty()) {
      all = std::move(more);
      continue;
    }
    const auto middle = all.insert(all.end(), more.begin(), more.end());
    std::ranges::inplace_merge(all, middle, {}, &TimedRow::time);
  }
  return all;
}

Evidence SessionRecords::quote(const TimedRow& row, std::string_view field) const {
  const Point point = row.point(row[field]);
  return {content_->index,    point.offset, point.length, row.table->type->name,
          std::string(field), point.value,  std::nullopt, row.time};
}

void SessionRecords::describe(SessionReport& session) const {
  session.file = content_->index;
  session.source = source();
  session.clock = session_->clock;
  session.span = span_;
  session.boot_utc_us = session_->boot_utc_us;
  session.first_offset = session_->range.offset;
  session.end_offset = session_->range.end();
  session.logged = *session_;
}

}  // namespace mavloom::analysis
