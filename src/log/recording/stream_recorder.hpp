#pragma once

#include <atomic>
#include <memory>

#include "log/recording/disk_thread.hpp"
#include "log/recording/recording_folder.hpp"

namespace mavloom::log {

/// Records flight stacks' own logs, .ulg or .bin by their content, and never waits for the disk.
///
/// Such a log defines its records as it goes, so nothing after a loss could be trusted: a file ends
/// at the first byte that the disk does not take.
class StreamRecorder {
 public:
  /// A notice that is a warning begins with this.
  static constexpr std::string_view trouble_prefix = "the flight stack's log is cut short: ";

  /// `notify` is called on the writer's thread. The limits on a file's size and duration are
  /// unused.
  static Result<std::unique_ptr<StreamRecorder>> open(RecordingConfig config, Notify notify,
                                                      std::unique_ptr<Disk> disk);

  void begin(WallTime time);
  void write(wire::Bytes bytes);
  void end() { thread_->end_file(); }

  /// Tells whether the log that was begun last has been cut short.
  bool is_cut() const;

  void flush() { thread_->flush(); }
  RecordingStatus status() const { return thread_->status(); }

 private:
  class Sink;
  StreamRecorder() = default;

  std::atomic<WallTime> begun_at_{};
  std::atomic<std::uint64_t> last_cut_log_ = 0;  // Logs that hold something count from 1.
  std::uint64_t logs_ = 0;
  bool is_empty_ = true;
  bool has_overflowed_ = false;
  std::unique_ptr<DiskThread> thread_;
};

}  // namespace mavloom::log
