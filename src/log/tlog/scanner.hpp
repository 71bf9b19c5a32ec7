#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "log/bytes.hpp"
#include "log/source/window.hpp"
#include "log/tlog/stamp.hpp"
#include "mavloom/log/tlog_frames.hpp"
#include "mavloom/wire/checksum.hpp"
#include "mavloom/wire/frame.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::log {

/// Cuts a tlog into records and damage, in linear time, without decoding fields. Each entry begins
/// where the last ended. The bytes and the table must outlive the scanner. A frame from a source
/// is valid until the next call, and one from bytes in memory as long as they are.
class TlogScanner {
 public:
  TlogScanner(Window file, const wire::MessageTable& messages)
      : file_(std::move(file)), messages_(&messages) {}
  TlogScanner(ByteSource& file, const wire::MessageTable& messages)
      : TlogScanner(Window(file), messages) {}
  TlogScanner(wire::Bytes file, const wire::MessageTable& messages)
      : TlogScanner(Window(file), messages) {}

  /// Returns nothing at the end of the file, or once the source has failed. Its `check` tells
  /// which.
  std::optional<TlogEntry> next();

  /// This is a faster `next`. It returns false at the end of the file, and throws `SourceFailed`.
  bool next_or_throw(TlogEntry& entry);

  /// Offers `take` the next records for as long as they are sound and it returns true, and passes
  /// over those that it took. It may stop at any record. `take` gets the record's bytes, its frame
  /// and its stamp. It throws `SourceFailed`.
  template <class Take>
  void offer_sound_records(Take take) {
    // A record is judged by the stamp after it.
    constexpr std::size_t judged_bytes = max_record_size + stamp_size;
    if (at_ == 0 || at_ < gap_end_) return;
    const wire::Bytes ahead = file_.from(at_, judged_bytes);
    if (ahead.size() < judged_bytes) return;
    const std::uint8_t* const last_start = ahead.last(judged_bytes).data();
    const Marks passing = file_.marks();
    const std::uint8_t* record = ahead.data();
    std::size_t at = at_;
    std::uint64_t time = stamp_in(record);
    std::uint64_t taken_time = 0;
    while (record <= last_start) {
      prefetch_ahead(record);
      if (!passing.has(at) && !passes_check(at)) [[unlikely]]
        break;
      const wire::Frame frame(record + stamp_size, nullptr);
      const std::size_t length = stamp_size + frame.size();
      const std::uint64_t later = stamp_in(record + length);
      if (!is_time(time) || later == 0 || !follows(time, later) ||
          !take({record, length}, frame, time)) [[unlikely]]
        break;
      taken_time = std::exchange(time, later);
      at += length;
      record += length;
    }
    if (std::exchange(at_, at) != at) last_stamp_ = taken_time;
  }

  /// Has the loader mark each record whose frame passes its checksum.
  void use(PieceLoader& loader);

  /// Lets the scanner go on in a source that has grown.
  void extend() { file_.extend(); }

  const Window& window() const { return file_; }

  /// Fills `times` with the stamps of what seem to be the next records, unchecked. Returns how
  /// many. It throws `SourceFailed`.
  std::size_t peek_times(std::span<std::int64_t> times) const;

 private:
  static constexpr std::size_t max_record_size = stamp_size + wire::max_frame_size;

  static bool is_time(std::uint64_t stamp) { return stamp < year_2106; }
  static bool follows(std::uint64_t earlier, std::uint64_t later) {
    constexpr std::uint64_t max_step_back = 10 * microseconds_per_second;
    constexpr std::uint64_t max_step_forward = 3600 * microseconds_per_second;
    return later - earlier + max_step_back <= max_step_back + max_step_forward;
  }
  std::uint64_t stamp_in(const std::uint8_t* record) const {
    const std::uint64_t value = load_stamp(record);
    return little_endian_ ? __builtin_bswap64(value) : value;
  }

  // Arguments named `at` are offsets at which a record might begin.
  std::uint64_t stamp(std::size_t at) const;
  wire::Frame frame(std::size_t at) const;
  std::size_t claimed_end(std::size_t at) const;
  std::size_t whole_end(std::size_t at) const;
  wire::FrameCheck check(std::size_t at) const;
  bool passes_check(std::size_t at) const;
  bool is_continued(std::size_t at, std::size_t end) const;
  bool continues_time(std::size_t at) const;
  bool begins_run(std::size_t at) const;
  bool is_trusted_record(std::size_t at) const;
  bool hides_records(std::size_t at, std::size_t end) const;
  bool is_failed_record(std::size_t at) const;
  bool is_dialect_difference(std::size_t at);
  bool begins_like_record(std::size_t at, std::size_t end) const;
  bool is_text(std::size_t at, std::size_t end) const;

  void find_byte_order();
  bool next_checked(TlogEntry& entry);
  TlogEntry take_checked();
  void find_gap_end();
  TlogEntry take_frame(std::size_t end, const wire::MessageSpec* spec);
  TlogEntry take_failed_record();
  TlogEntry take_from_gap();
  TlogEntry take_damage(std::size_t end, Damage::Kind cause);

  Window file_;
  const wire::MessageTable* messages_;
  bool little_endian_ = false;
  std::size_t at_ = 0;
  std::size_t gap_end_ = 0;      // If this is beyond `at_`, records resume here.
  std::size_t zeros_begin_ = 0;  // The zeros at the end of that gap begin here.
  std::optional<std::uint64_t> last_stamp_;

  struct Mismatch {
    std::uint8_t crc_extra;
    bool is_repeated;
  };
  std::map<wire::MessageId, Mismatch> mismatches_;
};

/// Tells whether these bytes hold a tlog's record, or begin as one does. It returns false if their
/// source fails.
bool looks_like_tlog(const Window& file, const wire::MessageTable& messages);
inline bool looks_like_tlog(wire::Bytes file, const wire::MessageTable& messages) {
  return looks_like_tlog(Window(file), messages);
}

}  // namespace mavloom::log
