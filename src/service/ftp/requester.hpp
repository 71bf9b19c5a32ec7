#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/ftp/packet.hpp"

namespace mavloom::service {

/// How many requests may be sent at once, whatever the link. ArduPilot queues five, and five fit a
/// SiK radio's buffer.
inline constexpr std::size_t ftp_window = 5;

/// What the operations of one client share.
struct FtpContext {
  Host& host;
  Peer server;
  FtpOptions options;
  std::uint16_t sequence;
  std::uint8_t session;

  void send(const FtpPacket& packet) const { host.send(server.channel, packet.to(server)); }

  /// Whether a CRC32 of this file can be compared with a copy's.
  bool can_verify(std::string_view path) const;
};

/// Sends FTP requests one at a time, and tracks the session of the open file.
///
/// An unanswered request is repeated with the same sequence number, so that the server can replay
/// its reply. If the reply says that the server is busy, the request is sent as a new one after a
/// pause, until the host's patience runs out.
class FtpRequester {
 public:
  /// Gets the reply, or nothing if the server never answered.
  using Then = std::function<void(const std::optional<FtpPacket>& reply)>;

  explicit FtpRequester(FtpContext& context);

  void ask(const FtpPacket& request, Then then);

  /// Asks for the CRC32 of a file of about `size` bytes, and allows for the time to read it.
  void ask_crc32(std::string_view path, std::uint64_t size, Then then);

  /// Closes the open file, if there is one. `then` is called whatever the reply is.
  void close(std::function<void()> then);

  /// Sends one request to close the file that is open or being opened.
  void close_without_waiting();

  /// Takes a reply, and returns whether it was the awaited one.
  bool take(const FtpPacket& reply);

  Instant deadline() const { return std::min(retry_.deadline(), ask_again_at_); }
  void on_deadline();

  wire::Address own_address() const { return context_.host.address(); }

  /// The session of the open file, as the server numbered it.
  std::optional<std::uint8_t> session() const { return session_; }

  /// Whether the last request went out more than once, so that it may have been done twice.
  bool was_repeated() const { return was_repeated_; }

 private:
  void begin(const FtpPacket& request, Duration patience, Then then);
  void send_as_new();
  bool means_busy(const FtpPacket& reply) const;
  void conclude(const std::optional<FtpPacket>& reply);

  FtpContext& context_;
  Retry retry_;
  FtpPacket request_;
  Then then_;
  Instant asked_at_{};
  Instant ask_again_at_ = never;
  bool was_busy_ = false;
  bool was_repeated_ = false;
  std::optional<std::uint8_t> session_;
};

/// Why `what`, such as "open x", was not done, from a NAK or the lack of a reply.
Completion ftp_failure(const std::optional<FtpPacket>& reply, std::string_view what);

/// Confirmed if `path` can be sent in a request.
Completion check_ftp_path(std::string_view path);

/// An FTP operation. It runs in the lane "ftp", so none of our others uses the server meanwhile.
template <class T>
class FtpTask : public Task<T> {
 protected:
  FtpTask(std::shared_ptr<FtpContext> context, Callbacks<T> callbacks)
      : Task<T>(context->host, context->server, ids_of<msg::FileTransferProtocol>(),
                std::move(callbacks), "ftp"),
        context_(std::move(context)),
        requester_(*context_) {}

  /// Gets each reply about the open file that the requester did not await.
  virtual void on_file_reply(const FtpPacket& /*reply*/) {}

  void on_frame(wire::Frame frame, const Peer& /*from*/) final {
    const auto reply = FtpPacket::from(frame);
    if (!reply || !reply->is_reply() || reply->size > FtpPacket::capacity) return;
    if (!requester_.take(*reply) && requester_.session() == reply->session) {
      on_file_reply(*reply);
    }
  }

  Instant deadline() const override { return requester_.deadline(); }
  void on_deadline() override { requester_.on_deadline(); }
  void on_cancel() override { give_up(failed(FailureKind::cancelled, "cancelled")); }

  void give_up(Completion verdict) {
    requester_.close_without_waiting();
    this->finish(std::move(verdict));
  }

  FtpContext& context() { return *context_; }
  FtpRequester& requester() { return requester_; }

 private:
  std::shared_ptr<FtpContext> context_;
  FtpRequester requester_;
};

}  // namespace mavloom::service
