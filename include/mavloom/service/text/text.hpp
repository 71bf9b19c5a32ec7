#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "mavloom/messages/enums/mav_severity.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Broadcasts STATUSTEXT, in chunks if need be. Nothing acknowledges it.
class TextSender {
 public:
  /// Longer text is cut, and then ends in "[...]". A NUL ends a text.
  static constexpr std::size_t max_bytes = 256 * 50 - 1;

  explicit TextSender(Host& host) : host_(&host) {}

  void send(msg::MavSeverity severity, std::string_view text);

 private:
  Host* host_;
  std::uint16_t last_id_ = 0;
};

struct StatusText {
  wire::Address source;
  msg::MavSeverity severity{};
  /// The text as it came, so not always UTF-8 or safe for a terminal. "[...]" stands for lost
  /// chunks.
  std::string text;
  /// False if its last chunk never came. PX4 sends none for a multiple of 50 bytes.
  bool has_end = true;
};

/// Joins the STATUSTEXT chunks of every component.
class TextReceiver {
 public:
  /// How long a text waits for its next chunk.
  static constexpr Duration wait = std::chrono::seconds(1);

  TextReceiver(Host& host, std::function<void(const StatusText&)> on_text);

 private:
  std::unique_ptr<Service> service_;
};

}  // namespace mavloom::service
