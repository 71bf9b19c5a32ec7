#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "mavloom/messages/enums/mav_result.hpp"
#include "mavloom/service/command/command.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// A command that waits for the program's answer. Keep a copy to answer later, on the host's
/// thread. If the last copy is destroyed without an answer, the command is acked as failed.
class CommandRequest {
 public:
  const Command& command() const;
  const Peer& from() const;

  /// Sends the final ack. Only the first answer counts.
  void answer(msg::MavResult result, std::int32_t detail = 0) const;
  void accept() const { answer(msg::MavResult::accepted); }

  /// Tells the sender that the command is in progress. The server repeats this each second until
  /// the answer.
  void report_progress(std::optional<std::uint8_t> percent = {}) const;

  /// `handler` is called on COMMAND_CANCEL, and should lead to `answer(MavResult::cancelled)`.
  void on_cancel(std::function<void(const CommandRequest&)> handler) const;

 private:
  friend class CommandServer;
  struct State;
  explicit CommandRequest(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// Hands COMMAND_LONG and COMMAND_INT to the program, and acks when the program answers. While a
/// command waits, a repeat of it is acked as in progress, and a different command with the same
/// number is temporarily rejected. A command without a handler is acked as unsupported.
class CommandServer final : public Service {
 public:
  using Handler = std::function<void(const CommandRequest&)>;
  static constexpr std::size_t max_waiting = 64;

  explicit CommandServer(Host& host);
  ~CommandServer() override;

  /// Sets the handler of one command, or of all that have none. It replaces the earlier handler,
  /// and an empty function removes that.
  void handle(msg::MavCmd id, Handler handler);
  void handle_others(Handler handler) { fallback_ = std::move(handler); }

  /// Answers MAV_CMD_REQUEST_MESSAGE for one message, ahead of that command's handler.
  void provide(wire::MessageId id, std::function<Packet()> make);

 private:
  friend class CommandRequest;

  void on_frame(wire::Frame frame, const Peer& from) override;
  Instant deadline() const override;
  void on_deadline() override;

  void take(const Command& command, const Peer& from, bool is_broadcast);
  bool provide_message(const Command& command, const Peer& from);
  void acknowledge(const Peer& to, msg::MavCmd id, msg::MavResult result, std::int32_t detail = 0);
  void send_progress(CommandRequest::State& request);
  CommandRequest::State* find_waiting(msg::MavCmd id) const;

  std::map<msg::MavCmd, Handler> handlers_;
  Handler fallback_;
  std::map<wire::MessageId, std::function<Packet()>> providers_;
  std::vector<CommandRequest::State*> waiting_;
};

}  // namespace mavloom::service
