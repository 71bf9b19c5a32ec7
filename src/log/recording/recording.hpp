#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "log/recording/disk.hpp"
#include "log/recording/disk_thread.hpp"
#include "log/recording/recording_folder.hpp"
#include "mavloom/log/recorder.hpp"

namespace mavloom::log {

/// Puts whole tlog records into a series of files, on the recorder's own thread.
class Recording final : public DiskSink {
 public:
  Recording(RecordingConfig config, Notify notify, std::unique_ptr<Disk> disk);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  Result<> prepare() { return folder_.prepare(); }

  void write(wire::Bytes records) override;
  void count_overflow(std::uint64_t frames) override;

  /// Says that recording has resumed, if it had paused and lost nothing since the last call.
  void end_batch() override;

  void sync() override;
  void end_file() override;

  const RecordingStatus& status() const override { return status_; }

 private:
  /// Returns how many of the leading bytes belong in the open file.
  std::size_t share_of_file(wire::Bytes records);
  bool begin_file(WallTime time);

  /// Returns how many bytes the file kept.
  std::size_t append(wire::Bytes records);
  void report(std::string trouble);

  const RecordingConfig config_;
  const Notify notify_;
  const std::unique_ptr<Disk> disk_;
  RecordingFolder folder_{config_, *disk_, notify_, {".tlog"}};

  std::unique_ptr<DiskFile> file_;
  std::uint64_t file_bytes_ = 0;
  std::uint64_t file_microseconds_ = 0;
  std::uint64_t last_stamp_ = 0;

  RecordingStatus status_;
  std::uint64_t dropped_before_trouble_ = 0;
  bool batch_had_trouble_ = false;
};

/// This is `Recorder::open` with a disk of the caller's choice.
Result<std::unique_ptr<Recorder>> open_recorder(RecordingConfig config, Notify notify,
                                                std::unique_ptr<Disk> disk);

}  // namespace mavloom::log
