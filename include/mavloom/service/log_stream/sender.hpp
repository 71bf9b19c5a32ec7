#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "mavloom/service/service.hpp"

namespace mavloom::service {

class CommandServer;

struct LogSenderHandlers {
  /// A station wants a log: write one, from its header on.
  std::function<void()> on_start;
  /// The station has stopped the log, or is gone. This handler may be empty.
  std::function<void()> on_stop;
};

/// How many bytes of a log may wait for the link.
inline constexpr std::size_t log_sender_buffer_bytes = std::size_t{1} << 20U;

/// Streams a ULog to one station, as PX4 does.
class UlogSender {
 public:
  enum class Delivery : std::uint8_t {
    sure,  ///< Awaits an ack for each message: for the header, definitions and subscriptions.
    fast,  ///< May be lost: for data.
  };

  /// `commands` must outlive it.
  UlogSender(Host& host, CommandServer& commands, LogSenderHandlers handlers);
  ~UlogSender();

  bool is_streaming() const;

  /// Takes the file's header or whole records. Returns false, and takes nothing, if nobody listens
  /// or the buffer is full.
  bool write(wire::Bytes records, Delivery delivery);

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

/// Streams a DataFlash log to one station, as ArduPilot does. Nothing that it takes is lost while
/// the station stays.
class RemoteLogSender {
 public:
  RemoteLogSender(Host& host, LogSenderHandlers handlers);
  ~RemoteLogSender();

  bool is_streaming() const;

  /// As `UlogSender::write`. Bytes leave in blocks of 200, so the last few wait for more.
  bool write(wire::Bytes records);

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace mavloom::service
