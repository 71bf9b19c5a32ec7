#include "log/time/utc_clock.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "log/batches.hpp"
#include "log/time/epochs.hpp"

namespace mavloom::log {
namespace {

constexpr std::int64_t max_utc_us = 4 * min_unix_us;  // This is in 2096.
constexpr std::int64_t gps_start_us = 315'964'800 * second_us;
constexpr std::int64_t weeks_in_gps_era = 1024;

// A sample is logged a little after it was taken, and that delay varies by less than this.
constexpr std::int64_t max_sample_jitter_us = second_us / 2;
// One sample by itself moves UTC by no more than this.
constexpr std::int64_t max_lone_move_us = second_us / 10;
constexpr std::size_t samples_in_vote = 63;
constexpr std::size_t max_samples_to_step = 32;

constexpr std::uint64_t max_bytes_in_vote = std::uint64_t{4} << 20U;
// All votes together read no more than this and the log's length so far, so a pass stays linear.
constexpr std::uint64_t spare_vote_bytes = 8 * max_bytes_in_vote;
constexpr std::uint64_t min_vote_cost_bytes = std::uint64_t{16} << 10U;

bool offsets_agree(std::int64_t first_us, std::int64_t second) {
  return std::abs(first_us - second) <= max_sample_jitter_us;
}

// At the turn of a GPS week, some drivers restart the time of week before they count the week on.
UtcSample with_lagging_week_mended(UtcSample sample, std::int64_t known_offset_us) {
  constexpr std::int64_t more_than_leap_seconds_us = 60 * second_us;
  const bool is_new_week =
      (sample.utc_us - gps_start_us + more_than_leap_seconds_us) % week_us < hour_us;
  if (is_new_week && offsets_agree(sample.offset_us() + week_us, known_offset_us))
    sample.utc_us += week_us;
  return sample;
}

// `group` indexes the ballot, in the order of the offsets. Of its best source's samples, this gives
// the first that is close to their median.
std::size_t leader_of(std::vector<std::size_t> group, const std::vector<UtcSample>& ballot) {
  const auto rank_of = [&](std::size_t index) { return ballot[index].rank; };
  const UtcRank best = rank_of(std::ranges::max(group, {}, rank_of));
  std::erase_if(group, [&](std::size_t index) { return rank_of(index) != best; });
  const std::int64_t median_us = ballot[group[group.size() / 2]].offset_us();
  std::erase_if(group, [&](std::size_t index) {
    return std::abs(ballot[index].offset_us() - median_us) > max_lone_move_us;
  });
  return std::ranges::min(group);
}

// Samples that agree form a group. A group beats a lone sample; then the better source wins, then
// the larger group, and then the later one, since a wrong clock is more often set than a right one.
UtcVotes::Winner count_ballot(std::vector<UtcSample> ballot) {
  for (UtcSample& sample : ballot)
    sample = with_lagging_week_mended(sample, ballot.front().offset_us());
  std::vector<std::size_t> order(ballot.size());
  std::iota(order.begin(), order.end(), 0);
  const auto offset_of = [&](std::size_t index) { return ballot[index].offset_us(); };
  std::ranges::stable_sort(order, {}, offset_of);

  std::tuple<bool, UtcRank, std::size_t, std::size_t> best_score;
  UtcVotes::Winner winner;
  for (auto begin = order.begin(); begin != order.end();) {
    auto end = begin + 1;
    while (end != order.end() && offsets_agree(offset_of(end[-1]), offset_of(*end))) ++end;
    const std::size_t leader = leader_of({begin, end}, ballot);
    const auto size = static_cast<std::size_t>(end - begin);
    const std::tuple score(size > 1, ballot[leader].rank, size, leader);
    if (score > best_score) {
      best_score = score;
      winner = {ballot[leader], size};
    }
    begin = end;
  }
  return winner;
}

}  // namespace

std::optional<UtcRank> rank_of_fix(std::int64_t fix, bool is_second_receiver) {
  constexpr std::int64_t fix_2d = 2;
  if (fix < fix_2d) return std::nullopt;
  if (fix == fix_2d) return UtcRank::gps_without_height;
  return is_second_receiver ? UtcRank::second_gps : UtcRank::gps;
}

std::int64_t weeks_lost_by_receiver(std::int64_t utc_us) {
  constexpr std::int64_t year_2010_us = 1'262'304'000 * second_us;
  const bool is_of_last_era =
      utc_us >= gps_start_us + weeks_in_gps_era * week_us && utc_us < year_2010_us;
  return is_of_last_era ? weeks_in_gps_era : 0;
}

bool UtcVotes::collects(std::uint64_t timeline, const UtcSample& sample) const {
  std::vector<UtcSample>& ballot = shared_->ballot;
  if (shared_->open_timeline == timeline &&
      std::ranges::count(ballot, sample.utc_us, &UtcSample::utc_us) == 0) {
    ballot.push_back(sample);
  }
  return shared_->open_timeline.has_value();
}

UtcVotes::Winner UtcVotes::hold(const Record& record, std::uint64_t timeline,
                                const UtcSample& sample, const FormatParser& parser) const {
  Shared& shared = *shared_;
  if (const auto known = shared.winners.find(record.offset); known != shared.winners.end())
    return known->second;
  if (shared.spent_bytes > spare_vote_bytes + record.offset) return {sample, 1};

  shared.ballot = {sample};
  shared.open_timeline = timeline;
  std::uint64_t read_bytes = 0;
  const std::uint16_t sender = sender_key(record.source.value_or(wire::Address()));
  const auto goes_on = [&](std::uint64_t length, bool ends_epoch) {
    read_bytes += length;
    return !ends_epoch && read_bytes < max_bytes_in_vote;
  };
  const auto see_batch = [&](const PlainBatch& batch) {
    return std::ranges::all_of(batch.records(), [&](const PlainRecord& plain) {
      return goes_on(plain.length,
                     plain.clock->epoch != record.epoch && plain.clock->sender == sender);
    });
  };
  const auto see_entry = [&](const Entry& entry) {
    const bool ends_epoch = entry.kind == Entry::Kind::record &&
                            entry.record.source == record.source &&
                            entry.record.epoch != record.epoch;
    return goes_on(entry.record.range().length, ends_epoch) &&
           shared.ballot.size() < samples_in_vote;
  };
  try {
    read_batches(*parser.clone(), see_batch, see_entry);
  } catch (...) {
    shared.open_timeline.reset();
    throw;
  }
  shared.open_timeline.reset();
  shared.spent_bytes += std::max(read_bytes, min_vote_cost_bytes);
  return shared.winners[record.offset] = count_ballot(shared.ballot);
}

void UtcClock::set(const UtcSample& sample, std::size_t support) {
  offset_us_ = last_offset_us_ = sample.offset_us();
  rank_ = sample.rank;
  support_ = support;
  rival_support_ = 0;
  is_announced_ = false;
}

void UtcClock::take(Record& record, std::uint64_t timeline, UtcSample sample, const UtcVotes& votes,
                    const FormatParser& parser) {
  if (sample.utc_us < min_unix_us || sample.utc_us >= max_utc_us) return;
  if (votes.collects(timeline, sample)) return;
  if (!runs_on(timeline) || sample.rank > rank_) {
    const auto [winner, support] = votes.hold(record, timeline, sample, parser);
    const bool is_lone = support == 1 && support_ > 1;
    if (!runs_on(timeline)) last_utc_us_ = 0;
    if (!runs_on(timeline) || (winner.rank > rank_ && !is_lone)) set(winner, support);
    timeline_ = timeline;
  }
  // A receiver that has stopped repeats its last time.
  if (sample.rank != rank_ || std::exchange(last_utc_us_, sample.utc_us) == sample.utc_us) return;

  sample = with_lagging_week_mended(sample, offset_us_);
  if (!offsets_agree(sample.offset_us(), offset_us_)) {
    if (!offsets_agree(sample.offset_us(), rival_offset_us_)) rival_support_ = 0;
    rival_offset_us_ = sample.offset_us();
    if (++rival_support_ <= std::min(support_, max_samples_to_step - 1)) return;
    set(sample, rival_support_);
  }
  const std::int64_t before_us = std::exchange(last_offset_us_, sample.offset_us());
  if (std::min(std::abs(sample.offset_us() - offset_us_),
               std::abs(sample.offset_us() - before_us)) <= max_lone_move_us) {
    offset_us_ = sample.offset_us();
  }
  rival_support_ = 0;
  if (std::exchange(is_announced_, true)) {
    ++support_;
    return;
  }
  const bool is_clock = rank_ == UtcRank::clock || rank_ == UtcRank::system_time;
  record.sets_utc = is_clock ? UtcSource::clock : UtcSource::gps;
}

}  // namespace mavloom::log
