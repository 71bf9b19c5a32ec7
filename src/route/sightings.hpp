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

/// The latest frames, by fingerprint. The newest overwrites the oldest, so memory is bounded.
class Sightings {
 public:
  struct Sighting {
    std::uint64_t key;
    Instant time;
    std::uint32_t mark;      ///< The caller's: where it was seen.
    std::uint32_t previous;  ///< The number of the one before it in its bucket.
  };

  /// `capacity` is a power of two.
  explicit Sightings(std::size_t capacity) : capacity_(capacity), newest_(capacity) {}

  void add(std::uint64_t key, Instant now, std::uint32_t mark) {
    std::uint32_t& newest = newest_[key & (capacity_ - 1)];
    if (ring_.size() < capacity_) ring_.emplace_back();
    ring_[count_ & (capacity_ - 1)] = {key, now, mark, newest};
    newest = ++count_;
  }

  /// Visits the sightings of `key` from `since` on, newest first, while `visit` returns true.
  template <class Visit>
  void for_each(std::uint64_t key, Instant since, Visit visit) {
    std::uint32_t number = newest_[key & (capacity_ - 1)];
    for (unsigned step = 0; step < max_steps && number != 0 && count_ - number < ring_.size();
         ++step) {
      Sighting& sighting = ring_[(number - 1) & (capacity_ - 1)];
      if (sighting.time < since || (sighting.key == key && !visit(sighting))) return;
      number = sighting.previous;
    }
  }

  template <class Change>
  void change_marks(Change change) {
    for (Sighting& sighting : ring_) sighting.mark = change(sighting.mark);
  }

 private:
  static constexpr unsigned max_steps = 256;

  std::size_t capacity_;
  std::vector<std::uint32_t> newest_;
  std::vector<Sighting> ring_;
  std::uint32_t count_ = 0;
};

}  // namespace mavloom::route
