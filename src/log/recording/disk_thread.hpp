#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "mavloom/log/recorder.hpp"

namespace mavloom::log {

/// A sink does the work of a `DiskThread`'s queue. It is called on that thread alone.
class DiskSink {
 public:
  virtual ~DiskSink() = default;

  /// Writes these records, or counts those that it could not.
  virtual void write(wire::Bytes records) = 0;

  /// Counts records that were lost before they came here.
  virtual void count_overflow(std::uint64_t records) = 0;

  virtual void end_batch() = 0;
  virtual void sync() = 0;
  virtual void end_file() = 0;
  virtual const RecordingStatus& status() const = 0;
};

/// A bounded queue, and the thread that takes it to the disk. Only `flush` and the destructor,
/// which writes what is queued, ever wait for the disk.
class DiskThread {
 public:
  static Result<std::unique_ptr<DiskThread>> start(std::unique_ptr<DiskSink> sink);
  ~DiskThread();

  /// Queues one record, made of both parts. Returns false, and counts it, if there is no room.
  bool write(wire::Bytes head, wire::Bytes body);

  /// What is written from now on goes to another file.
  void end_file();

  void flush();
  RecordingStatus status() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Batch {
    Batch() { records.reserve(Recorder::queue_bytes); }

    bool empty() const { return records.empty() && file_ends.empty(); }

    std::vector<std::uint8_t> records;
    std::vector<std::size_t> file_ends;  // Offsets in `records`.
    std::uint64_t overflow = 0;
  };

  explicit DiskThread(std::unique_ptr<DiskSink> sink);

  void run();
  bool take_batch(std::optional<Clock::time_point> sync_due);
  void write_batch();
  void publish();

  const std::unique_ptr<DiskSink> sink_;  // Only the writer uses it.

  // This is never held while the disk is used.
  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;
  Batch queued_;
  Batch writing_;  // Changed only by the writer, which may therefore read it unlocked.
  RecordingStatus published_;
  std::uint64_t batches_taken_ = 0;
  std::uint64_t batches_done_ = 0;
  bool hurried_ = false;
  bool stopping_ = false;

  std::thread writer_;
};

}  // namespace mavloom::log
