#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

struct RecordingConfig {
  std::string folder;
  /// Record only between `set_armed(true)` and `set_armed(false)`, a file each time.
  bool while_armed = false;
  /// A new file begins before this size would be passed. 0: no limit.
  std::uint64_t max_file_bytes = std::uint64_t{1} << 30U;
  /// A new file begins after this long. 0: no limit.
  Duration max_file_duration{0};
  /// Recording pauses rather than leave less than this free. 0: it may fill the disk.
  std::uint64_t min_free_bytes = 0;
  /// The oldest recordings beyond this count are deleted. 0: no limit.
  std::size_t max_files = 0;
  /// It says whether the oldest recordings are deleted to keep `min_free_bytes`.
  bool delete_old = false;
  /// Name files as mavlink-router does, NNNNN-YYYY-MM-DD_HH-MM-SS.tlog in local time, and make
  /// them read-only when finished. Otherwise: mavloom-NNNNN-YYYY-MM-DD_HH-MM-SSZ.tlog, in UTC.
  bool numbered = false;

  friend bool operator==(const RecordingConfig&, const RecordingConfig&) = default;
};

struct RecordingStatus {
  /// The open file. It is empty before the first frame, and between flights.
  std::string path;
  std::uint64_t frames_written = 0;
  /// Lost to a slow, full or failing disk.
  std::uint64_t frames_dropped = 0;
  /// SETUP_SIGNING frames, which hold a secret key.
  std::uint64_t frames_withheld = 0;
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
  /// It says whether the latest frames were lost.
  bool failing = false;
  /// The latest trouble, kept after it has passed.
  std::string last_error;
};

/// Records frames as tlogs. A thread of its own does the writing, so `write`, `set_armed` and
/// `status` never wait for the disk: what it cannot take is dropped and counted, and recording
/// resumes by itself. Any thread may call any member. Destroying it writes what is queued.
/// It is not for deriving from: later releases may add members.
class Recorder {
 public:
  /// How much may wait for a slow disk.
  static constexpr std::size_t queue_bytes = std::size_t{2} << 20U;

  /// Makes the folder, and fails if files cannot be made in it. The first frame begins a file.
  /// `on_notice` may be empty. It is told, on the writer's thread, of each file begun or deleted
  /// and of each pause and resumption; it must not call `flush`.
  static Result<std::unique_ptr<Recorder>> open(RecordingConfig config,
                                                std::function<void(std::string)> on_notice);

  virtual ~Recorder() = default;

  /// Copies the frame into the queue. It reaches the system within a tenth of a second.
  virtual void write(wire::Frame frame, WallTime time) = 0;

  /// Matters only with `while_armed`. It starts disarmed.
  virtual void set_armed(bool armed) = 0;

  /// Waits until everything queued so far has been written or dropped.
  virtual void flush() = 0;

  virtual RecordingStatus status() const = 0;
};

}  // namespace mavloom::log
