#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "service/files/paths.hpp"
#include "service/files/request_window.hpp"
#include "service/ftp/conversation.hpp"
#include "service/ftp/file_crc.hpp"

namespace mavloom::service {
namespace {

class FtpUploadTask final : public FtpTask<Transferred> {
 public:
  FtpUploadTask(std::shared_ptr<FtpContext> shared, std::shared_ptr<Storage> storage,
                std::string local, std::string remote, Callbacks<Transferred> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)),
        storage_(std::move(storage)),
        local_(std::move(local)),
        remote_(std::move(remote)),
        step_(context().options.chunk_size),
        window_(host().round_trip(peer().address), ftp_window,
                [this](std::uint64_t offset, std::optional<std::uint16_t> repeated) {
                  return write(offset, repeated ? *repeated : context().sequence++);
                }) {}

 private:
  // No write goes further than this past an unconfirmed one, so an interrupted upload has gaps only
  // in so many last bytes.
  static constexpr std::uint64_t max_lead = 8192;

  void on_start() override {
    if (Verdict fits = check_ftp_path(remote_); !fits) return finish(std::move(fits));
    auto file = storage_->open(local_, Storage::Mode::read);
    if (!file) return finish(storage_failure("read", local_, file.error()));
    file_ = std::move(*file);
    size_ = file_->size();
    if (size_ > UINT32_MAX) return finish(too_large(local_, UINT32_MAX));
    if (!context().options.resume || !context().can_verify(remote_) || size_ < 2 * max_lead) {
      return open_at(0);
    }
    conversation().ask(FtpPacket::about(FtpOpcode::open_to_read, remote_),
                       [this](const auto& reply) { sample_remote(reply); });
  }

  // Resumes if the last chunk that is sure to be there matches. The CRC32 has the last word.
  void sample_remote(const std::optional<FtpPacket>& opened) {
    if (!opened) return finish(ftp_failure(opened, "open " + remote_));
    const std::uint64_t held = opened->number().value_or(0);
    if (held > size_ || held < max_lead + 2 * step_) {
      return conversation().close([this] { open_at(0); });
    }
    const std::uint64_t kept = (held - max_lead) / step_ * step_;
    const FtpPacket ours = chunk_at(kept - step_);
    conversation().ask({.opcode = FtpOpcode::read, .size = ours.size, .offset = ours.offset},
                       [this, ours, kept](const auto& reply) {
                         const bool matches =
                             reply && reply->is_ack() && reply->text() == ours.text();
                         conversation().close([this, at = matches ? kept : 0] { open_at(at); });
                       });
  }

  void open_at(std::uint64_t offset) {
    kept_ = next_ = confirmed_bytes_ = offset;
    const bool was_touched = std::exchange(is_touched_, true);
    const FtpOpcode opcode = offset == 0 ? FtpOpcode::create : FtpOpcode::open_to_write;
    conversation().ask(FtpPacket::about(opcode, remote_), [this, was_touched](const auto& reply) {
      if (reply && !reply->is_ack()) is_touched_ = was_touched;
      if (!reply || !reply->is_ack()) return stop(ftp_failure(reply, "create " + remote_));
      writing_since_ = now();
      advance();
    });
  }

  FtpPacket chunk_at(std::uint64_t offset) {
    FtpPacket packet{.opcode = FtpOpcode::write,
                     .size = static_cast<std::uint8_t>(std::min(step_, size_ - offset)),
                     .offset = static_cast<std::uint32_t>(offset)};
    const auto count = file_->read(offset, {packet.data.data(), packet.size});
    if (count != std::size_t{packet.size}) read_error_ = count ? EIO : count.error();
    return packet;
  }

  std::uint16_t write(std::uint64_t offset, std::uint16_t sequence) {
    FtpPacket packet = chunk_at(offset);
    packet.sequence = sequence;
    packet.session = *conversation().session();
    if (read_error_ == 0) context().send(packet);
    return sequence;
  }

  void advance() {
    while (next_ < size_ && !window_.is_full() &&
           next_ + step_ <= window_.lowest_offset().value_or(next_) + max_lead) {
      window_.request(next_, now());
      next_ += step_;
    }
    if (read_error_ != 0) return stop(storage_failure("read", local_, read_error_));
    report({confirmed_bytes_, size_});
    if (!window_.empty()) return;
    writing_since_.reset();
    conversation().close([this] { verify(); });
  }

  void on_file_reply(const FtpPacket& reply) override {
    const auto offset = window_.offset_of(reply.sequence - 1);
    if (!offset || reply.request != FtpOpcode::write) return;
    if (!reply.is_ack()) return stop(ftp_failure(reply, "write " + remote_));
    const std::uint64_t size = std::min(step_, size_ - *offset);
    if (reply.number().value_or(size) < size) {
      return stop(failed(Cause::refused,
                         fmt::format("cannot write {}: the server's disk is full", remote_)));
    }
    window_.answer(*offset, now());
    confirmed_bytes_ += size;
    writing_since_ = now();
    advance();
  }

  Instant deadline() const override {
    if (!writing_since_) return FtpTask::deadline();
    return std::min(window_.deadline(), *writing_since_ + host().patience());
  }

  void on_deadline() override {
    if (!writing_since_) return FtpTask::on_deadline();
    if (now() >= *writing_since_ + host().patience()) {
      return stop(ftp_failure(std::nullopt, "write " + remote_));
    }
    window_.repeat_overdue(now());
    advance();
  }

  void verify() {
    const Transferred result{1, size_, kept_};
    if (!context().can_verify(remote_)) return finish(confirmed(), result);
    conversation().ask_crc32(remote_, size_, [this, result](const auto& reply) {
      if (!reply) return stop(ftp_failure(reply, "get the CRC32 of " + remote_));
      const auto ours = FileCrc::of(*file_);
      if (!ours) return stop(storage_failure("read", local_, ours.error()));
      if (reply->number() == *ours) return finish(confirmed(), result);
      if (kept_ > 0) return open_at(0);
      if (reply->error() == FtpError::unknown_command) {
        return finish(confirmed("the server gave no CRC32 to compare"), result);
      }
      if (!reply->number()) return stop(ftp_failure(reply, "get the CRC32 of " + remote_));
      finish(failed(Cause::mismatch,
                    fmt::format("{} was written, but its CRC32 is not the original's", remote_)));
    });
  }

  void on_cancel() override { stop(failed(Cause::cancelled, "cancelled")); }

  void stop(Verdict verdict) {
    if (is_touched_) {
      // With all of it sent, only a refused write shows that the file is not whole.
      const bool was_refused =
          writing_since_ && verdict.cause != Cause::no_answer && verdict.cause != Cause::cancelled;
      if (next_ >= size_ && !was_refused) verdict.status = Status::unconfirmed;
      verdict.message += fmt::format("; {} may be partly written", remote_);
    }
    give_up(std::move(verdict));
  }

  std::shared_ptr<Storage> storage_;
  std::string local_;
  std::string remote_;
  std::uint64_t step_;
  RequestWindow window_;
  std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;
  std::uint64_t kept_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t confirmed_bytes_ = 0;
  std::optional<Instant> writing_since_;  // The last progress, while writes are under way.
  int read_error_ = 0;
  bool is_touched_ = false;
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
  (void)memory->open("memory", Storage::Mode::replace).value()->write(0, bytes);  // It fits.
  return upload(memory, "memory", std::move(path), std::move(callbacks));
}

}  // namespace mavloom::service
