#include "service/ftp/remote_file.hpp"

#include <fmt/core.h>

#include <utility>

namespace mavloom::service {
namespace {

FtpPacket rename_request(const std::string& from, const std::string& to) {
  return FtpPacket::about(FtpOpcode::rename, from + '\0' + to);
}

bool is_perhaps_done(const Completion& verdict) {
  return verdict.status == Status::unconfirmed && verdict.cause == FailureKind::not_found;
}

// This replaces `to` in three steps: move it aside, move the new file in, and remove the old one.
// After each step the old or the new file is whole on the server.
struct RemoteSwap {
  void begin() const {
    // A file that an interrupted swap left aside would be in the way, so it is removed first.
    requester->ask(FtpPacket::about(FtpOpcode::remove_file, aside), [*this](const auto& reply) {
      if (!reply) return then(ftp_failure(reply, "replace " + to));
      rename_remote(*requester, to, aside, false, [*this](const Completion& moved) {
        if (moved || is_perhaps_done(moved)) return move_in();
        then(moved.status == Status::failed ? moved : in_doubt(moved));
      });
    });
  }

  void move_in() const {
    rename_remote(*requester, from, to, false, [*this](const Completion& moved) {
      if (moved || is_perhaps_done(moved)) return remove_old(moved);
      if (moved.status != Status::failed) return then(in_doubt(moved));
      rename_remote(*requester, aside, to, false, [*this, moved](const Completion& back) {
        then(back ? moved : in_doubt(moved));
      });
    });
  }

  void remove_old(const Completion& moved) const {
    const auto remove = [*this, moved] {
      requester->ask(FtpPacket::about(FtpOpcode::remove_file, aside),
                     [*this, moved](const auto& /*reply*/) { then(moved); });
    };
    if (moved) return remove();
    compare_with_remote(*requester, to, {}, [*this, moved, remove](const auto& found) {
      if (found && found.value != RemoteContent::none) return remove();
      then(in_doubt(moved));
    });
  }

  Completion in_doubt(const Completion& why) const {
    return unconfirmed(why.cause,
                       fmt::format("{}; the old {} may now be called {}", why.message, to, aside));
  }

  FtpRequester* requester;
  std::string from;
  std::string to;
  std::string aside;
  std::function<void(const Completion&)> then;
};

}  // namespace

void ask_remote_crc32(FtpRequester& requester, const std::string& path, std::uint64_t size,
                      FtpRequester::Then then) {
  const auto take_opened = [&requester, path, then](const std::optional<FtpPacket>& opened) {
    if (!opened || !opened->is_ack()) return then(std::nullopt);
    requester.close([path, then] {
      then(FtpPacket::about(FtpOpcode::crc32, path).nak(FtpError::unknown_command));
    });
  };
  requester.ask_crc32(path, size,
                      [&requester, path, take_opened, then = std::move(then)](const auto& reply) {
                        if (reply) return then(reply);
                        requester.ask(FtpPacket::about(FtpOpcode::open_to_read, path), take_opened);
                      });
}

// The sizes are compared first, since leading zeros do not change a CRC32.
void compare_with_remote(FtpRequester& requester, const std::string& path, OwnContent own,
                         std::function<void(const Outcome<RemoteContent>&)> then) {
  const auto compare = [&requester, path, own = std::move(own), then](std::uint64_t size) {
    if (size == 0) return then({confirmed(), RemoteContent::empty});
    if (size != own.size) return then({confirmed(), RemoteContent::different});
    const auto ours = own.crc32 ? own.crc32() : std::nullopt;
    if (!ours) return then({confirmed(), RemoteContent::same_size});
    ask_remote_crc32(requester, path, size, [path, ours, then](const auto& reply) {
      if (!reply) return then({ftp_failure(reply, "get the CRC32 of " + path)});
      if (!reply->number()) return then({confirmed(), RemoteContent::same_size});
      then({confirmed(), reply->number() == ours ? RemoteContent::same : RemoteContent::different});
    });
  };
  requester.ask(
      FtpPacket::about(FtpOpcode::open_to_read, path),
      [&requester, path, compare, then = std::move(then)](const auto& reply) {
        if (reply && reply->error() == FtpError::not_found) {
          return then({confirmed(), RemoteContent::none});
        }
        if (!reply || !reply->is_ack()) return then({ftp_failure(reply, "open " + path)});
        requester.close([compare, size = reply->number().value_or(UINT32_MAX)] { compare(size); });
      });
}

// ArduPilot on a FAT card answers that the name exists. On other file systems, and on PX4, the
// rename replaces the file in one step.
void rename_remote(FtpRequester& requester, const std::string& from, const std::string& to,
                   bool replaces, std::function<void(const Completion&)> then) {
  // Our address keeps two stations from removing the file that the other has set aside.
  const wire::Address own = requester.own_address();
  const std::string aside = fmt::format("{}.old-{}-{}", to, own.system, own.component);
  const RemoteSwap swap{&requester, from, to, aside, std::move(then)};
  requester.ask(rename_request(from, to), [swap, replaces](const auto& reply) {
    const bool is_in_the_way =
        reply && (reply->error() == FtpError::exists || reply->error() == FtpError::fail);
    if (replaces && is_in_the_way && fits_ftp_rename(swap.to, swap.aside)) return swap.begin();
    swap.then(judge_ftp_change(*swap.requester, reply,
                               fmt::format("rename {} to {}", swap.from, swap.to)));
  });
}

Completion judge_ftp_change(const FtpRequester& requester, const std::optional<FtpPacket>& reply,
                            const std::string& what) {
  if (!reply) return unconfirmed(FailureKind::no_answer, "no answer to the request to " + what);
  if (reply->is_ack()) return confirmed();
  Completion verdict = ftp_failure(reply, what);
  const FtpError when_done =
      reply->request == FtpOpcode::make_folder ? FtpError::exists : FtpError::not_found;
  if (reply->error() == when_done && requester.was_repeated() &&
      reply->request != FtpOpcode::truncate) {
    verdict.status = Status::unconfirmed;
    verdict.message += ", perhaps because an earlier try did it";
  }
  return verdict;
}

bool fits_ftp_rename(const std::string& from, const std::string& to) {
  return from.size() + 1 + to.size() <= FtpClient::max_path_bytes;
}

}  // namespace mavloom::service
