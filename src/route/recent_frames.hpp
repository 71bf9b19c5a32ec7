#pragma once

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
  struct Entry {
    std::uint64_t key;
    Instant time;
    std::uint32_t mark;      ///< Where the frame was seen, in the caller's terms.
    std::uint32_t previous;  ///< The number of the previous entry in its bucket.
  };

  /// `capacity` is a power of two.
  explicit RecentFrames(std::size_t capacity) : capacity_(capacity), buckets_(capacity) {}

  void add(std::uint64_t key, Instant now, std::uint32_t mark) {
    Bucket& bucket = buckets_[key & (capacity_ - 1)];
    if (!is_kept(bucket.newest)) bucket.key_bits = 0;
    bucket.key_bits |= bit_of(key);
    if (ring_.size() < capacity_) ring_.emplace_back();
    ring_[count_ & (capacity_ - 1)] = {key, now, mark, bucket.newest};
    bucket.newest = ++count_;
  }

  /// Visits the entries of `key` from `since` on, newest first, while `visit` returns true.
  template <class Visit>
  void for_each(std::uint64_t key, Instant since, Visit visit) {
    const Bucket& bucket = buckets_[key & (capacity_ - 1)];
    if ((bucket.key_bits & bit_of(key)) == 0) return;
    std::uint32_t number = bucket.newest;
    for (unsigned step = 0; step < max_steps && is_kept(number); ++step) {
      Entry& entry = ring_[(number - 1) & (capacity_ - 1)];
      if (entry.time < since || (entry.key == key && !visit(entry))) return;
      number = entry.previous;
    }
  }

  template <class Change>
  void change_marks(Change change) {
    for (Entry& entry : ring_) entry.mark = change(entry.mark);
  }

 private:
  static constexpr unsigned max_steps = 256;

  struct Bucket {
    std::uint32_t newest = 0;
    /// A small Bloom filter of the keys in the chain, so that looking up a new frame seldom costs a
    /// second cache miss.
    std::uint32_t key_bits = 0;
  };

  static std::uint32_t bit_of(std::uint64_t key) { return 1U << (key >> 27U & 31U); }
  bool is_kept(std::uint32_t number) const { return number != 0 && count_ - number < ring_.size(); }

  std::size_t capacity_;
  std::vector<Bucket> buckets_;
  std::vector<Entry> ring_;
  std::uint32_t count_ = 0;
};

}  // namespace mavloom::route
