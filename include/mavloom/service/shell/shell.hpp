#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// How many bytes may wait to be sent, on either side. The protocol repeats nothing, so a lossy
/// link loses characters unnoticed.
inline constexpr std::size_t shell_buffer_bytes = std::size_t{256} << 10U;

/// A vehicle's shell, such as PX4's, open from construction to destruction. ArduPilot has none.
class ShellClient final : public Service {
 public:
  /// The output is raw: it may hold anything that a terminal would obey.
  ShellClient(Host& host, const Peer& vehicle, std::function<void(std::string_view)> on_output);
  ~ShellClient() override;

  /// Queues input for the shell. Returns false, and takes nothing, if there is no room or the peer
  /// is not one system.
  bool write(std::string_view input);
  bool has_unsent() const { return !unsent_.empty(); }

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;
  Instant deadline() const override { return next_send_; }
  void on_deadline() override;

  Peer vehicle_;
  std::function<void(std::string_view)> on_output_;
  std::string unsent_;
  Instant next_send_;
  Instant last_sent_{};
};

struct ShellHandlers {
  /// Gets what the station types. If it is empty, the server is off and answers nothing.
  std::function<void(std::string_view)> on_input;
  /// The station has left, or another has taken over. May be empty.
  std::function<void()> on_close;
};

/// Gives the program what a station types, and the station what the program writes. It runs nothing
/// itself. Anybody on the link can type, unless the link is signed.
class ShellServer final : public Service {
 public:
  ShellServer(Host& host, ShellHandlers handlers);

  bool is_open() const { return station_.has_value(); }

  /// Queues output for the station. Returns false, and takes nothing, if the shell is not open or
  /// there is no room.
  bool write(std::string_view output);

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;
  std::optional<Packet> pull(Channel channel) override;
  void on_closed(Channel channel) override;
  void close();

  ShellHandlers handlers_;
  std::optional<Peer> station_;
  std::string unsent_;
};

}  // namespace mavloom::service
