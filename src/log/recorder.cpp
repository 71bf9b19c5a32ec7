#include "mavloom/log/recorder.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

#include "log/recording.hpp"
#include "log/tlog_stamp.hpp"

namespace mavloom::log {
namespace {

using Clock = std::chrono::steady_clock;

constexpr wire::MessageId setup_signing_id = 256;

// Frames gather for this long, or until they are this many bytes, to share a system call.
constexpr auto gathering_time = std::chrono::milliseconds(100);
constexpr std::size_t gathering_bytes = std::size_t{128} << 10U;
constexpr auto sync_interval = std::chrono::seconds(5);

struct Batch {
  Batch() { records.reserve(Recorder::queue_bytes); }

  bool empty() const { return records.empty() && file_ends.empty(); }

  std::vector<std::uint8_t> records;
  std::vector<std::size_t> file_ends;  // Offsets in `records` at which the vehicle disarmed.
  std::uint64_t overflow = 0;
};

// Threads started meanwhile leave signals to the program's own, and get an error in place of
// SIGXFSZ.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

class ThreadedRecorder final : public Recorder {
 public:
  ThreadedRecorder(bool while_armed, std::unique_ptr<Recording> recording)
      : while_armed_(while_armed), recording_(std::move(recording)) {
    const SignalsBlocked blocked;
    writer_ = std::thread([this] { run(); });
  }

  ~ThreadedRecorder() override {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_.notify_one();
    writer_.join();
  }

  void write(wire::Frame frame, WallTime time) override {
    const auto stamp = stamp_for(time);
    const wire::Bytes bytes = frame.bytes();

    std::unique_lock lock(mutex_);
    if (while_armed_ && !armed_) return;
    auto& records = queued_.records;
    const std::size_t before = records.size();
    const std::size_t after = before + stamp_size + bytes.size();
    if (frame.id() == setup_signing_id) {
      ++withheld_;
    } else if (after > queue_bytes) {
      ++queued_.overflow;
    } else {
      records.insert(records.end(), stamp.begin(), stamp.end());
      records.insert(records.end(), bytes.begin(), bytes.end());
      lock.unlock();
      if (before == 0 || (before < gathering_bytes && after >= gathering_bytes)) work_.notify_one();
    }
  }

  void set_armed(bool armed) override {
    const std::lock_guard lock(mutex_);
    const bool was_armed = std::exchange(armed_, armed);
    if (!while_armed_ || armed || !was_armed) return;
    auto& ends = queued_.file_ends;
    if (ends.empty() || ends.back() != queued_.records.size()) {
      ends.push_back(queued_.records.size());
    }
    work_.notify_one();
  }

  void flush() override {
    std::unique_lock lock(mutex_);
    const std::uint64_t awaited = batches_taken_ + (queued_.empty() ? 0 : 1);
    hurried_ = !queued_.empty();
    work_.notify_one();
    progress_.wait(lock, [&] { return batches_done_ >= awaited; });
  }

  RecordingStatus status() const override {
    const std::lock_guard lock(mutex_);
    RecordingStatus status = published_;
    status.frames_withheld = withheld_;
    // A writer that is stuck in the disk cannot tell of these.
    if (const std::uint64_t overflow = queued_.overflow + writing_.overflow; overflow > 0) {
      status.frames_dropped += overflow;
      status.failing = true;
      status.last_error = "the disk is too slow";
    }
    return status;
  }

 private:
  void run() {
    std::optional<Clock::time_point> sync_due;
    for (bool last = false; !last;) {
      last = take_batch(sync_due);
      if (!writing_.empty()) write_batch();
      if (sync_due && Clock::now() >= *sync_due) {
        recording_->sync();
        sync_due.reset();
      } else if (!sync_due && !writing_.empty()) {
        sync_due = Clock::now() + sync_interval;
      }
      publish();
    }
    recording_->end_file();
  }

  // Returns whether it is the last. It is empty if it is only time to sync.
  bool take_batch(std::optional<Clock::time_point> sync_due) {
    std::unique_lock lock(mutex_);
    const auto has_work = [&] { return stopping_ || !queued_.empty(); };
    if (sync_due) {
      work_.wait_until(lock, *sync_due, has_work);
    } else {
      work_.wait(lock, has_work);
    }
    work_.wait_for(lock, gathering_time, [&] {
      return stopping_ || hurried_ || queued_.empty() || queued_.records.size() >= gathering_bytes;
    });
    std::swap(queued_, writing_);
    hurried_ = false;
    ++batches_taken_;
    return stopping_;
  }

  void write_batch() {
    const wire::Bytes records = writing_.records;
    std::size_t begin = 0;
    for (const std::size_t end : writing_.file_ends) {
      recording_->write(records.subspan(begin, end - begin));
      recording_->end_file();
      begin = end;
    }
    recording_->write(records.subspan(begin));
    recording_->count_overflow(writing_.overflow);
    if (!records.empty()) recording_->end_batch();
  }

  void publish() {
    const std::lock_guard lock(mutex_);
    published_ = recording_->status();
    writing_.records.clear();
    writing_.file_ends.clear();
    writing_.overflow = 0;
    ++batches_done_;
    progress_.notify_all();
  }

  const bool while_armed_;
  const std::unique_ptr<Recording> recording_;  // The writer's alone.

  // Never held while the disk is used.
  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable progress_;
  Batch queued_;
  Batch writing_;  // Changed only by the writer, which may therefore read it unlocked.
  RecordingStatus published_;
  std::uint64_t withheld_ = 0;
  std::uint64_t batches_taken_ = 0;
  std::uint64_t batches_done_ = 0;
  bool armed_ = false;
  bool hurried_ = false;
  bool stopping_ = false;

  std::thread writer_;
};

}  // namespace

Result<std::unique_ptr<Recorder>> open_recorder(RecordingConfig config, Notify notify,
                                                std::unique_ptr<Disk> disk) {
  const bool while_armed = config.while_armed;
  auto recording =
      std::make_unique<Recording>(std::move(config), std::move(notify), std::move(disk));
  if (auto prepared = recording->prepare(); !prepared) return fail(prepared.error());
  try {
    return std::make_unique<ThreadedRecorder>(while_armed, std::move(recording));
  } catch (const std::system_error& error) {
    return fail(fmt::format("cannot start the recorder's thread: {}", error.what()));
  }
}

Result<std::unique_ptr<Recorder>> Recorder::open(RecordingConfig config,
                                                 std::function<void(std::string)> on_notice) {
  return open_recorder(std::move(config), std::move(on_notice), make_system_disk());
}

}  // namespace mavloom::log
