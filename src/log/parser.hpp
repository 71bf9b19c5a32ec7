#pragma once

#include <cstddef>
#include <memory>

#include "log/source/window.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// One pass over a log of one format, through a window of its own.
class Parser {
 public:
  virtual ~Parser() = default;

  /// False at the end. `entry` is new, or as an earlier call left it. It throws `SourceFailed`,
  /// after which the pass cannot go on.
  virtual bool next(Entry& entry) = 0;

  /// Another pass, from the same place.
  virtual std::unique_ptr<Parser> clone() const = 0;

  /// Goes on in a source that has grown.
  virtual void extend() = 0;
};

/// Makes `entry` the bytes from `begin` on, which the window has just given. The entry keeps them,
/// wherever the window slides next.
inline void cover(Entry& entry, Entry::Kind kind, const Window& file, std::size_t begin,
                  wire::Bytes bytes) {
  entry.kind = kind;
  entry.record.type = nullptr;
  entry.record.offset = begin;
  entry.record.bytes = bytes;
  entry.record.omitted_bytes = 0;
  entry.record.is_doubtful = false;
  if (entry.record.memory != file.memory()) [[unlikely]]
    entry.record.memory = file.memory();
}

inline void cover_damage(Entry& entry, const Window& file, const Damage& damage) {
  const std::size_t wanted = std::min<std::uint64_t>(damage.length, Record::min_damage_bytes);
  const wire::Bytes held = file.from(damage.offset, wanted);
  const std::size_t length = file.memory() ? wanted : damage.length;
  cover(entry, Entry::Kind::damage, file, damage.offset, held.first(length));
  entry.record.omitted_bytes = damage.length - length;
  entry.record.payload = {};
  entry.damage = damage;
}

/// Gives a record a copy of its bytes and payload, so that it keeps no window's buffer.
void give_own_memory(Record& record);

/// Where the zeros begin that end this stretch, or `end` if they are too few to speak of.
inline std::size_t start_of_zeros(const Window& file, std::size_t begin, std::size_t end) {
  constexpr std::size_t min_run = 16;
  std::size_t start = end;
  while (start > begin && file[start - 1] == 0) --start;
  return end - start >= min_run ? start : end;
}

}  // namespace mavloom::log
