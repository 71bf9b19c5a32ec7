#pragma once

#include <functional>
#include <optional>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/service/command/command.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

struct CommandOptions {
  static constexpr int usual_tries = 8;

  /// How often the command may be sent. When an ack is lost, the next try runs the command again.
  /// So by default only a command that is known to be safe to repeat gets `usual_tries`, and any
  /// other is sent once.
  std::optional<int> max_tries;

  /// Sends the command even if its target is beyond `autopilot::target_bounds`, or at 0°N 0°E.
  bool force = false;
};

/// A message that a command asks for.
struct AwaitedMessage {
  wire::MessageId id = 0;
  /// Picks the awaited frame. If it is empty, the first frame with that id is taken.
  std::function<bool(wire::Frame)> accepts;
};

/// Sends commands to one component, in the order of the calls. Commands with the same number go one
/// after another, since an ack names only the number. Operations may outlive the client.
class CommandClient {
 public:
  /// Where it matters which autopilot the peer is, a command first waits for its heartbeat.
  CommandClient(Host& host, const Peer& peer) : host_(&host), peer_(peer) {}
  CommandClient(Host& host, const RemoteComponent& component)
      : host_(&host), peer_(component.peer), component_(component) {}

  /// Sends the command as this autopilot must get it: see `autopilot::prepare_command`. For one
  /// with a position or a height it first asks where the vehicle and its home are. Nothing is sent
  /// if it is malformed (`bad_request`), implausible (`refused`) or needs an unknown home
  /// (`not_found`).
  ///
  /// It is not confirmed if the vehicle accepts it and then shows that it ignores it. A takeoff is
  /// confirmed when the climb has begun. A failure quotes what the vehicle said.
  ///
  /// The value is the last ack, a refusal's too. Progress is in percent. Cancelling sends
  /// COMMAND_CANCEL, which ArduPilot ignores.
  Operation send(const Command& command, Callbacks<msg::CommandAck> callbacks,
                 CommandOptions options = {}) const;

  /// Repeats a harmless command until the message that it asks for comes.
  Operation ask(const Command& command, AwaitedMessage awaited,
                Callbacks<wire::FrameBuffer> callbacks, CommandOptions options = {}) const;

  /// Calls `ask` with MAV_CMD_REQUEST_MESSAGE for the message `id`.
  Operation request_message(wire::MessageId id, Callbacks<wire::FrameBuffer> callbacks,
                            CommandOptions options = {}) const;

 private:
  Host* host_;
  Peer peer_;
  std::optional<RemoteComponent> component_;
};

}  // namespace mavloom::service
