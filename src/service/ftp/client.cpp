#include "mavloom/service/ftp/client.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "service/ftp/conversation.hpp"

namespace mavloom::service {
namespace {

// "Fname\tsize", or with "\ttime" after that. Folders come with or without the numbers.
std::optional<FileEntry> parse_listing_line(std::string_view line) {
  if (line[0] != 'F' && line[0] != 'D') return std::nullopt;
  const auto fields = base::split(line.substr(1), '\t');
  if (fields[0].empty() || fields[0] == "." || fields[0] == "..") return std::nullopt;
  const auto number = [&](std::size_t i) -> std::int64_t {
    if (i >= fields.size()) return 0;
    return std::max<std::int64_t>(base::parse_integer(fields[i]).value_or(0), 0);
  };
  return FileEntry{std::string(fields[0]), line[0] == 'D', static_cast<std::uint64_t>(number(1)),
                   number(2)};
}

class FtpListTask final : public FtpTask<std::vector<FileEntry>> {
 public:
  FtpListTask(std::shared_ptr<FtpContext> shared, std::string path,
              Callbacks<std::vector<FileEntry>> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)),
        path_(std::move(path)),
        opcode_(context().options.list_times ? FtpOpcode::list_with_times : FtpOpcode::list) {}

 private:
  void on_start() override {
    if (Verdict fits = check_ftp_path(path_); !fits) return finish(std::move(fits));
    ask_page();
  }

  void ask_page() {
    conversation().ask(FtpPacket::about(opcode_, path_, count_),
                       [this](const auto& reply) { take_page(reply); });
  }

  void take_page(const std::optional<FtpPacket>& reply) {
    const FtpError error = reply ? reply->error() : FtpError::none;
    if (opcode_ != FtpOpcode::list &&
        (error == FtpError::fail || error == FtpError::unknown_command)) {
      opcode_ = FtpOpcode::list;
      return ask_page();
    }
    if (error == FtpError::end_of_file) return finish(confirmed(), std::move(entries_));
    if (!reply || !reply->is_ack()) return finish(ftp_failure(reply, "list " + path_));

    const std::uint32_t before = count_;
    for (const std::string_view line : base::split(reply->text(), '\0')) {
      if (line.empty()) continue;
      ++count_;
      if (auto entry = parse_listing_line(line)) entries_.push_back(std::move(*entry));
    }
    if (count_ == before) return finish(confirmed(), std::move(entries_));
    if (count_ > FtpClient::max_entries) {
      return finish(failed(Cause::bad_reply, fmt::format("{} lists more than {} entries", path_,
                                                         FtpClient::max_entries)));
    }
    ask_page();
  }

  std::string path_;
  FtpOpcode opcode_;
  std::uint32_t count_ = 0;
  std::vector<FileEntry> entries_;
};

class FtpChangeTask final : public FtpTask<Nothing> {
 public:
  FtpChangeTask(std::shared_ptr<FtpContext> shared, Verdict precheck, const FtpPacket& request,
                std::string what, Callbacks<> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)),
        precheck_(std::move(precheck)),
        request_(request),
        what_(std::move(what)) {}

 private:
  void on_start() override {
    if (!precheck_) return finish(precheck_);
    conversation().ask(request_, [this](const auto& reply) { finish(judge(reply)); });
  }

  Verdict judge(const std::optional<FtpPacket>& reply) {
    if (!reply) return unconfirmed(Cause::no_answer, "no answer to the request to " + what_);
    if (reply->is_ack()) return confirmed();
    Verdict verdict = ftp_failure(reply, what_);
    const FtpError when_done =
        request_.opcode == FtpOpcode::make_folder ? FtpError::exists : FtpError::not_found;
    if (reply->error() == when_done && conversation().was_repeated() &&
        request_.opcode != FtpOpcode::truncate) {
      verdict.status = Status::unconfirmed;
      verdict.message += ", perhaps because an earlier try did it";
    }
    return verdict;
  }

  void on_cancel() override {
    finish(unconfirmed(Cause::cancelled, "cancelled after the request to " + what_));
  }

  Verdict precheck_;
  FtpPacket request_;
  std::string what_;
};

class FtpCrcTask final : public FtpTask<std::uint32_t> {
 public:
  FtpCrcTask(std::shared_ptr<FtpContext> shared, std::string path,
             Callbacks<std::uint32_t> callbacks)
      : FtpTask(std::move(shared), std::move(callbacks)), path_(std::move(path)) {}

 private:
  void on_start() override {
    if (Verdict fits = check_ftp_path(path_); !fits) return finish(std::move(fits));
    conversation().ask_crc32(path_, 0, [this](const auto& reply) {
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

// A server replays its last reply to a request with the same numbers, so they must differ from
// those of the last client with this address.
FtpClient::FtpClient(Host& host, const Peer& server, FtpOptions options) {
  const auto time = static_cast<std::uint64_t>(host.wall_time().time_since_epoch().count());
  const std::uint64_t mixed = time * 0x9E3779B97F4A7C15;
  options.chunk_size = std::clamp<std::uint8_t>(options.chunk_size, 1, FtpPacket::capacity);
  context_ = std::make_shared<FtpContext>(FtpContext{host, server, options,
                                                     static_cast<std::uint16_t>(mixed >> 48U),
                                                     static_cast<std::uint8_t>(mixed >> 40U)});
}

Operation FtpClient::list(std::string path, Callbacks<std::vector<FileEntry>> callbacks) {
  return context_->host.start(
      std::make_unique<FtpListTask>(context_, std::move(path), std::move(callbacks)));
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
  const std::string both = fmt::format("{} {}", from, to);
  Verdict fits = check_ftp_path(from.empty() || to.empty() ? "" : both);
  return context_->host.start(std::make_unique<FtpChangeTask>(
      context_, std::move(fits), FtpPacket::about(FtpOpcode::rename, from + '\0' + to),
      fmt::format("rename {} to {}", from, to), std::move(callbacks)));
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
