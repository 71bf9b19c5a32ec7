#include "log/recording/disk_thread.hpp"

#include <fmt/core.h>

#include "mavloom/os/signals.hpp"

namespace mavloom::log {
namespace {

// Frames gather for this long, or until they are this many bytes, to share a system call.
constexpr auto gathering_time = std::chrono::milliseconds(100);
constexpr std::size_t gathering_bytes = std::size_t{128} << 10U;
constexpr auto sync_interval = std::chrono::seconds(5);

}  // namespace

Result<std::unique_ptr<DiskThread>> DiskThread::start(std::unique_ptr<DiskSink> sink) {
  try {
    return std::unique_ptr<DiskThread>(new DiskThread(std::move(sink)));
  } catch (const std::system_error& error) {
    return fail(ErrorCode::io, fmt::format("cannot start the recorder's thread: {}", error.what()));
  }
}

DiskThread::DiskThread(std::unique_ptr<DiskSink> sink) : sink_(std::move(sink)) {
  writer_ = os::start_thread_without_signals([this] { run(); });
}

DiskThread::~DiskThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_.notify_one();
  writer_.join();
}

bool DiskThread::write(wire::Bytes head, wire::Bytes body) {
  std::unique_lock lock(mutex_);
  auto& records = queued_.records;
  const std::size_t before = records.size();
  const std::size_t after = before + head.size() + body.size();
  if (after > Recorder::queue_bytes) {
    ++queued_.overflow;
    return false;
  }
  records.insert(records.end(), head.begin(), head.end());
  records.insert(records.end(), body.begin(), body.end());
  lock.unlock();
  if (before == 0 || (before < gathering_bytes && after >= gathering_bytes)) work_.notify_one();
  return true;
}

void DiskThread::end_file() {
  const std::lock_guard lock(mutex_);
  auto& ends = queued_.file_ends;
  if (ends.empty() || ends.back() != queued_.records.size()) {
    ends.push_back(queued_.records.size());
  }
  work_.notify_one();
}

void DiskThread::flush() {
  std::unique_lock lock(mutex_);
  const std::uint64_t awaited = batches_taken_ + (queued_.empty() ? 0 : 1);
  hurried_ = !queued_.empty();
  work_.notify_one();
  progress_.wait(lock, [&] { return batches_done_ >= awaited; });
}

RecordingStatus DiskThread::status() const {
  const std::lock_guard lock(mutex_);
  RecordingStatus status = published_;
  // Frames dropped at the queue are counted here, as the writer may be blocked by the disk.
  if (const std::uint64_t overflow = queued_.overflow + writing_.overflow; overflow > 0) {
    status.frames_dropped += overflow;
    status.failing = true;
    status.last_error = "the disk is too slow";
  }
  return status;
}

void DiskThread::run() {
  std::optional<Clock::time_point> sync_due;
  for (bool last = false; !last;) {
    last = take_batch(sync_due);
    if (!writing_.empty()) write_batch();
    if (sync_due && Clock::now() >= *sync_due) {
      sink_->sync();
      sync_due.reset();
    } else if (!sync_due && !writing_.empty()) {
      sync_due = Clock::now() + sync_interval;
    }
    publish();
  }
  sink_->end_file();
}

// Returns whether this batch is the last. The batch is empty if the wait ended only for a sync.
bool DiskThread::take_batch(std::optional<Clock::time_point> sync_due) {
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

void DiskThread::write_batch() {
  const wire::Bytes records = writing_.records;
  std::size_t begin = 0;
  for (const std::size_t end : writing_.file_ends) {
    sink_->write(records.subspan(begin, end - begin));
    sink_->end_file();
    begin = end;
  }
  sink_->write(records.subspan(begin));
  sink_->count_overflow(writing_.overflow);
  if (!records.empty()) sink_->end_batch();
}

void DiskThread::publish() {
  const std::lock_guard lock(mutex_);
  published_ = sink_->status();
  writing_.records.clear();
  writing_.file_ends.clear();
  writing_.overflow = 0;
  ++batches_done_;
  progress_.notify_all();
}

}  // namespace mavloom::log
