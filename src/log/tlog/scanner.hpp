#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "log/source/window.hpp"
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

  /// Lets the scanner go on in a source that has grown.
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
