// The part of `Router` that warns the operator when a command or write reaches nobody. MAVLink does
// not tell the sender, and many senders do not wait for an answer.

#include <fmt/core.h>

#include <string>

#include "mavloom/autopilot/message_use.hpp"
#include "mavloom/autopilot/sender.hpp"
#include "mavloom/wire/address_text.hpp"
#include "route/requests/exchange.hpp"
#include "route/routed_frame.hpp"

namespace mavloom::route {
namespace {

// Returns null for a reason that loses nothing, or that has a warning of its own.
const char* advice_for(DropReason reason) {
  switch (reason) {
    case DropReason::no_route:
      return "its target has not been heard. Check the target's id, and the link to it";
    case DropReason::source_is_there:
      return "a sender with the same id is heard behind the link to its target. Give it an id of "
             "its own";
    case DropReason::not_forwarded:
      return "forwarding is off on its way. Remove forward=off to let it pass";
    case DropReason::waiting_for_peer:
      return "the peer on its way has not spoken yet. Remove the option wait to let it pass";
    case DropReason::filtered:
      return "a filter or a link's mode refuses it. Change that to let it pass";
    case DropReason::link_down:
      return "the link to its target is down. Send it again once that is up";
    case DropReason::queue_full:
      return "the link to its target does not keep up. Send it again, or send less";
    case DropReason::readonly:
      return "this link only watches. Remove the option readonly to let it command";
    case DropReason::in_doubt:
      return "an earlier write may still be under way on another link of the group, and would undo "
             "it. Send it again in half a minute; return, land and disarm still pass";
    case DropReason::setup_signing:
      return "it holds a secret key, and is never forwarded. Signing on the vehicle has NOT "
             "changed. Stop the router, connect the station straight to the autopilot, best by "
             "USB, and set up signing there";
    default:
      return nullptr;
  }
}

bool asks_for_change(wire::Frame frame) {
  if (frame.spec() == nullptr) return false;
  const autopilot::MessageUse use = autopilot::use_of(*frame.spec());
  if (use != autopilot::MessageUse::request && use != autopilot::MessageUse::input) return false;
  const std::optional<Request> request = request_in(frame, {});
  return request && request->kind != Request::Kind::read;
}

}  // namespace

void Router::warn_of_lost_write(const RoutedFrame& routed, DropReason reason) {
  const wire::Frame frame = routed.frame;
  const Port& from = routed.from;
  const char* advice = advice_for(reason);
  if (advice == nullptr || from.link->kind == LinkKind::replay) return;
  // Local components learn of the drop from `send`, and an autopilot's requests are not writes.
  const bool is_told = from.link->kind == LinkKind::local && reason != DropReason::in_doubt;
  const bool is_from_autopilot =
      from.leads_to_autopilot && autopilot::is_autopilot_address(frame.source());
  if (reason != DropReason::setup_signing &&
      (is_told || is_from_autopilot || !asks_for_change(frame))) {
    return;
  }
  const std::uint32_t what = frame.id() << 8U | static_cast<std::uint8_t>(reason);
  if (!should_notify(Notice::Kind::lost_write, from.serial, what, routed.now)) return;
  const std::string target =
      frame.target().system == 0 ? "" : " for " + wire::to_text(frame.target());
  host_.on_notice(
      {Notice::Kind::lost_write,
       fmt::format("{}: dropped {} from {}{}: {}", from.label, host_.name_of(frame.id()),
                   wire::to_text(frame.source()), target, advice)});
}

}  // namespace mavloom::route
