#include "log/time/epoch_dates.hpp"

#include <algorithm>
#include <utility>

#include "log/time/epochs.hpp"

namespace mavloom::log {

void EpochDates::see(const Record& record, std::int64_t elapsed_us) {
  // A smaller step is drift or a leap second, and the first date stands.
  constexpr std::int64_t min_step_us = 60 * second_us;
  constexpr std::size_t max_dates = 16;
  Date date{record.sets_utc, *record.utc_us - elapsed_us};
  if (record.boot_us) date.utc_minus_boot_us = *record.utc_us - *record.boot_us;
  if (!dates_.empty() && dates_.front().source != date.source) dates_.clear();
  if (!dates_.empty()) dates_[current_].held_bytes += record.offset - current_since_;
  current_since_ = record.offset;

  const auto same = std::ranges::find_if(dates_, [&](const Date& known) {
    return std::abs(known.start_utc_us - date.start_utc_us) < min_step_us;
  });
  current_ = static_cast<std::size_t>(same - dates_.begin());
  if (same != dates_.end()) return;
  if (dates_.size() == max_dates)
    dates_.erase(std::ranges::min_element(dates_, {}, &Date::held_bytes));
  current_ = dates_.size();
  dates_.push_back(date);
}

std::optional<EpochDates::Date> EpochDates::finish(std::uint64_t end) {
  std::vector<Date> dates = std::exchange(dates_, {});
  if (dates.empty()) return std::nullopt;
  dates[current_].held_bytes += end - current_since_;
  return *std::ranges::max_element(dates, {}, &Date::held_bytes);
}

}  // namespace mavloom::log
