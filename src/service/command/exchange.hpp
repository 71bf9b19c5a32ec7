#pragma once

#include "mavloom/autopilot/command_preparation.hpp"
#include "mavloom/service/command/client.hpp"

// The command protocol itself: tries, acks and cancelling. It sends exactly what it is given.
namespace mavloom::service {

Operation exchange_command(Host& host, const Peer& peer, const autopilot::PreparedCommand& prepared,
                           int max_tries, Callbacks<msg::CommandAck> callbacks);

Operation ask_for_message(Host& host, const Peer& peer, const Command& command,
                          AwaitedMessage awaited, int max_tries,
                          Callbacks<wire::FrameBuffer> callbacks);

}  // namespace mavloom::service
