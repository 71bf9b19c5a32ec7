// An FTP download compares any local file with the remote one, opens the remote file, and lets
// `Download` fetch it into a part file with bursts and single reads. It then compares CRC32s and
// gives the part its name. If a resumed download fails that check, it starts again from byte 0.

#include "service/files/download.hpp"

#include <fmt/core.h>

#include "mavloom/autopilot/ftp.hpp"
#include "service/files/partial_file.hpp"
#include "service/files/paths.hpp"
#include "service/ftp/file_crc.hpp"
#include "service/ftp/remote_file.hpp"
#include "service/ftp/requester.hpp"

namespace mavloom::service {
namespace {

class FtpDownloadTask final : public FtpTask<Transferred> {
 public:
  FtpDownloadTask(std::shared_ptr<FtpContext> shared, std::string remote,
                  std::shared_ptr<Storage> storage, std::string local, std::uint64_t max_bytes,
                  Callbacks<Transferred> callbacks)
      : FtpTask(std::move(shared), PartialFile::closing(&target_, std::move(callbacks))),
        remote_(std::move(remote)),
        target_(std::move(storage), std::move(local), context().options.if_different),
        max_bytes_(max_bytes) {}

 private:
  void on_start() override {
    if (Completion fits = check_ftp_path(remote_); !fits) return finish(std::move(fits));
    auto older = target_.open_older();
    if (!older) return finish(older);
    if (!older.value || autopilot::is_generated_file(remote_)) return begin();
    compare(std::move(older.value));
  }

  // Comparing first saves the download if the file is there already, or would be refused.
  void compare(const std::shared_ptr<StorageFile>& older) {
    const auto crc32 = [this, older]() -> std::optional<std::uint32_t> {
      if (!context().options.verify) return std::nullopt;
      const auto crc = FileCrc::of(*older);
      return crc ? std::optional(*crc) : std::nullopt;
    };
    const std::uint64_t size = older->size();
    compare_with_remote(requester(), remote_, {size, crc32}, [this, size](const auto& found) {
      if (!found) return finish(found);
      if (found.value == RemoteContent::same && context().options.resume) {
        return finish(confirmed(), {1, size, size});
      }
      const bool differs =
          found.value == RemoteContent::different || found.value == RemoteContent::empty;
      if (differs && target_.if_different() == IfDifferent::refuse) {
        return conclude(target_.refusal());
      }
      begin();
    });
  }

  void begin() {
    Completion opened = target_.open(context().options.resume && context().can_verify(remote_));
    if (!opened) return finish(std::move(opened));
    open();
  }

  void open() {
    requester().ask(FtpPacket::about(FtpOpcode::open_to_read, remote_), [this](const auto& reply) {
      if (!reply || !reply->is_ack()) return finish(ftp_failure(reply, "open " + remote_));
      announced_size_ = reply->number().value_or(0);
      download_.emplace(target_.file(), host().round_trip(peer().address), setup(), now());
      review();
    });
  }

  Download::Setup setup() {
    // A burst uses up sequence numbers. If our next request had one of them, ArduPilot would take
    // it for a repeat.
    constexpr std::uint16_t numbers_for_a_burst = 1024;
    return {context().options.chunk_size, ftp_window, host().patience(),
            [this](std::uint64_t offset) {
              request(FtpOpcode::burst, offset, context().sequence);
              context().sequence += numbers_for_a_burst;
            },
            [this](std::uint64_t offset, std::optional<std::uint16_t> repeated) {
              return request(FtpOpcode::read, offset, repeated ? *repeated : context().sequence++);
            }};
  }

  // Every request is for a whole chunk, since ArduPilot lays out param.pck by the size that it is
  // read with.
  std::uint16_t request(FtpOpcode opcode, std::uint64_t offset, std::uint16_t sequence) {
    context().send(
        {.sequence = sequence,
         .session = *requester().session(),
         .opcode = opcode,
         .size = context().options.chunk_size,
         .offset = static_cast<std::uint32_t>(std::min<std::uint64_t>(offset, UINT32_MAX))});
    return sequence;
  }

  void on_file_reply(const FtpPacket& reply) override {
    if (!download_) return;
    // PX4 may give "exists" in place of any error, left over from an earlier request.
    const bool is_at_end = reply.error() == FtpError::end_of_file ||
                           (reply.error() == FtpError::exists && reply.offset >= announced_size_);
    if (reply.request == FtpOpcode::burst) {
      if (reply.is_ack()) {
        download_->on_streamed(reply.offset, reply.bytes(), reply.burst_complete, now());
      } else if (is_at_end) {
        download_->on_stream_ended(now());  // This NAK's offset is not always the file's end.
      } else {
        download_->on_stream_refused(now());
      }
    } else if (reply.request == FtpOpcode::read) {
      const auto offset = download_->window().offset_of(reply.sequence - 1);
      if (!offset) return;
      if (!reply.is_ack() && !is_at_end) return give_up(ftp_failure(reply, "read " + remote_));
      download_->on_chunk(*offset, is_at_end ? wire::Bytes{} : reply.bytes(), now());
    }
    review();
  }

  Instant deadline() const override {
    return download_ ? download_->deadline() : FtpTask::deadline();
  }

  void on_deadline() override {
    if (!download_) return FtpTask::on_deadline();
    if (download_->is_stalled(now())) {
      return give_up(ftp_failure(
          std::nullopt, fmt::format("read {} beyond byte {}", remote_, target_.file().size())));
    }
    download_->on_deadline(now());
  }

  void review() {
    if (download_->error() != 0) return give_up(target_.write_failure(download_->error()));
    const std::uint64_t received = download_->assembler().received();
    const std::uint64_t expected = std::max(received, announced_size_);
    if (expected > max_bytes_) return give_up(too_large(remote_, max_bytes_));
    if (!download_->is_complete()) return report({received, expected});
    result_ = {1, target_.file().size(), download_->kept_bytes()};
    download_.reset();
    report({result_.bytes, result_.bytes});
    requester().close([this] { verify(); });
  }

  void verify() {
    if (!context().can_verify(remote_)) return commit({});
    requester().ask_crc32(remote_, result_.bytes, [this](const auto& reply) {
      if (!reply) return verify_by_size();
      if (!reply->number()) return do_without_crc32();
      const auto ours = FileCrc::of(target_.file());
      if (!ours) return finish(target_.write_failure(ours.error()));
      if (reply->number() == *ours) return commit({});
      drop_what_came(fmt::format("the CRC32 of {} is not that of what came", remote_));
    });
  }

  // No answer about the CRC32 means a lost link, or a server that ignores that request. Asking for
  // the size tells the two apart.
  void verify_by_size() {
    compare_with_remote(requester(), remote_, {announced_size_}, [this](const auto& found) {
      if (!found) {
        return finish(unconfirmed(found.cause, fmt::format("all of {} came, but it could not be "
                                                           "verified: {}; try again to resume",
                                                           remote_, found.message)));
      }
      const bool has_changed = found.value == RemoteContent::different ||
                               (found.value == RemoteContent::empty && announced_size_ > 0);
      if (has_changed) return drop_what_came(fmt::format("the size of {} has changed", remote_));
      do_without_crc32();
    });
  }

  // Each message had a checksum and the end was seen, so new bytes are trusted. Bytes kept from an
  // earlier try cannot be checked, and are fetched again.
  void do_without_crc32() {
    if (result_.kept_bytes > 0) return start_afresh();
    commit("the server gave no CRC32 to compare");
  }

  void drop_what_came(const std::string& why) {
    if (result_.kept_bytes > 0) return start_afresh();
    target_.discard();
    finish(failed(FailureKind::mismatch,
                  why + "; if it is still being written, download it without verifying"));
  }

  void start_afresh() {
    const auto emptied = target_.file().resize(0);
    return emptied ? open() : finish(target_.write_failure(emptied.error()));
  }

  void commit(std::string remark) { conclude(target_.commit(result_, std::move(remark))); }

  void conclude(const Outcome<Transferred>& outcome) { finish(outcome, outcome.value); }

  std::string remote_;
  PartialFile target_;
  std::uint64_t max_bytes_;
  std::uint64_t announced_size_ = 0;
  std::optional<Download> download_;
  Transferred result_;
};

}  // namespace

Operation FtpClient::download(std::string remote, std::shared_ptr<Storage> storage,
                              std::string local, Callbacks<Transferred> callbacks) {
  return context_->host.start(
      std::make_unique<FtpDownloadTask>(context_, std::move(remote), std::move(storage),
                                        std::move(local), UINT32_MAX, std::move(callbacks)));
}

Operation FtpClient::read(std::string path, Callbacks<std::vector<std::uint8_t>> callbacks) {
  const auto memory = make_memory_storage(SIZE_MAX);
  auto on_done = [memory, then = std::move(callbacks.on_done)](const Outcome<Transferred>& done) {
    std::vector<std::uint8_t> bytes(done.value.bytes);
    if (const auto file = memory->open("memory", Storage::Mode::read)) (*file)->read(0, bytes);
    if (then) then({Completion(done), std::move(bytes)});
  };
  return context_->host.start(std::make_unique<FtpDownloadTask>(
      context_, std::move(path), memory, "memory", max_read_bytes,
      Callbacks<Transferred>{std::move(on_done), std::move(callbacks.on_progress)}));
}

}  // namespace mavloom::service
