#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/ftp/packet.hpp"

namespace mavloom::service {

/// Requests in flight together. ArduPilot queues five, and as many fit a SiK radio's buffer.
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

/// One request at a time, repeated until it is answered, and put again while the server is busy.
class FtpConversation {
 public:
  /// Gets nothing if the server never answered.
  using Then = std::function<void(const std::optional<FtpPacket>& reply)>;

  explicit FtpConversation(FtpContext& context);

  void ask(const FtpPacket& request, Then then);

  /// For a file of about `size` bytes, which the server may take long to read.
  void ask_crc32(std::string_view path, std::uint64_t size, Then then);

  /// Closes the open file, if there is one. No reply to that tells anything.
  void close(std::function<void()> then);

  /// Closes it without waiting.
  void hang_up();

  /// Returns whether this is the awaited reply.
  bool take(const FtpPacket& reply);

  Instant deadline() const { return std::min(retry_.deadline(), ask_again_at_); }
  void on_deadline();

  wire::Address own_address() const { return context_.host.address(); }

  /// The open file's, as the server named it.
  std::optional<std::uint8_t> session() const { return session_; }

  /// Whether the last request went out more than once, so that it may have been done twice.
  bool was_repeated() const { return was_repeated_; }

 private:
  void begin(const FtpPacket& request, Duration patience, Then then);
  void put();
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
Verdict ftp_failure(const std::optional<FtpPacket>& reply, std::string_view what);

/// Confirmed if it fits a request.
Verdict check_ftp_path(std::string_view path);

/// An operation that has the server to itself.
template <class T>
class FtpTask : public Task<T> {
 protected:
  FtpTask(std::shared_ptr<FtpContext> context, Callbacks<T> callbacks)
      : Task<T>(context->host, context->server, ids_of<msg::FileTransferProtocol>(),
                std::move(callbacks), "ftp"),
        context_(std::move(context)),
        conversation_(*context_) {}

  /// A reply about the open file that the conversation did not await.
  virtual void on_file_reply(const FtpPacket& /*reply*/) {}

  void on_frame(wire::Frame frame, const Peer& /*from*/) final {
    const auto reply = FtpPacket::from(frame);
    if (!reply || !reply->is_reply() || reply->size > FtpPacket::capacity) return;
    if (!conversation_.take(*reply) && conversation_.session() == reply->session) {
      on_file_reply(*reply);
    }
  }

  Instant deadline() const override { return conversation_.deadline(); }
  void on_deadline() override { conversation_.on_deadline(); }
  void on_cancel() override { give_up(failed(FailureKind::cancelled, "cancelled")); }

  void give_up(Verdict verdict) {
    conversation_.hang_up();
    this->finish(std::move(verdict));
  }

  FtpContext& context() { return *context_; }
  FtpConversation& conversation() { return conversation_; }

 private:
  std::shared_ptr<FtpContext> context_;
  FtpConversation conversation_;
};

}  // namespace mavloom::service
