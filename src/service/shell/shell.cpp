#include "mavloom/service/shell/shell.hpp"

#include <algorithm>

#include "mavloom/messages/serial_control.hpp"
#include "mavloom/service/host.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

using ShellFlag = msg::SerialControlFlag;

// One message in this period is 3,500 characters a second, which PX4's pipe can take.
constexpr Duration shell_typing_period = std::chrono::milliseconds(20);
constexpr Duration shell_poll_period = std::chrono::seconds(1);

msg::SerialControl take_shell_message(std::string& unsent, ShellFlag flags, const Peer& to) {
  msg::SerialControl message{.device = msg::SerialControlDev::shell, .flags = flags};
  message.count = static_cast<std::uint8_t>(std::min(unsent.size(), message.data.size()));
  std::copy_n(unsent.begin(), message.count, message.data.begin());
  unsent.erase(0, message.count);
  return addressed(message, to);
}

std::optional<msg::SerialControl> as_shell_message(wire::Frame frame, bool is_reply) {
  const auto message = frame.as<msg::SerialControl>();
  if (!message || message->device != msg::SerialControlDev::shell ||
      has(message->flags, ShellFlag::reply) != is_reply || message->count > message->data.size()) {
    return std::nullopt;
  }
  return message;
}

std::string_view shell_text(const msg::SerialControl& message) {
  return {reinterpret_cast<const char*>(message.data.data()), message.count};
}

}  // namespace

ShellClient::ShellClient(Host& host, const Peer& vehicle,
                         std::function<void(std::string_view)> on_output)
    : Service(host, ids_of<msg::SerialControl>()),
      vehicle_(vehicle),
      on_output_(std::move(on_output)),
      next_send_(host.check_peer(vehicle) ? now() : never) {}

ShellClient::~ShellClient() {
  if (!host().check_peer(vehicle_)) return;
  unsent_.clear();
  send(vehicle_.channel, take_shell_message(unsent_, {}, vehicle_));
}

bool ShellClient::write(std::string_view input) {
  if (!host().check_peer(vehicle_) || unsent_.size() + input.size() > shell_buffer_bytes)
    return false;
  unsent_ += input;
  next_send_ = last_sent_ + shell_typing_period;
  reschedule();
  return true;
}

void ShellClient::on_frame(wire::Frame frame, const Peer& from) {
  const auto message = as_shell_message(frame, true);
  if (message && message->count > 0 && is_part_of(vehicle_.address, from.address)) {
    on_output_(shell_text(*message));
  }
}

// Without RESPOND, PX4 would close the shell.
void ShellClient::on_deadline() {
  const ShellFlag flags = ShellFlag::respond | ShellFlag::exclusive | ShellFlag::multi;
  send(vehicle_.channel, take_shell_message(unsent_, flags, vehicle_));
  last_sent_ = now();
  next_send_ = now() + (unsent_.empty() ? shell_poll_period : shell_typing_period);
}

ShellServer::ShellServer(Host& host, ShellHandlers handlers)
    : Service(host, ids_of<msg::SerialControl>()), handlers_(std::move(handlers)) {}

bool ShellServer::write(std::string_view output) {
  if (!station_ || unsent_.size() + output.size() > shell_buffer_bytes) return false;
  unsent_ += output;
  offer(station_->channel);
  return true;
}

void ShellServer::on_frame(wire::Frame frame, const Peer& from) {
  const auto message = as_shell_message(frame, false);
  if (!message || !handlers_.on_input) return;
  if (station_ && station_->address != from.address) {
    if (message->count == 0) return;  // Only typing takes the shell from another station.
    close();
  }
  const bool stays = has(message->flags, ShellFlag::respond);
  if (stays || message->count > 0) station_ = from;
  if (message->count > 0) handlers_.on_input(shell_text(*message));
  if (!stays) return close();
  if (!unsent_.empty()) offer(from.channel);
}

std::optional<Packet> ShellServer::pull(Channel channel) {
  if (unsent_.empty() || station_->channel != channel) return std::nullopt;
  return take_shell_message(unsent_, ShellFlag::reply, *station_);
}

void ShellServer::on_closed(Channel channel) {
  if (station_ && station_->channel == channel) close();
}

void ShellServer::close() {
  unsent_.clear();
  if (std::exchange(station_, std::nullopt) && handlers_.on_close) handlers_.on_close();
}

}  // namespace mavloom::service
