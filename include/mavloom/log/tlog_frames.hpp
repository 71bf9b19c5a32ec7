#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/base/time.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/damage.hpp"
#include "mavloom/wire/frame.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::log {

/// One part of a tlog: a record with its stamp, or damage.
struct TlogEntry {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  /// It is empty for a record, whose frame has passed its checksum.
  std::optional<Damage::Kind> damage;
  /// A record's frame, or the unchecked frame of an `unknown_message`, whose `spec()` is null.
  std::optional<wire::Frame> frame;
  /// The stamp of `frame`, as written. Stamps can step either way. A raw capture has none, so there
  /// this counts from 0 by the times since boot that its first vehicle sends.
  WallTime time;
  /// This is the same as `Damage::message_id`.
  std::optional<wire::MessageId> message_id;
  /// The frame of a `dialect_difference`, whose `spec()` is null.
  std::optional<wire::Frame> other_dialect_frame;
};

class RawFrames;
class TlogScanner;

/// Reads a tlog or a raw capture as a link would have delivered it. Unlike `Reader`, it decodes no
/// fields, and also gives the frames that the dialect does not know. Both arguments must outlive
/// it.
class TlogFrames {
 public:
  TlogFrames(ByteSource& file, const wire::MessageTable& messages);
  TlogFrames(TlogFrames&&) noexcept;
  TlogFrames& operator=(TlogFrames&&) noexcept;
  ~TlogFrames();

  /// Each entry begins where the last ended, and its frame is valid until the next call. It is
  /// empty at the end of the file, or once the source has failed; the source's `check` tells which.
  std::optional<TlogEntry> next();

  /// It is false for a raw capture.
  bool has_stamps() const { return !raw_; }

 private:
  std::unique_ptr<TlogScanner> scanner_;
  std::unique_ptr<RawFrames> raw_;
};

/// Tells whether the bytes are a tlog or a raw capture. It is false if they cannot be read.
bool is_tlog(ByteSource& file, const wire::MessageTable& messages);

/// Opens a tlog or a raw capture as `open_log` does. The error for any other file says what it is.
Result<std::shared_ptr<ByteSource>> open_tlog(const std::string& path,
                                              const wire::MessageTable& messages);

}  // namespace mavloom::log
