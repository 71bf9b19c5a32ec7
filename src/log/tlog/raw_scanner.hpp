#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "log/source/window.hpp"
#include "mavloom/log/tlog_frames.hpp"
#include "mavloom/wire/checksum.hpp"

namespace mavloom::log {

/// Cuts a capture of frames without stamps into records and damage, as `TlogScanner` cuts a tlog.
class RawScanner {
 public:
  RawScanner(Window file, const wire::MessageTable& messages)
      : file_(std::move(file)), messages_(&messages) {}

  /// Returns false at the end of the file, and throws `SourceFailed`. It sets no time.
  bool next_or_throw(TlogEntry& entry);

  void use(PieceLoader& loader) { file_.use(loader); }
  void extend() { file_.extend(); }
  const Window& window() const { return file_; }

 private:
  // Arguments named `at` are offsets at which a frame might begin.
  wire::FrameCheck check(std::size_t at) const;
  wire::Frame frame(std::size_t at, const wire::MessageSpec* spec) const;
  std::size_t find_valid(std::size_t at, std::size_t end) const;
  std::size_t find_hidden(std::size_t at, std::size_t end) const;
  bool is_bounded(std::size_t at) const;
  bool is_dialect_difference(wire::Frame failed);

  TlogEntry take_failed(const wire::FrameCheck& checked);
  TlogEntry take_gap(std::size_t end);
  TlogEntry take_damage(std::size_t end, Damage::Kind cause);

  Window file_;
  const wire::MessageTable* messages_;
  std::size_t at_ = 0;
  std::map<wire::MessageId, std::uint8_t> implied_extras_;
};

/// Tells whether a frame lies in the first `size` bytes, and frames there or soon after follow each
/// other without stamps. It throws `SourceFailed`.
bool looks_like_raw_capture(ByteSource& file, std::size_t size, const wire::MessageTable& messages);

}  // namespace mavloom::log
