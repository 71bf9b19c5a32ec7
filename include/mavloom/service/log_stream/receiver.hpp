#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "mavloom/service/service.hpp"

namespace mavloom::service {
namespace detail {
class LogReception;
}

enum class LogFormat : std::uint8_t {
  ulog,       ///< PX4's.
  dataflash,  ///< ArduPilot's remote log.
};

/// Any handler may be empty. They may call `start` and `stop`.
struct LogStreamHandlers {
  /// A new log begins, with a header of its own.
  std::function<void()> on_begin;
  /// Gets the log's next bytes. ULog data can be lost on the way: whole records are then left out,
  /// and a dropout record says so. A DataFlash log has no gaps.
  std::function<void(wire::Bytes)> on_data;
  /// The log has ended, because it was stopped or the vehicle fell silent.
  std::function<void()> on_end;
  /// Why there is no log, or why one ended early.
  std::function<void(std::string_view)> on_trouble;
};

/// Receives a vehicle's log while it is written. Between `start` and `stop` it keeps asking for
/// one, so a vehicle that reboots or comes back in range begins a new log by itself.
class LogStreamReceiver {
 public:
  static constexpr Duration silence_limit = std::chrono::seconds(10);

  LogStreamReceiver(Host& host, const Peer& vehicle, LogFormat format, LogStreamHandlers handlers);

  /// Tells the vehicle to stop, and calls no handler.
  ~LogStreamReceiver();

  /// Begins asking for a log. If the peer is not one system, nothing is asked for, and `on_trouble`
  /// says so once.
  void start();
  void stop();

  /// Whether a log has begun and not ended.
  bool is_receiving() const;

  /// How many messages of the stream never came, or came too late to be used.
  std::uint64_t lost_messages() const;

 private:
  std::unique_ptr<detail::LogReception> stream_;
};

}  // namespace mavloom::service
