#include <algorithm>
#include <array>

#include "log/source/detect.hpp"
#include "log/tlog/raw_scanner.hpp"
#include "log/tlog/scanner.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/log/tlog_frames.hpp"

namespace mavloom::log {

/// Gives the frames of a raw capture the time that has passed on its first vehicle's clock.
class RawFrames {
 public:
  RawFrames(ByteSource& file, const wire::MessageTable& messages)
      : scanner_(Window(file), messages) {}

  std::optional<TlogEntry> next() {
    TlogEntry entry;
    try {
      if (has_failed_ || !scanner_.next_or_throw(entry)) return std::nullopt;
    } catch (const SourceFailed&) {
      has_failed_ = true;
      return std::nullopt;
    }
    if (!entry.damage) advance(*entry.frame);
    entry.time = WallTime(std::chrono::milliseconds(elapsed_ms_));
    return entry;
  }

 private:
  // These are stamped as they are sent, and begin with that time: ATTITUDE and its quaternion, the
  // local and global position, RC_CHANNELS_RAW, RC_CHANNELS and HIGH_LATENCY2.
  static constexpr std::array<wire::MessageId, 7> timed_ids = {30, 31, 32, 33, 35, 65, 235};
  static constexpr wire::MessageId global_position_id = 33;
  static constexpr std::int64_t max_disorder_ms = 5'000;
  static constexpr std::int64_t max_silence_ms = 3'600'000;

  void advance(wire::Frame frame) {
    if (std::ranges::count(timed_ids, frame.id()) == 0) return;
    std::int64_t boot_ms = 0;
    for (std::size_t i = sizeof(std::uint32_t); i-- > 0;)
      boot_ms = boot_ms * 256 + frame.payload_byte(i);
    if (boot_ms == 0 || frame.source() != vehicle_.value_or(frame.source())) return;
    // INAV stamps its global position in microseconds, so that serves only while nothing else does.
    const bool is_global_position = frame.id() == global_position_id;
    if (is_global_position && has_other_clock_) return;
    const bool is_same_clock = vehicle_ && has_other_clock_ != is_global_position;
    const std::int64_t step_ms = is_same_clock ? boot_ms - latest_ms_ : 0;
    has_other_clock_ = !is_global_position;
    vehicle_ = frame.source();
    if (step_ms < 0 && step_ms > -max_disorder_ms) return;
    if (step_ms > 0 && step_ms < max_silence_ms) elapsed_ms_ += step_ms;
    latest_ms_ = boot_ms;
  }

  RawScanner scanner_;
  std::optional<wire::Address> vehicle_;
  std::int64_t latest_ms_ = 0;
  std::int64_t elapsed_ms_ = 0;
  bool has_other_clock_ = false;
  bool has_failed_ = false;
};

TlogFrames::TlogFrames(ByteSource& file, const wire::MessageTable& messages) {
  if (detect_format(file, messages) == Format::mavlink_raw) {
    raw_ = std::make_unique<RawFrames>(file, messages);
  } else {
    scanner_ = std::make_unique<TlogScanner>(file, messages);
  }
}
TlogFrames::TlogFrames(TlogFrames&&) noexcept = default;
TlogFrames& TlogFrames::operator=(TlogFrames&&) noexcept = default;
TlogFrames::~TlogFrames() = default;

std::optional<TlogEntry> TlogFrames::next() { return raw_ ? raw_->next() : scanner_->next(); }

bool is_tlog(ByteSource& file, const wire::MessageTable& messages) {
  const auto format = detect_format(file, messages);
  return format && is_telemetry(*format);
}

Result<std::shared_ptr<ByteSource>> open_tlog(const std::string& path,
                                              const wire::MessageTable& messages) {
  auto opened = open_log(path, messages);
  if (!opened) return opened;
  ByteSource& file = **opened;
  const auto format = detect_format(file, messages);
  if (format && is_telemetry(*format)) return opened;
  const std::string cause =
      format ? "it is an on-board log (" + std::string(name_of(*format)) + "), not a tlog"
             : explain_other_format(file, "a tlog or a raw capture of MAVLink frames");
  if (const Result<> read = file.check(); !read) return fail(read.error());
  return fail(ErrorCode::invalid_data, "cannot read " + file.name() + ": " + cause);
}

}  // namespace mavloom::log
