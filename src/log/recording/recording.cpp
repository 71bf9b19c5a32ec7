#include "log/recording/recording.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "log/tlog/stamp.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {
namespace {

std::size_t queued_record_size(wire::Bytes records, std::size_t at) {
  return stamp_size + wire::Frame(&records[at + stamp_size], nullptr).size();
}

struct WholeRecords {
  std::size_t bytes = 0;
  std::uint64_t count = 0;
};

WholeRecords whole_records(wire::Bytes records, std::size_t limit) {
  WholeRecords whole;
  while (whole.bytes < limit) {
    const std::size_t end = whole.bytes + queued_record_size(records, whole.bytes);
    if (end > limit) break;
    whole = {end, whole.count + 1};
  }
  return whole;
}

std::string write_trouble(const std::string& path, int error) {
  return fmt::format("cannot write {}: {}", path, base::system_error_text(error));
}

}  // namespace

Recording::Recording(RecordingConfig config, Notify notify, std::unique_ptr<Disk> disk)
    : config_(std::move(config)),
      notify_(notify ? std::move(notify) : [](const std::string&) {}),
      disk_(std::move(disk)) {}

void Recording::write(wire::Bytes records) {
  if (records.empty()) return;
  if (file_ && file_->is_deleted()) {
    notify_(fmt::format("{} was deleted while it was being recorded", status_.path));
    end_file();
  }
  const bool has_room = folder_.make_room(records.size(), status_.path);
  if (!has_room) {
    report(fmt::format("{} is down to the {} bytes that are to stay free", config_.folder,
                       config_.min_free_bytes));
  }
  while (has_room && !records.empty()) {
    const WallTime time(std::chrono::microseconds(load_stamp(records.data())));
    if (!file_ && !begin_file(time)) break;
    const std::size_t share = share_of_file(records);
    const std::size_t kept = append(records.first(share));
    records = records.subspan(kept);
    if (kept < share) break;
    if (!records.empty()) end_file();
  }
  status_.frames_dropped += whole_records(records, records.size()).count;
}

void Recording::count_overflow(std::uint64_t frames) {
  if (frames == 0) return;
  if (!batch_had_trouble_) report(fmt::format("the disk of {} is too slow", config_.folder));
  status_.frames_dropped += frames;
}

void Recording::end_batch() {
  if (std::exchange(batch_had_trouble_, false) || !status_.failing) return;
  status_.failing = false;
  notify_(fmt::format("recording again, after dropping {} frames",
                      status_.frames_dropped - dropped_before_trouble_));
}

void Recording::sync() {
  if (const int error = file_ ? file_->start_sync() : 0; error != 0) {
    report(write_trouble(status_.path, error));
    if (!means_full(error)) end_file();
  }
}

void Recording::end_file() {
  if (!file_) return;
  if (file_bytes_ == 0) {
    disk_->remove(status_.path);
  } else if (const int error = file_->finish(config_.numbered); error != 0) {
    report(write_trouble(status_.path, error));
  }
  file_.reset();
  status_.path.clear();
}

std::size_t Recording::share_of_file(wire::Bytes records) {
  const auto max_microseconds = static_cast<std::uint64_t>(
      std::chrono::ceil<std::chrono::microseconds>(config_.max_file_duration).count());
  std::size_t share = 0;
  while (share < records.size()) {
    const std::size_t end = share + queued_record_size(records, share);
    const std::uint64_t stamp = load_stamp(&records[share]);
    if (file_bytes_ + share > 0) {  // An empty file always takes a record.
      // Adding up the steps forward keeps a clock that is set back from prolonging a file.
      if (stamp > last_stamp_) file_microseconds_ += stamp - last_stamp_;
      if (max_microseconds > 0 && file_microseconds_ >= max_microseconds) break;
      if (config_.max_file_bytes > 0 && file_bytes_ + end > config_.max_file_bytes) break;
    }
    last_stamp_ = stamp;
    share = end;
  }
  return share;
}

bool Recording::begin_file(WallTime time) {
  auto created = folder_.create(time, ".tlog");
  if (!created) {
    report(std::move(created.error().message));
    return false;
  }
  file_ = std::move(created->file);
  status_.path = std::move(created->path);
  file_bytes_ = 0;
  file_microseconds_ = 0;
  return true;
}

std::size_t Recording::append(wire::Bytes records) {
  const auto [written, error] = file_->append(records);
  const WholeRecords kept = whole_records(records, written);
  // Old recordings are deleted only once the new file holds something.
  if (file_bytes_ == 0 && kept.bytes > 0) {
    ++status_.files;
    notify_(fmt::format("recording to {}", status_.path));
    folder_.limit_count(status_.path);
  }
  file_bytes_ += kept.bytes;
  status_.bytes += kept.bytes;
  status_.frames_written += kept.count;
  if (error != 0) {
    report(write_trouble(status_.path, error));
    const bool is_whole = kept.bytes == written || file_->truncate(file_bytes_) == 0;
    // A full disk may get space again. After any other fault, a new file is more likely to work.
    if (!is_whole || !means_full(error)) end_file();
  }
  return kept.bytes;
}

void Recording::report(std::string trouble) {
  if (!status_.failing) {
    dropped_before_trouble_ = status_.frames_dropped;
    notify_(fmt::format("recording is losing frames: {}", trouble));
  }
  status_.failing = true;
  status_.last_error = std::move(trouble);
  batch_had_trouble_ = true;
}

}  // namespace mavloom::log
