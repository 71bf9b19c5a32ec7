#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::route {

inline std::uint64_t fingerprint(wire::Bytes bytes) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// The latest frames, by fingerprint: a ring of entries with a chained hash table over it. Entries
/// are numbered from 1, and a chain ends at one that the ring has overwritten, so memory is bounded
/// and nothing is ever unlinked.
class RecentFrames {
 public:
  /// Older frames are forgotten, so that an entry's time fits in 32 bits.
  static constexpr Duration max_age = std::chrono::hours(1);

  /// It is packed, since these are most of a busy router's data.
  struct Entry {
    std::uint64_t high_key_bits : 48;  ///< The low bits choose its bucket.
    std::uint64_t steps_back : 16;     ///< To the previous entry in its bucket; 0 if there is none.
    std::uint32_t low_time_us;         ///< `time_of` gives the whole time.
    std::uint32_t mark;                ///< Where the frame was seen, in the caller's terms.
  };

  /// `capacity` is a power of two, from 2 to 65,536.
  explicit RecentFrames(std::size_t capacity) : capacity_(capacity), buckets_(capacity / 2) {
    ring_.reserve(capacity);
  }

  std::size_t capacity() const { return capacity_; }

  void add(std::uint64_t key, Instant now, std::uint32_t mark) {
    while (kept_ > 0 && (kept_ == capacity_ || time_of(entry(count_ - kept_ + 1)) < now - max_age))
      --kept_;
    newest_time_ = std::max(newest_time_, std::chrono::floor<Microseconds>(now));
    Bucket& bucket = bucket_of(key);
    const bool has_previous = is_kept(bucket.newest);
    bucket.key_bits = (has_previous ? bucket.key_bits : 0) | bit_of(key);
    if (ring_.size() < capacity_) ring_.emplace_back();
    ++count_;
    ++kept_;
    entry(count_) = {high_bits_of(key), has_previous ? count_ - bucket.newest : 0, low_newest_us(),
                     mark};
    bucket.newest = count_;
  }

  /// Visits the entries of `key` from `since` on, newest first, while `visit` returns true.
  template <class Visit>
  void for_each(std::uint64_t key, Instant since, Visit visit) {
    const Bucket& bucket = bucket_of(key);
    if ((bucket.key_bits & bit_of(key)) == 0) return;
    std::uint32_t number = bucket.newest;
    for (unsigned step = 0; step < max_steps && is_kept(number); ++step) {
      Entry& each = entry(number);
      if (time_of(each) < since || (each.high_key_bits == high_bits_of(key) && !visit(each)))
        return;
      if (each.steps_back == 0) return;
      number -= each.steps_back;
    }
  }

  /// When the entry was added, to the microsecond.
  Instant time_of(const Entry& kept) const {
    return newest_time_ - Microseconds(low_newest_us() - kept.low_time_us);
  }

  template <class Change>
  void change_marks(Change change) {
    for (Entry& entry : ring_) entry.mark = change(entry.mark);
  }

 private:
  using Microseconds = std::chrono::microseconds;

  static constexpr unsigned max_steps = 256;

  struct Bucket {
    std::uint32_t newest = 0;
    /// A small Bloom filter of the keys in the chain, so that looking up a new frame seldom costs a
    /// second cache miss.
    std::uint32_t key_bits = 0;
  };

  static std::uint32_t bit_of(std::uint64_t key) { return 1U << (key >> 27U & 31U); }
  static std::uint64_t high_bits_of(std::uint64_t key) { return key >> 16U; }
  Bucket& bucket_of(std::uint64_t key) { return buckets_[key & (buckets_.size() - 1)]; }
  Entry& entry(std::uint32_t number) { return ring_[(number - 1) & (capacity_ - 1)]; }
  bool is_kept(std::uint32_t number) const { return count_ - number < kept_; }
  std::uint32_t low_newest_us() const {
    return static_cast<std::uint32_t>(newest_time_.time_since_epoch().count());
  }

  std::size_t capacity_;
  std::vector<Bucket> buckets_;
  std::vector<Entry> ring_;
  std::uint32_t count_ = 0;
  std::uint32_t kept_ = 0;
  std::chrono::time_point<Instant::clock, Microseconds> newest_time_;
};

}  // namespace mavloom::route
