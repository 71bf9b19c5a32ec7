#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "log/plain_record.hpp"
#include "log/source/window.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// Plain records that follow each other, and the window that holds them.
struct PlainRun {
  std::span<const PlainRecord> records;
  const Window* file = nullptr;
};

/// One pass over a log of one format, through a window of its own.
class FormatParser {
 public:
  virtual ~FormatParser() = default;

  /// Returns false at the end. `entry` is new, or as an earlier call left it. It throws
  /// `SourceFailed`, after which the pass cannot go on.
  virtual bool next(Entry& entry) = 0;

  /// Puts the next entries into `room`, for as long as they are plain records. It may stop at any
  /// one, and leave that to `next`. They are valid until the next call of either. It throws
  /// `SourceFailed`.
  virtual PlainRun next_plain(std::span<PlainRecord> /*room*/) { return {}; }

  /// Lets the pass and its clones take their bytes from `loader`, which must outlive them.
  virtual void use(PieceLoader& /*loader*/) {}

  /// Makes another pass that goes on from the same place.
  virtual std::unique_ptr<FormatParser> clone() const = 0;

  /// Lets the pass go on in a source that has grown.
  virtual void extend() = 0;

  /// Says that the caller does not use `Record::utc_us`. Finding a log's date takes a long look
  /// ahead, which the pass may then leave out.
  virtual void skip_utc() {}
};

/// Points `entry` at `bytes`, which the window has just given for the offset `begin`. The entry
/// keeps them alive when the window slides on.
inline void set_entry(Entry& entry, Entry::Kind kind, const Window& file, std::size_t begin,
                      wire::Bytes bytes) {
  entry.kind = kind;
  entry.record.type = nullptr;
  entry.record.offset = begin;
  entry.record.bytes = bytes;
  entry.record.omitted_bytes = 0;
  entry.record.is_doubtful = false;
  entry.record.sets_utc = UtcSource::none;
  if (entry.record.memory != file.memory()) [[unlikely]]
    entry.record.memory = file.memory();
}

inline void set_damage_entry(Entry& entry, const Window& file, const Damage& damage) {
  const std::size_t wanted = std::min<std::uint64_t>(damage.length, Record::min_damage_bytes);
  const wire::Bytes held = file.from(damage.offset, wanted);
  const std::size_t length = file.memory() ? wanted : damage.length;
  set_entry(entry, Entry::Kind::damage, file, damage.offset, held.first(length));
  entry.record.omitted_bytes = damage.length - length;
  entry.record.payload = {};
  entry.damage = damage;
}

/// Returns the damage that ends a pass whose source has failed.
inline Entry unread_entry(std::uint64_t offset, std::uint64_t log_size) {
  return {.kind = Entry::Kind::damage,
          .record = {.offset = offset, .omitted_bytes = log_size - offset},
          .damage = {offset, log_size - offset, Damage::Kind::unread}};
}

/// Gives a record a copy of its bytes and payload, so that it keeps no window's buffer.
void give_own_memory(Record& record);

/// Returns where the zeros at the end of this range begin, or `end` if there are only a few.
inline std::size_t start_of_zeros(const Window& file, std::size_t begin, std::size_t end) {
  constexpr std::size_t min_run = 16;
  std::size_t start = end;
  while (start > begin && file[start - 1] == 0) --start;
  return end - start >= min_run ? start : end;
}

}  // namespace mavloom::log
