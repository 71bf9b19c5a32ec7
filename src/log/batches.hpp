#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "log/format_parser.hpp"
#include "log/time/epochs.hpp"

namespace mavloom::log {

/// Some plain records in file order. There is at least one.
class PlainBatch {
 public:
  PlainBatch(PlainRun run, Entry& entry)
      : run_(run),
        held_(run.file->held().data()),
        held_offset_(run.file->held_offset()),
        entry_(&entry) {}

  std::span<const PlainRecord> records() const { return run_.records; }

  std::uint64_t offset_of(const PlainRecord& plain) const {
    return held_offset_ + static_cast<std::size_t>(plain.bytes().data() - held_);
  }

  /// Returns one of them as `FormatParser::next` would have given it. Each call overwrites what the
  /// last one gave.
  const Entry& entry_of(const PlainRecord& plain) const {
    const PlainClock& clock = *plain.clock;
    set_entry(*entry_, Entry::Kind::record, *run_.file, offset_of(plain), plain.bytes());
    Record& record = entry_->record;
    record.type = plain.type;
    record.payload = plain.payload();
    if (plain.type->message != nullptr) record.source = address_of(clock.sender);
    record.time_us = plain.time_us;
    record.boot_us = record.utc_us = std::nullopt;
    if (plain.boot_us != untimed) {
      record.boot_us = plain.boot_us;
      if (clock.utc_minus_boot_us) record.utc_us = plain.boot_us + *clock.utc_minus_boot_us;
    }
    record.epoch = clock.epoch;
    record.epoch_cause = clock.epoch_cause;
    record.time_origin = TimeOrigin::own;
    return *entry_;
  }

 private:
  PlainRun run_;
  const std::uint8_t* held_;
  std::size_t held_offset_;
  Entry* entry_;
};

/// Shows the rest of a pass in file order, until either function returns false. `see_batch` gets a
/// `PlainBatch`, and `see_entry` each entry that is in none. It throws `SourceFailed`.
template <class SeeBatch, class SeeEntry>
void read_batches(FormatParser& parser, SeeBatch see_batch, SeeEntry see_entry) {
  // A batch of this size stays in the processor's first cache, together with its records' bytes.
  constexpr std::size_t max_batch_size = 128;
  std::array<PlainRecord, max_batch_size> room;
  Entry entry;
  while (true) {
    const PlainRun run = parser.next_plain(room);
    if (!run.records.empty() && !see_batch(PlainBatch(run, entry))) return;
    if (run.records.size() < room.size() && !(parser.next(entry) && see_entry(entry))) return;
  }
}

}  // namespace mavloom::log
