#pragma once

#include <cstddef>
#include <memory>

#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// One pass over a log of one format.
class Parser {
 public:
  virtual ~Parser() = default;

  /// False at the end. `entry` is new, or as an earlier call left it.
  virtual bool next(Entry& entry) = 0;

  /// Another pass, from the same place.
  virtual std::unique_ptr<Parser> clone() const = 0;

  /// Goes on in a longer copy of the same file.
  virtual void extend(wire::Bytes file) = 0;
};

/// Makes `entry` the bytes from `begin` to `end`.
inline void cover(Entry& entry, Entry::Kind kind, wire::Bytes file, std::size_t begin,
                  std::size_t end) {
  entry.kind = kind;
  entry.record.type = nullptr;
  entry.record.offset = begin;
  entry.record.bytes = {file.data() + begin, end - begin};
  entry.record.is_doubtful = false;
}

inline void cover_damage(Entry& entry, wire::Bytes file, const Damage& damage) {
  cover(entry, Entry::Kind::damage, file, damage.offset, damage.offset + damage.length);
  entry.damage = damage;
}

/// Where the zeros begin that end this stretch, or `end` if they are too few to speak of.
inline std::size_t start_of_zeros(wire::Bytes file, std::size_t begin, std::size_t end) {
  constexpr std::size_t min_run = 16;
  std::size_t start = end;
  while (start > begin && file[start - 1] == 0) --start;
  return end - start >= min_run ? start : end;
}

}  // namespace mavloom::log
