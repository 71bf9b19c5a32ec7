#include "analysis/stretch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/numbers.hpp"
#include "analysis/wild_times.hpp"

namespace mavloom::analysis {
namespace {

constexpr double max_boot_drop = 10;
constexpr double max_own_time_error = 1;
constexpr double old_control_log_interval = 0.1;  // Copter 3.0 wrote CTUN at 10 Hz.
constexpr int ground_station_type = 6;
constexpr int no_autopilot = 8;

constexpr std::string_view boot_timed_messages[] = {
    "ATTITUDE", "GLOBAL_POSITION_INT", "RC_CHANNELS", "SYSTEM_TIME", "ATTITUDE_QUATERNION"};

double in_seconds(std::int64_t microseconds) { return static_cast<double>(microseconds) / 1e6; }

std::size_t first_row_from(const log::Table& table, std::uint64_t offset) {
  return std::ranges::lower_bound(table.offsets, offset) - table.offsets.begin();
}

// Senders whose heartbeat is an autopilot's and, of a system without one, that send an attitude.
std::set<wire::Address> vehicles_in(const Content& content) {
  std::set<wire::Address> vehicles;
  std::set<std::uint32_t> systems;
  for (auto [each, end] = content.tables.equal_range("HEARTBEAT"); each != end; ++each) {
    const Row last{&each->second, each->second.rows() - 1};
    systems.insert(last.table->source->system);
    if (last["type"] != ground_station_type && last["autopilot"] != no_autopilot) {
      vehicles.insert(*last.table->source);
    }
  }
  for (auto [each, end] = content.tables.equal_range("ATTITUDE"); each != end; ++each) {
    if (!systems.contains(each->second.source->system)) vehicles.insert(*each->second.source);
  }
  return vehicles;
}

// One time far ahead would otherwise hide all the rows after it.
void keep_time_order(std::vector<Row>& rows) {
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

double Row::operator[](std::string_view field) const {
  const log::Column* column = table->column(field);
  return column == nullptr ? unknown_value : number_at(*column, index);
}

Result<std::vector<Stretch>> Stretch::find_all(const Content& content) {
  std::vector<Stretch> all;
  if (content.is_tlog()) {
    for (const wire::Address source : vehicles_in(content)) {
      if (all.size() <= max_sessions) add_received(content, source, all);
    }
  } else {
    add_onboard(content, all);
  }
  if (all.size() > max_sessions) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("the log holds more than {} vehicles or boots: cut it", max_sessions));
  }
  for (Stretch& stretch : all) stretch.measure();
  std::erase_if(all, [](const Stretch& stretch) { return stretch.span_.length() < 0; });
  return all;
}

std::vector<Stretch::Anchor> Stretch::boot_anchors() const {
  std::vector<Anchor> anchors;
  for (const std::string_view message : boot_timed_messages) {
    for (const log::Table* table : tables(message)) {
      const log::Column* column = table->column("time_boot_ms");
      const auto merged = std::ssize(anchors);
      for (std::size_t row = 0; column != nullptr && row < table->rows(); ++row) {
        const double time = number_at(*column, row) / 1000;
        if (time > 0 && table->times_us[row] != wild_time)
          anchors.push_back({table->offsets[row], table->times_us[row], time});
      }
      std::ranges::inplace_merge(anchors, anchors.begin() + merged, {}, &Anchor::offset);
    }
  }
  return anchors;
}

// A new boot's first heartbeats come before any message with a time. Left in the old stretch, they
// would look like a disarming in the air.
std::uint64_t Stretch::first_offset_of_boot(const Anchor& last_before,
                                            const Anchor& first_after) const {
  const double booted = in_seconds(first_after.log_us) - first_after.time;
  for (const log::Table* table : tables("HEARTBEAT")) {
    for (std::size_t row = first_row_from(*table, last_before.offset);
         row < table->rows() && table->offsets[row] < first_after.offset; ++row) {
      if (in_seconds(table->times_us[row]) >= booted) return table->offsets[row];
    }
  }
  return first_after.offset;
}

std::span<const Stretch::Anchor> Stretch::anchors_after(std::span<const Anchor> anchors,
                                                        std::size_t index) {
  return anchors.subspan(index + 1).first(std::min<std::size_t>(3, anchors.size() - index - 1));
}

// A jump is believed only if the next times agree with it or, at an end of the log, the receiver's
// clock does.
bool Stretch::is_wild_jump(std::span<const Anchor> anchors, std::size_t index, double latest) {
  const Anchor& anchor = anchors[index];
  const auto outruns_receiver = [](const Anchor& from, const Anchor& to) {
    return to.time - from.time >
           std::max(in_seconds(to.log_us - from.log_us), 0.0) + 2 * max_own_time_error;
  };
  const std::span<const Anchor> later = anchors_after(anchors, index);
  if (later.empty()) return index > 0 && outruns_receiver(anchors[index - 1], anchor);
  if (index == 0 && outruns_receiver(anchor, later.front())) return true;
  if (anchor.time - latest < max_own_time_error) return false;
  const auto behind_by = [&](double lag) {
    return std::ranges::count_if(later, [&](const Anchor& next) {
      return next.time >= latest && next.time < anchor.time - lag;
    });
  };
  return behind_by(max_boot_drop) > 0 || 2 * behind_by(max_own_time_error) > std::ssize(later);
}

void Stretch::add_received(const Content& content, wire::Address source,
                           std::vector<Stretch>& all) {
  Stretch stretch(content, source);
  const std::vector<Anchor> anchors = stretch.boot_anchors();
  for (std::size_t i = 0; i < anchors.size() && all.size() <= max_sessions; ++i) {
    const Anchor& anchor = anchors[i];
    const double latest = stretch.anchors_.empty() ? 0 : stretch.anchors_.back().time;
    if (anchor.time >= latest) {
      if (!is_wild_jump(anchors, i, latest)) stretch.anchors_.push_back(anchor);
    } else if (anchor.time < latest - max_boot_drop && !anchors_after(anchors, i).empty() &&
               std::ranges::all_of(
                   anchors_after(anchors, i),
                   [&](const Anchor& next) { return next.time < latest; })) {
      Stretch next(content, source);
      next.begin_ = stretch.end_ = stretch.first_offset_of_boot(stretch.anchors_.back(), anchor);
      next.follows_reboot_ = true;
      next.anchors_.push_back(anchor);
      all.push_back(std::exchange(stretch, std::move(next)));
    }
  }
  if (anchors.empty()) {
    stretch.clock_ = Clock::log;
    stretch.zero_us_ = content.summary.first_us.value_or(0);
  }
  all.push_back(std::move(stretch));
}

void Stretch::add_onboard(const Content& content, std::vector<Stretch>& all) {
  for (const log::Summary::Epoch& epoch : content.summary.epochs) {
    Stretch stretch(content, std::nullopt);
    if (!all.empty()) stretch.begin_ = all.back().end_ = epoch.offset;
    stretch.follows_reboot_ = epoch.cause == log::EpochCause::reboot;
    stretch.span_ = {in_seconds(epoch.first_us) - max_own_time_error,
                     in_seconds(epoch.last_us) + max_own_time_error};
    stretch.zero_us_ = epoch.first_us;
    stretch.boot_utc_us_ = epoch.utc_minus_boot_us;
    all.push_back(std::move(stretch));
  }
  if (all.empty()) all.push_back(Stretch(content, std::nullopt));
  if (all.size() > max_sessions) return;
  for (Stretch& stretch : all) stretch.choose_onboard_clock();
}

void Stretch::choose_onboard_clock() {
  constexpr std::int64_t min_unix_us = 1'000'000'000'000'000;
  const std::vector<const log::Table*> control = tables("CTUN");
  const auto lacks_time = [](const log::Table* table) {
    return table->type->field("TimeUS") == nullptr && table->type->field("TimeMS") == nullptr;
  };
  const bool is_untimed =
      std::ranges::any_of(control, lacks_time) || std::ranges::any_of(tables("ATT"), lacks_time);
  if (!is_untimed && zero_us_ < min_unix_us) {
    zero_us_ = 0;
    return;
  }
  clock_ = Clock::log;
  boot_utc_us_.reset();
  span_ = {span_.begin - in_seconds(zero_us_), span_.end - in_seconds(zero_us_)};
  if (control.empty() || content_->summary.duration_us.value_or(0) > 0) return;
  clock_ = Clock::counted;
  span_ = {-forever, forever};
  for (const std::uint64_t offset : control.front()->offsets) {
    const double time = static_cast<double>(anchors_.size()) * old_control_log_interval;
    if (holds(offset)) anchors_.push_back({offset, 0, time});
  }
}

void Stretch::measure() {
  Span seen{forever, -forever};
  std::int64_t last_us = log::no_time;
  for (const auto& [name, table] : content_->tables) {
    if (table.source != source_) continue;
    std::size_t begin = first_row_from(table, begin_);
    std::size_t end = first_row_from(table, end_);
    while (begin < end && table.times_us[begin] == wild_time) ++begin;
    while (begin < end && table.times_us[end - 1] == wild_time) --end;
    if (begin == end) continue;
    last_us = std::max(last_us, table.times_us[end - 1]);
    for (const std::size_t row : {begin, std::min(begin + 1, end - 1), end - 1}) {
      if (table.times_us[row] == wild_time) continue;
      if (table.times_us[row] == log::no_time && clock_ != Clock::counted) continue;
      const double time = time_of(table.offsets[row], table.times_us[row]);
      if (span_.holds(time)) seen = {std::min(seen.begin, time), std::max(seen.end, time)};
    }
  }
  span_ = seen;
  if (!content_->is_tlog() || last_us == log::no_time) return;
  recorded_after_ = std::max(in_seconds(content_->last_us.value_or(last_us) - last_us), 0.0);
  for (const log::Summary::Epoch& epoch : content_->summary.epochs) {
    if (epoch.source == source_ && holds(epoch.offset) && epoch.utc_minus_boot_us) {
      boot_utc_us_ = epoch.utc_minus_boot_us;
    }
  }
}

std::vector<const log::Table*> Stretch::tables(std::string_view message) const {
  std::vector<const log::Table*> found;
  for (auto [each, end] = content_->tables.equal_range(message); each != end; ++each) {
    const log::Table& table = each->second;
    if (table.source == source_ && first_row_from(table, begin_) < first_row_from(table, end_)) {
      found.push_back(&table);
    }
  }
  std::ranges::stable_sort(found, {}, &log::Table::instance);
  return found;
}

// A link keeps order, so a record was sent between the timed records around it, whatever the
// receiver's clock did meanwhile.
inline double Stretch::time_near(std::size_t next_anchor, std::int64_t log_us) const {
  if (anchors_.empty()) return in_seconds(log_us - zero_us_);
  const Anchor& anchor = anchors_[next_anchor == 0 ? 0 : next_anchor - 1];
  if (clock_ == Clock::counted) return anchor.time;
  const double time = anchor.time + in_seconds(log_us - anchor.log_us);
  if (next_anchor == 0) return std::clamp(time, 0.0, anchor.time);
  return std::clamp(time, anchor.time,
                    next_anchor < anchors_.size() ? anchors_[next_anchor].time : forever);
}

double Stretch::time_of(std::uint64_t offset, std::optional<std::int64_t> log_us) const {
  if (clock_ != Clock::counted && log_us.value_or(log::no_time) == log::no_time) return span_.begin;
  const auto next = std::ranges::upper_bound(anchors_, offset, {}, &Anchor::offset);
  return time_near(next - anchors_.begin(), log_us.value_or(0));
}

std::vector<Row> Stretch::rows(const log::Table& table) const {
  const log::Column* own_ms = anchors_.empty() ? nullptr : table.column("time_boot_ms");
  const log::Column* own_us = anchors_.empty() ? nullptr : table.column("time_usec");
  const std::size_t begin = first_row_from(table, begin_);
  const std::size_t end = first_row_from(table, end_);
  std::vector<Row> rows;
  rows.reserve(end - begin);
  std::size_t next = 0;
  for (std::size_t row = begin; row < end; ++row) {
    if (table.times_us[row] == wild_time) continue;
    while (next < anchors_.size() && anchors_[next].offset <= table.offsets[row]) ++next;
    const bool has_time = table.times_us[row] != log::no_time || clock_ == Clock::counted;
    double time = has_time ? time_near(next, table.times_us[row]) : span_.begin;
    if (own_ms != nullptr || own_us != nullptr) {
      const double own =
          own_ms != nullptr ? number_at(*own_ms, row) / 1e3 : number_at(*own_us, row) / 1e6;
      if (std::abs(own - time) < max_own_time_error) time = own;
    }
    if (time >= span_.begin - max_own_time_error && time <= span_.end + max_own_time_error) {
      rows.push_back({&table, row, time});
    }
  }
  keep_time_order(rows);
  return rows;
}

std::vector<Row> Stretch::rows(std::string_view message) const {
  std::vector<Row> all;
  for (const log::Table* table : tables(message)) {
    std::vector<Row> more = rows(*table);
    if (all.empty()) {
      all = std::move(more);
      continue;
    }
    const auto middle = all.insert(all.end(), more.begin(), more.end());
    std::ranges::inplace_merge(all, middle, {}, &Row::time);
  }
  return all;
}

Evidence Stretch::quote(const Row& row, std::string_view field) const {
  const Point point = row.point(row[field]);
  return {content_->index,    point.offset, point.length, row.table->type->name,
          std::string(field), point.value,  std::nullopt, row.time};
}

void Stretch::describe(Session& session) const {
  session.file = content_->index;
  session.source = source_;
  session.clock = clock_;
  session.span = span_;
  session.boot_utc_us = boot_utc_us_;
  session.first_offset = begin_;
  session.end_offset = std::min(end_, content_->reader.size());
  if (anchors_.empty()) session.clock_pairs.push_back({zero_us_, 0});
  if (clock_ == Clock::counted) return;
  for (const Anchor& anchor : anchors_) {
    if (session.clock_pairs.empty() || anchor.time >= session.clock_pairs.back().time + 1) {
      session.clock_pairs.push_back({anchor.log_us, anchor.time});
    }
  }
}

}  // namespace mavloom::analysis
