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
    Bucket& bucket = buckets_[top_bit ^ static_cast<unsigned>(std::countl_zero(odd))];
    ++bucket.count;
    bucket.sum_us += size;
  }

  /// A median would be misled by bursts, and a mean by pauses. This is the mean without intervals
  /// that are both rare and far longer than the rest.
  std::optional<double> typical_rate() const {
    std::uint64_t timed = 0;
    for (std::size_t i = 1; i < buckets_.size(); ++i) timed += buckets_[i].count;
    if (timed < 2) return std::nullopt;
    const std::uint64_t usual = buckets_[0].count + timed - std::max<std::uint64_t>(timed / 20, 1);
    Bucket kept;
    bool is_last = false;
    for (const Bucket& bucket : buckets_) {
      kept = {kept.count + bucket.count, kept.sum_us + bucket.sum_us};
      if (std::exchange(is_last, kept.count >= usual)) break;
    }
    return static_cast<double>(kept.count) * second_us / static_cast<double>(kept.sum_us);
  }

 private:
  struct Bucket {
    std::uint64_t count = 0;
    std::uint64_t sum_us = 0;
  };
  static constexpr std::size_t bucket_count = 40;
  static constexpr std::uint64_t longest_told_apart_us = std::uint64_t{1} << (bucket_count - 2);
  std::array<Bucket, bucket_count> buckets_;
};

}  // namespace mavloom::log
