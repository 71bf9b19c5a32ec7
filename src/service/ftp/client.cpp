#include "mavloom/service/ftp/client.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "service/files/paths.hpp"
#include "service/ftp/listing.hpp"
#include "service/ftp/remote_file.hpp"
#include "service/ftp/requester.hpp"

namespace mavloom::service {
namespace {

class FtpChangeTask final : public FtpTask<Nothing> {
 public:
  FtpChangeTask(std::shared_ptr<FtpContext> shared, Completion precheck, const FtpPacket& request,
                std::string what, Callbacks<> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)),
        precheck_(std::move(precheck)),
        request_(request),
        what_(std::move(what)) {}

 private:
  void on_start() override {
    if (!precheck_) return finish(precheck_);
    requester().ask(request_, [this](const auto& reply) {
      finish(judge_ftp_change(requester(), reply, what_));
    });
  }

  void on_cancel() override {
    finish(unconfirmed(FailureKind::cancelled, "cancelled after the request to " + what_));
  }

  Completion precheck_;
  FtpPacket request_;
  std::string what_;
};

class FtpRenameTask final : public FtpTask<Nothing> {
 public:
  FtpRenameTask(std::shared_ptr<FtpContext> shared, std::string from, std::string to,
                Callbacks<> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)),
        from_(std::move(from)),
        to_(std::move(to)) {}

 private:
  void on_start() override {
    Completion fits = check_ftp_path(from_.empty() || to_.empty() ? "" : from_ + ' ' + to_);
    if (!fits) return finish(std::move(fits));
    compare_with_remote(requester(), to_, {}, [this](const auto& found) { rename(found); });
  }

  // A folder at `to` cannot be opened. The rename goes ahead, since the server itself refuses to
  // overwrite a folder.
  void rename(const Outcome<RemoteContent>& found) {
    if (!found && found.cause != FailureKind::refused) return finish(found);
    if (found.value == RemoteContent::different &&
        context().options.if_different != IfDifferent::replace) {
      return finish(failed(FailureKind::mismatch, to_ + " exists on the server, and was kept"));
    }
    is_renaming_ = true;
    const bool replaces = found.value != RemoteContent::none && from_ != to_;
    rename_remote(requester(), from_, to_, replaces,
                  [this](const Completion& renamed) { finish(renamed); });
  }

  // Cancelling is ignored during a rename, which may take several steps and must not be left half
  // done.
  void on_cancel() override {
    if (!is_renaming_) FtpTask::on_cancel();
  }

  std::string from_;
  std::string to_;
  bool is_renaming_ = false;
};

class FtpCrcTask final : public FtpTask<std::uint32_t> {
 public:
  FtpCrcTask(std::shared_ptr<FtpContext> shared, std::string path,
             Callbacks<std::uint32_t> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)), path_(std::move(path)) {}

 private:
  void on_start() override {
    if (Completion fits = check_ftp_path(path_); !fits) return finish(std::move(fits));
    requester().ask_crc32(path_, 0, [this](const auto& reply) {
      if (reply && reply->number()) return finish(confirmed(), *reply->number());
      finish(ftp_failure(reply, "get the CRC32 of " + path_));
    });
  }

  std::string path_;
};

Operation start_ftp_change(const std::shared_ptr<FtpContext>& context, FtpOpcode opcode,
                           std::string_view verb, const std::string& path, Callbacks<> callbacks,
                           std::uint32_t offset = 0) {
  return context->host.start(std::make_unique<FtpChangeTask>(
      context, check_ftp_path(path), FtpPacket::about(opcode, path, offset),
      fmt::format("{} {}", verb, path), std::move(callbacks)));
}

}  // namespace

// A server replays its last reply to a request with the same sequence and session. So both start
// from a hash of the time, to differ from those of the last client with this address.
FtpClient::FtpClient(Host& host, const Peer& server, FtpOptions options) {
  const auto time = static_cast<std::uint64_t>(host.wall_time().time_since_epoch().count());
  constexpr std::uint64_t fibonacci_hash_factor = 0x9E3779B97F4A7C15;
  const std::uint64_t mixed = time * fibonacci_hash_factor;
  options.chunk_size = std::clamp<std::uint8_t>(options.chunk_size, 1, FtpPacket::capacity);
  context_ = std::make_shared<FtpContext>(FtpContext{host, server, options,
                                                     static_cast<std::uint16_t>(mixed >> 48U),
                                                     static_cast<std::uint8_t>(mixed >> 40U)});
}

Operation FtpClient::list(std::string path, Callbacks<std::vector<FileEntry>> callbacks) {
  auto on_done = [then = std::move(callbacks.on_done)](Outcome<FtpListing> listed) {
    if (listed) listed.message = join_sentences(listed.value.omissions);
    if (then) then({Completion(listed), std::move(listed.value.entries)});
  };
  return start_ftp_listing(context_, std::move(path), {std::move(on_done)});
}

Operation FtpClient::make_folder(const std::string& path, Callbacks<> callbacks) {
  return start_ftp_change(context_, FtpOpcode::make_folder, "make", path, std::move(callbacks));
}

Operation FtpClient::remove_folder(const std::string& path, Callbacks<> callbacks) {
  return start_ftp_change(context_, FtpOpcode::remove_folder, "remove", path, std::move(callbacks));
}

Operation FtpClient::remove_file(const std::string& path, Callbacks<> callbacks) {
  return start_ftp_change(context_, FtpOpcode::remove_file, "remove", path, std::move(callbacks));
}

Operation FtpClient::truncate(const std::string& path, std::uint32_t size, Callbacks<> callbacks) {
  return start_ftp_change(context_, FtpOpcode::truncate, "truncate", path, std::move(callbacks),
                          size);
}

Operation FtpClient::rename(const std::string& from, const std::string& to, Callbacks<> callbacks) {
  return context_->host.start(
      std::make_unique<FtpRenameTask>(context_, from, to, std::move(callbacks)));
}

Operation FtpClient::crc32(std::string path, Callbacks<std::uint32_t> callbacks) {
  return context_->host.start(
      std::make_unique<FtpCrcTask>(context_, std::move(path), std::move(callbacks)));
}

Operation FtpClient::reset(Callbacks<> callbacks) {
  return context_->host.start(
      std::make_unique<FtpChangeTask>(context_, confirmed(), FtpPacket{.opcode = FtpOpcode::reset},
                                      "close the open files", std::move(callbacks)));
}

}  // namespace mavloom::service
