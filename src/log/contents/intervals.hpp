#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "log/time/epochs.hpp"

namespace mavloom::log {

/// This is a histogram of the intervals between a type's records, with a bucket for each power of
/// two.
class Intervals {
 public:
  void add(std::int64_t interval_us) {
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(interval_us, 0));
    // The bucket is the size's `bit_width`, found in a way that needs no branch for a size of 0.
    constexpr unsigned top_bit = 63;
    const std::uint64_t odd = 2 * std::min(size, longest_told_apart_us) + 1;
    const unsigned bucket = top_bit ^ static_cast<unsigned>(std::countl_zero(odd));
    ++counts_[bucket];
    sums_us_[bucket] += size;
  }

  /// A median would be misled by bursts, and a mean by pauses. This is the mean without intervals
  /// that are both rare and far longer than the rest.
  std::optional<double> typical_rate() const {
    std::uint64_t timed = 0;
    for (std::size_t i = 1; i < bucket_count; ++i) timed += counts_[i];
    if (timed < 2) return std::nullopt;
    const std::uint64_t usual = counts_[0] + timed - std::max<std::uint64_t>(timed / 20, 1);
    std::uint64_t count = 0;
    std::uint64_t sum_us = 0;
    bool is_last = false;
    for (std::size_t i = 0; i < bucket_count; ++i) {
      count += counts_[i];
      sum_us += sums_us_[i];
      if (std::exchange(is_last, count >= usual)) break;
    }
    return static_cast<double>(count) * second_us / static_cast<double>(sum_us);
  }

 private:
  static constexpr std::size_t bucket_count = 40;
  static constexpr std::uint64_t longest_told_apart_us = std::uint64_t{1} << (bucket_count - 2);
  // Side by side, a count and its sum would be added as one vector, which is slower.
  std::array<std::uint64_t, bucket_count> counts_{};
  std::array<std::uint64_t, bucket_count> sums_us_{};
};

}  // namespace mavloom::log
