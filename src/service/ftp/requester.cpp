#include "service/ftp/requester.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "mavloom/autopilot/ftp.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::service {

bool FtpContext::can_verify(std::string_view path) const {
  return options.verify && !autopilot::is_generated_file(path);
}

FtpRequester::FtpRequester(FtpContext& context)
    : context_(context),
      retry_(context.host.round_trip(context.server.address), context.host.patience()) {}

void FtpRequester::ask(const FtpPacket& request, Then then) {
  begin(request, context_.host.patience(), std::move(then));
}

void FtpRequester::ask_crc32(std::string_view path, std::uint64_t size, Then then) {
  constexpr double slowest_card_bytes_per_s = 250e3;
  const Duration reading = from_seconds(static_cast<double>(size) / slowest_card_bytes_per_s);
  begin(FtpPacket::about(FtpOpcode::crc32, path), context_.host.patience() + reading,
        std::move(then));
}

void FtpRequester::close(std::function<void()> then) {
  if (!session_) return then();
  ask({.opcode = FtpOpcode::terminate}, [this, then = std::move(then)](const auto& /*reply*/) {
    session_.reset();
    then();
  });
}

void FtpRequester::close_without_waiting() {
  const bool may_be_open = then_ && request_.opens() && ask_again_at_ == never;
  if (!session_ && !may_be_open) return;
  context_.send({.sequence = context_.sequence++,
                 .session = session_.value_or(request_.session),
                 .opcode = FtpOpcode::terminate});
  session_.reset();
}

void FtpRequester::begin(const FtpPacket& request, Duration patience, Then then) {
  request_ = request;
  then_ = std::move(then);
  retry_ = Retry(context_.host.round_trip(context_.server.address), patience);
  asked_at_ = context_.host.now();
  was_busy_ = was_repeated_ = false;
  send_as_new();
}

// Each file gets a new session, so that late packets of the last file are not taken for its own.
void FtpRequester::send_as_new() {
  if (request_.opens()) ++context_.session;
  if (context_.session == 0) ++context_.session;  // On PX4, 0 may be another station's open file.
  request_.session = session_.value_or(context_.session);
  if (context_.sequence == 0) ++context_.sequence;  // At 0, our server forgets earlier requests.
  request_.sequence = context_.sequence++;
  ask_again_at_ = never;
  context_.send(request_);
  retry_.sent(context_.host.now());
}

bool FtpRequester::take(const FtpPacket& reply) {
  // ArduPilot lets another station take over the open file after three seconds in which it has
  // answered nobody.
  constexpr Duration quiet_time = std::chrono::milliseconds(3500);
  if (retry_.deadline() == never || reply.request != request_.opcode ||
      reply.sequence != request_.ack().sequence) {
    return false;
  }
  const Instant now = context_.host.now();
  if (request_.opcode == FtpOpcode::crc32) {
    retry_.stop();  // The server reads the whole file first, so this is no round trip.
  } else {
    retry_.answered(now);
  }
  if (means_busy(reply) && now + quiet_time < asked_at_ + context_.host.patience()) {
    was_busy_ = true;
    ask_again_at_ = now + quiet_time;
    return true;
  }
  if (request_.opens() && reply.is_ack()) session_ = reply.session;
  conclude(reply);
  return true;
}

bool FtpRequester::means_busy(const FtpPacket& reply) const {
  if (session_) return false;
  const FtpError error = reply.error();
  // A plain failure is how ArduPilot says that a file is open under the same session.
  return error == FtpError::no_sessions || error == FtpError::invalid_session ||
         (error == FtpError::fail && request_.opens() && !was_busy_);
}

void FtpRequester::on_deadline() {
  const Instant now = context_.host.now();
  if (now >= ask_again_at_) return send_as_new();
  if (now < retry_.deadline()) return;
  if (retry_.is_exhausted(now)) return conclude(std::nullopt);
  was_repeated_ = true;
  context_.send(request_);
  retry_.sent(now);
}

void FtpRequester::conclude(const std::optional<FtpPacket>& reply) {
  retry_.stop();
  std::exchange(then_, nullptr)(reply);
}

Completion ftp_failure(const std::optional<FtpPacket>& reply, std::string_view what) {
  const auto because = [&](FailureKind cause, std::string_view why) {
    return failed(cause, fmt::format("cannot {}: {}", what, why));
  };
  if (!reply) return because(FailureKind::no_answer, "the server does not answer");
  switch (reply->error()) {
    case FtpError::none:
      return because(FailureKind::bad_reply, "the server's reply makes no sense");
    case FtpError::not_found:
      return because(FailureKind::not_found, "no such file or folder");
    case FtpError::exists:
      return because(FailureKind::refused, "it exists");
    case FtpError::is_protected:
      return because(FailureKind::refused, "it is protected");
    case FtpError::unknown_command:
      return because(FailureKind::unsupported, "the server does not support that");
    case FtpError::no_sessions:
    case FtpError::invalid_session:
      return because(FailureKind::busy,
                     "the server is busy with another transfer, or has restarted");
    case FtpError::fail_errno:
      // Beyond ERANGE, systems number their errors differently.
      return because(FailureKind::refused,
                     reply->data[1] > 0 && reply->data[1] <= ERANGE
                         ? base::system_error_text(reply->data[1])
                         : fmt::format("the server's errno is {}", reply->data[1]));
    case FtpError::fail:
      return because(FailureKind::refused, "the server failed, or does not support that");
    default:
      return because(FailureKind::refused,
                     fmt::format("the server gives error {}", reply->data[0]));
  }
}

Completion check_ftp_path(std::string_view path) {
  if (path.empty()) return failed(FailureKind::bad_request, "the path is empty");
  if (path.find('\0') != std::string_view::npos) {
    return failed(FailureKind::bad_request, "a path cannot hold a NUL");
  }
  if (path.size() <= FtpClient::max_path_bytes) return confirmed();
  return failed(FailureKind::bad_request,
                fmt::format("{} is longer than the {} bytes that a request holds", path,
                            FtpClient::max_path_bytes));
}

}  // namespace mavloom::service
