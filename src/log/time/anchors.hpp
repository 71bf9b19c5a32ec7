#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "log/time/epochs.hpp"
#include "mavloom/base/compact_integers.hpp"

namespace mavloom::log {

inline double in_seconds(std::int64_t time_us) { return static_cast<double>(time_us) / second_us; }

/// A record whose time on the session's clock is known.
struct Anchor {
  std::uint64_t offset;
  std::int64_t log_us;
  double seconds;
};

/// Anchors in file order, at a few bytes each. They can be read once `finish` has been called.
class Anchors {
 public:
  /// Its time is `boot_us` and `added_s` together. Whole microseconds pack far better than seconds.
  void add(std::uint64_t offset, std::int64_t log_us, std::int64_t boot_us, double added_s = 0) {
    offsets_.push_back(offset);
    logs_us_.push_back(static_cast<std::uint64_t>(log_us));
    boots_us_.push_back(static_cast<std::uint64_t>(boot_us));
    addeds_s_.push_back(std::bit_cast<std::uint64_t>(added_s));
  }
  void finish() {
    for (auto* numbers : {&offsets_, &logs_us_, &boots_us_, &addeds_s_}) numbers->finish();
  }

  std::size_t size() const { return offsets_.size(); }
  bool empty() const { return offsets_.empty(); }
  const base::CompactIntegers& offsets() const { return offsets_; }
  std::int64_t log_us(std::size_t index) const {
    return static_cast<std::int64_t>(logs_us_[index]);
  }
  std::int64_t boot_us(std::size_t index) const {
    return static_cast<std::int64_t>(boots_us_[index]);
  }
  [[gnu::always_inline]] double seconds(std::size_t index) const {
    return in_seconds(boot_us(index)) + std::bit_cast<double>(addeds_s_[index]);
  }

 private:
  base::CompactIntegers offsets_;
  base::CompactIntegers logs_us_;
  base::CompactIntegers boots_us_;
  base::CompactIntegers addeds_s_;
};

}  // namespace mavloom::log
