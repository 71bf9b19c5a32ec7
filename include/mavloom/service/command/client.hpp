#pragma once

#include <functional>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/service/command/command.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

struct CommandOptions {
  /// When an ack is lost, the next try runs the command again. Use 1 where that would do harm.
  int max_tries = 8;
};

/// A message that a command asks for.
struct AwaitedMessage {
  wire::MessageId id = 0;
  std::function<bool(wire::Frame)> accepts;  ///< Empty takes the first with that id.
};

/// Sends commands to one component. Those with the same number go one after another, since an ack
/// names nothing else. Operations outlive the client.
class CommandClient {
 public:
  CommandClient(Host& host, const Peer& peer) : host_(&host), peer_(peer) {}

  /// The value is the last ack, a refusal's too. Progress is in percent. Cancelling sends
  /// COMMAND_CANCEL, which ArduPilot ignores.
  Operation send(const Command& command, Callbacks<msg::CommandAck> callbacks,
                 CommandOptions options = {}) const;

  /// Repeats a harmless command until the message that it asks for comes.
  Operation ask(const Command& command, AwaitedMessage awaited,
                Callbacks<wire::FrameBuffer> callbacks, CommandOptions options = {}) const;

  /// `ask`, with MAV_CMD_REQUEST_MESSAGE.
  Operation request_message(wire::MessageId id, Callbacks<wire::FrameBuffer> callbacks,
                            CommandOptions options = {}) const;

 private:
  Host* host_;
  Peer peer_;
};

}  // namespace mavloom::service
