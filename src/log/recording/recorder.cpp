#include "mavloom/log/recorder.hpp"

#include <atomic>

#include "log/recording/disk_thread.hpp"
#include "log/recording/recording.hpp"
#include "log/tlog/stamp.hpp"

namespace mavloom::log {
namespace {

constexpr wire::MessageId setup_signing_id = 256;

class ThreadedRecorder final : public Recorder {
 public:
  ThreadedRecorder(bool while_armed, std::unique_ptr<DiskThread> thread)
      : while_armed_(while_armed), thread_(std::move(thread)) {}

  void write(wire::Frame frame, WallTime time) override {
    if (while_armed_ && !armed_) return;
    if (frame.id() == setup_signing_id) {
      ++withheld_;
      return;
    }
    thread_->write(stamp_for(time), frame.bytes());
  }

  void set_armed(bool armed) override {
    if (armed_.exchange(armed) && !armed && while_armed_) thread_->end_file();
  }

  void flush() override { thread_->flush(); }

  RecordingStatus status() const override {
    RecordingStatus status = thread_->status();
    status.frames_withheld = withheld_;
    return status;
  }

 private:
  const bool while_armed_;
  std::atomic<bool> armed_ = false;
  std::atomic<std::uint64_t> withheld_ = 0;
  const std::unique_ptr<DiskThread> thread_;
};

}  // namespace

Result<std::unique_ptr<Recorder>> open_recorder(RecordingConfig config, Notify notify,
                                                std::unique_ptr<Disk> disk) {
  const bool while_armed = config.while_armed;
  auto recording =
      std::make_unique<Recording>(std::move(config), std::move(notify), std::move(disk));
  if (auto prepared = recording->prepare(); !prepared) return fail(prepared.error());
  auto thread = DiskThread::start(std::move(recording));
  if (!thread) return fail(thread.error());
  return std::make_unique<ThreadedRecorder>(while_armed, std::move(*thread));
}

Result<std::unique_ptr<Recorder>> Recorder::open(RecordingConfig config,
                                                 std::function<void(std::string)> on_notice) {
  return open_recorder(std::move(config), std::move(on_notice), make_system_disk());
}

}  // namespace mavloom::log
