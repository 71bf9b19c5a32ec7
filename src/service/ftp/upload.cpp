#include <fmt/core.h>

#include <optional>
#include <utility>

#include "mavloom/autopilot/ftp.hpp"
#include "service/files/paths.hpp"
#include "service/ftp/file_crc.hpp"
#include "service/ftp/file_writer.hpp"
#include "service/ftp/remote_file.hpp"
#include "service/ftp/requester.hpp"

namespace mavloom::service {
namespace {

// This task compares with the remote file, writes a draft beside it, verifies the draft's CRC32,
// and renames the draft. A failure therefore leaves the old file as it was.
class FtpUploadTask final : public FtpTask<Transferred> {
 public:
  FtpUploadTask(std::shared_ptr<FtpContext> shared, std::shared_ptr<Storage> storage,
                std::string local, std::string remote, Callbacks<Transferred> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)),
        storage_(std::move(storage)),
        local_(std::move(local)),
        remote_(std::move(remote)) {}

 private:
  void on_start() override {
    if (Completion fits = check_ftp_path(remote_); !fits) return finish(std::move(fits));
    auto file = storage_->open(local_, Storage::Mode::read);
    if (!file) return finish(storage_failure("read", local_, file.error()));
    file_ = std::move(*file);
    size_ = file_->size();
    if (size_ > UINT32_MAX) return finish(too_large(local_, UINT32_MAX));
    const auto crc = FileCrc::of(*file_);
    if (!crc) return finish(storage_failure("read", local_, crc.error()));
    crc_ = *crc;
    if (!autopilot::is_generated_file(remote_)) return look([this] { begin(); });
    if (!context().options.force) {
      return finish(failed(
          FailureKind::bad_request,
          remote_ + " is no file: writing it changes the vehicle, with no check before or after. "
                    "Load parameters or upload a mission instead, or force it"));
    }
    write_to(remote_);
  }

  // Goes on with `then`, unless a file is there that may not be replaced.
  void look(std::function<void()> then) {
    const OwnContent own{size_, [this] { return verifies() ? std::optional(crc_) : std::nullopt; }};
    compare_with_remote(requester(), remote_, own, [this, then = std::move(then)](auto found) {
      // A server may take a file that it does not let us read.
      if (found.cause == FailureKind::refused && may_replace()) {
        found = {confirmed(), RemoteContent::different};
      }
      if (!found) return abandon(found);
      old_ = found.value;
      if (may_replace() || (old_ != RemoteContent::different && old_ != RemoteContent::same_size)) {
        return then();
      }
      result_.refused_files = 1;
      abandon(failed(FailureKind::refused,
                     fmt::format("{} exists on the server{}, and was kept", remote_,
                                 old_ == RemoteContent::different ? " with other content" : "")));
    });
  }

  // The draft has its CRC32 in its name, so it collides neither with another station's draft nor
  // with the user's files.
  void begin() {
    if (old_ == RemoteContent::same && context().options.resume) {
      return finish(confirmed(), {1, size_, size_});
    }
    const std::string draft = fmt::format("{}.{:08x}.part", remote_, crc_);
    if (fits_ftp_rename(draft, remote_)) return write_to(draft);
    if (old_ == RemoteContent::none) return write_to(remote_);
    finish(failed(FailureKind::bad_request,
                  remote_ + " is too long a path for a safe replacement: remove the file first"));
  }

  void write_to(const std::string& path) {
    written_path_ = path;
    writer_.emplace(
        context(), requester(),
        FtpFileWriter::Setup{file_.get(), local_, path, [this](Progress step) { report(step); },
                             [this](const Completion& written) { verify(written); }});
    return can_resume() ? writer_->resume() : writer_->write();
  }

  void verify(const Completion& written) {
    if (!written) return abandon(written);
    if (autopilot::is_generated_file(remote_)) {
      return finish(unconfirmed(
          FailureKind::unsupported,
          remote_ + " was sent, but the vehicle does not say whether it took the content"));
    }
    if (!verifies()) return publish();
    ask_remote_crc32(requester(), written_path_, size_, [this](const auto& reply) {
      if (reply && reply->number() == crc_) return publish();
      if (reply && writer_->kept_bytes() > 0) return writer_->repair();
      if (reply && reply->error() == FtpError::unknown_command) {
        remark_ = "the server gave no CRC32 to compare";
        return publish();
      }
      if (!reply || !reply->number()) {
        return abandon(ftp_failure(reply, "get the CRC32 of " + written_path_));
      }
      abandon(failed(FailureKind::mismatch,
                     fmt::format("the CRC32 of what arrived is not that of {}", local_)));
    });
  }

  // The target is checked again, since another station may have taken the name meanwhile.
  void publish() {
    if (is_in_place()) return succeed();
    return may_replace() ? rename() : look([this] { rename(); });
  }

  void rename() {
    is_renaming_ = true;
    const bool replaces = old_ != RemoteContent::none;
    rename_remote(requester(), written_path_, remote_, replaces, [this](Completion renamed) {
      if (renamed || renamed.cause == FailureKind::not_found) return check_result(renamed);
      if (renamed.status == Status::unconfirmed) return finish(renamed);
      is_renaming_ = false;
      if (old_ != RemoteContent::none && renamed.cause == FailureKind::unsupported) {
        renamed.message += ", so it cannot replace a file safely: remove the file first";
      }
      if (old_ != RemoteContent::none || renamed.cause == FailureKind::busy)
        return abandon(renamed);
      // A server that cannot rename still takes a new file, as nothing can be lost by that.
      remove_written([this] { look([this] { write_in_place_if_free(); }); });
    });
  }

  void write_in_place_if_free() {
    if (old_ == RemoteContent::none) return write_to(remote_);
    finish(failed(FailureKind::refused, "another station has made " + remote_));
  }

  // A last CRC32 settles a rename whose answer was lost, and shows if another station has replaced
  // the file.
  void check_result(const Completion& renamed) {
    if (!verifies() || !remark_.empty()) return renamed ? succeed() : finish(renamed);
    requester().ask_crc32(remote_, size_, [this, renamed](const auto& reply) {
      const auto theirs = reply ? reply->number() : std::nullopt;
      if (theirs == crc_ || (!theirs && renamed)) return succeed();
      if (!renamed) return finish(unconfirmed(renamed.cause, renamed.message));
      finish(unconfirmed(FailureKind::mismatch, remote_ + " was written, but has changed since"));
    });
  }

  void succeed() { finish(confirmed(remark_), {1, size_, writer_->kept_bytes()}); }

  void on_file_reply(const FtpPacket& reply) override {
    if (writer_) writer_->on_file_reply(reply);
  }
  Instant deadline() const override {
    return writer_ && writer_->is_writing() ? writer_->deadline() : FtpTask::deadline();
  }
  void on_deadline() override {
    return writer_ && writer_->is_writing() ? writer_->on_deadline() : FtpTask::on_deadline();
  }

  // Cancelling is ignored during a rename, which may take several steps and must not be left half
  // done.
  void on_cancel() override {
    if (!is_renaming_) abandon(failed(FailureKind::cancelled, "cancelled"));
  }

  // What was written is removed, unless the link is gone or a later try can resume from it.
  void abandon(Completion verdict) {
    const bool is_cut_off =
        verdict.cause == FailureKind::no_answer || verdict.cause == FailureKind::cancelled;
    const bool has_written = writer_ && writer_->has_touched();
    if (has_written && !is_cut_off && !autopilot::is_generated_file(remote_)) {
      return remove_written([this, verdict] { finish(verdict, result_); });
    }
    requester().close_without_waiting();
    if (has_written && is_in_place()) {
      if (is_cut_off && writer_->has_sent_all()) verdict.status = Status::unconfirmed;
      verdict.message += fmt::format("; {} may be partly written", remote_);
    } else if (has_written) {
      verdict.message += fmt::format(
          "; {} is as it was, and {} may remain: upload the same file again, or remove it", remote_,
          written_path_);
    }
    finish(std::move(verdict), result_);
  }

  void remove_written(std::function<void()> then) {
    requester().close([this, then = std::move(then)] {
      requester().ask(FtpPacket::about(FtpOpcode::remove_file, written_path_),
                      [this, then](const auto& /*reply*/) {
                        writer_.reset();
                        then();
                      });
    });
  }

  bool verifies() { return context().can_verify(remote_); }
  bool may_replace() { return context().options.if_different == IfDifferent::replace; }
  bool is_in_place() const { return written_path_ == remote_; }
  bool can_resume() { return context().options.resume && verifies() && !is_in_place(); }

  std::shared_ptr<Storage> storage_;
  std::string local_;
  std::string remote_;
  std::unique_ptr<StorageFile> file_;
  std::uint64_t size_ = 0;
  std::uint32_t crc_ = 0;
  RemoteContent old_ = RemoteContent::none;
  std::string written_path_;
  std::optional<FtpFileWriter> writer_;
  std::string remark_;
  Transferred result_;
  bool is_renaming_ = false;
};

}  // namespace

Operation FtpClient::upload(std::shared_ptr<Storage> storage, std::string local, std::string remote,
                            Callbacks<Transferred> callbacks) {
  return context_->host.start(std::make_unique<FtpUploadTask>(
      context_, std::move(storage), std::move(local), std::move(remote), std::move(callbacks)));
}

Operation FtpClient::write(std::string path, const std::vector<std::uint8_t>& bytes,
                           Callbacks<Transferred> callbacks) {
  const auto memory = make_memory_storage(bytes.size());
  // The storage has exactly this size.
  (void)memory->open("memory", Storage::Mode::replace).value()->write(0, bytes);
  return upload(memory, "memory", std::move(path), std::move(callbacks));
}

}  // namespace mavloom::service
