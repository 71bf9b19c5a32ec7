#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "log/source/window.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/log/damage.hpp"
#include "mavloom/wire/checksum.hpp"
#include "mavloom/wire/frame.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::log {

/// One stretch of a tlog: a record, stamp included, or damage.
struct TlogEntry {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  /// Empty for a record, whose frame has passed its checksum.
  std::optional<Damage::Kind> damage;
  /// A record's frame, or the unchecked frame of an `unknown_message`, whose `spec()` is null.
  std::optional<wire::Frame> frame;
  /// The stamp of `frame`, as written. Stamps can step either way.
  WallTime time;
  /// What `Damage::message_id` says.
  std::optional<wire::MessageId> message_id;
  /// The frame of a `dialect_difference`, whose `spec()` is null.
  std::optional<wire::Frame> other_dialect_frame;
};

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

  /// Empty at the end of the file, or once its source has failed: ask the source's `check` which.
  std::optional<TlogEntry> next();

  /// The same, and faster. False at the end of the file. It throws `SourceFailed`.
  bool next_or_throw(TlogEntry& entry);

  /// Goes on in a source that has grown.
  void extend() { file_.extend(); }

  const Window& window() const { return file_; }

  /// Fills `times` with the stamps of what seem to be the next records, unchecked. Returns how
  /// many. It throws `SourceFailed`.
  std::size_t peek_times(std::span<std::int64_t> times) const;

 private:
  std::uint64_t stamp_in(const std::uint8_t* record) const;
  // Arguments named `at` are offsets at which a record might begin.
  std::uint64_t stamp(std::size_t at) const;
  wire::Frame frame(std::size_t at) const;
  std::size_t claimed_end(std::size_t at) const;
  std::size_t whole_end(std::size_t at) const;
  wire::FrameCheck check(std::size_t at) const;
  bool passes_check(std::size_t at) const;
  bool is_continued(std::size_t at, std::size_t end) const;
  bool keeps_time(std::size_t at) const;
  bool begins_run(std::size_t at) const;
  bool is_trusted_record(std::size_t at) const;
  bool hides_records(std::size_t at, std::size_t end) const;
  bool is_failed_record(std::size_t at) const;
  bool is_dialect_difference(std::size_t at);
  bool begins_like_record(std::size_t at, std::size_t end) const;
  bool is_text(std::size_t at, std::size_t end) const;

  void find_byte_order();
  bool next_with_care(TlogEntry& entry);
  TlogEntry take_with_care();
  void find_gap_end();
  TlogEntry take_frame(std::size_t end, const wire::MessageSpec* spec);
  TlogEntry take_failed_record();
  TlogEntry take_from_gap();
  TlogEntry take_damage(std::size_t end, Damage::Kind cause);

  Window file_;
  const wire::MessageTable* messages_;
  bool little_endian_ = false;
  std::size_t at_ = 0;
  std::size_t gap_end_ = 0;      // While beyond `at_`, where records resume.
  std::size_t zeros_begin_ = 0;  // Where the zeros begin that end that gap.
  std::optional<std::uint64_t> last_stamp_;

  struct Mismatch {
    std::uint8_t crc_extra;
    bool is_repeated;
  };
  std::map<wire::MessageId, Mismatch> mismatches_;
};

/// Whether these bytes hold a tlog's record, or begin as one does. False if their source fails.
bool looks_like_tlog(const Window& file, const wire::MessageTable& messages);
inline bool looks_like_tlog(wire::Bytes file, const wire::MessageTable& messages) {
  return looks_like_tlog(Window(file), messages);
}

}  // namespace mavloom::log
