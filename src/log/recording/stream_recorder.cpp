#include "log/recording/stream_recorder.hpp"

#include <fmt/core.h>

#include "mavloom/base/text.hpp"

namespace mavloom::log {

class StreamRecorder::Sink final : public DiskSink {
 public:
  Sink(StreamRecorder& owner, RecordingConfig config, Notify notify, std::unique_ptr<Disk> disk)
      : owner_(owner),
        config_(std::move(config)),
        notify_(std::move(notify)),
        disk_(std::move(disk)) {}

  Result<> prepare() { return folder_.prepare(); }

  void write(wire::Bytes bytes) override {
    if (bytes.empty()) return;
    const bool is_first = !std::exchange(is_in_log_, true);
    if (is_first) ++logs_;
    if (!is_first && !file_) return;
    if (!folder_.make_room(bytes.size(), status_.path)) {
      return cut(fmt::format("{} has only the {} bytes left that are to stay free", config_.folder,
                             config_.min_free_bytes));
    }
    if (is_first && !create(bytes[0] == 'U' ? ".ulg" : ".bin")) return;
    if (file_->is_deleted()) return cut(status_.path + " was deleted");

    const auto [written, error] = file_->append(bytes);
    file_bytes_ += written;
    status_.bytes += written;
    if (error != 0) return cut(write_trouble(error));
    if (!is_first) return;
    ++status_.files;
    status_.failing = false;
    notify_("receiving the flight stack's log into " + status_.path);
    folder_.limit_count(status_.path);
  }

  void count_overflow(std::uint64_t records) override {
    if (records > 0) report(fmt::format("the disk of {} is too slow", config_.folder));
  }

  void end_batch() override {}

  void sync() override {
    if (const int error = file_ ? file_->start_sync() : 0; error != 0) cut(write_trouble(error));
  }

  void end_file() override {
    close();
    is_in_log_ = false;
  }

  const RecordingStatus& status() const override { return status_; }

 private:
  bool create(std::string_view ending) {
    auto created = folder_.create(owner_.begun_at_, ending);
    if (!created) {
      cut(std::move(created.error().message));
      return false;
    }
    file_ = std::move(created->file);
    status_.path = std::move(created->path);
    file_bytes_ = 0;
    return true;
  }

  void close() {
    if (!file_) return;
    if (file_bytes_ == 0) {
      disk_->remove(status_.path);
    } else if (const int error = file_->finish(config_.numbered); error != 0) {
      report(write_trouble(error));
    }
    file_.reset();
    status_.path.clear();
  }

  void cut(std::string trouble) {
    owner_.last_cut_log_ = logs_;
    report(std::move(trouble));
    close();
  }

  void report(std::string trouble) {
    if (!std::exchange(status_.failing, true))
      notify_(fmt::format("{}{}", trouble_prefix, trouble));
    status_.last_error = std::move(trouble);
  }

  std::string write_trouble(int error) const {
    return fmt::format("cannot write {}: {}", status_.path, base::system_error_text(error));
  }

  StreamRecorder& owner_;
  const RecordingConfig config_;
  const Notify notify_;
  const std::unique_ptr<Disk> disk_;
  RecordingFolder folder_{config_, *disk_, notify_, {".bin", ".ulg"}};
  std::unique_ptr<DiskFile> file_;
  std::uint64_t file_bytes_ = 0;
  std::uint64_t logs_ = 0;
  bool is_in_log_ = false;
  RecordingStatus status_;
};

Result<std::unique_ptr<StreamRecorder>> StreamRecorder::open(RecordingConfig config, Notify notify,
                                                             std::unique_ptr<Disk> disk) {
  std::unique_ptr<StreamRecorder> recorder(new StreamRecorder);
  auto sink =
      std::make_unique<Sink>(*recorder, std::move(config), std::move(notify), std::move(disk));
  if (const auto prepared = sink->prepare(); !prepared) return fail(prepared.error());
  auto thread = DiskThread::start(std::move(sink));
  if (!thread) return fail(thread.error());
  recorder->thread_ = std::move(*thread);
  return recorder;
}

void StreamRecorder::begin(WallTime time) {
  end();
  begun_at_ = time;
  is_empty_ = true;
  has_overflowed_ = false;
}

void StreamRecorder::write(wire::Bytes bytes) {
  if (bytes.empty() || is_cut()) return;
  has_overflowed_ = !thread_->write({}, bytes);
  if (!has_overflowed_ && std::exchange(is_empty_, false)) ++logs_;
}

bool StreamRecorder::is_cut() const {
  return has_overflowed_ || (!is_empty_ && last_cut_log_ == logs_);
}

}  // namespace mavloom::log
