#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/text/text.hpp"

namespace mavloom::service {

inline constexpr std::size_t text_chunk_bytes = decltype(msg::Statustext::text)::capacity;
inline constexpr std::string_view text_gap_mark = "[...]";

/// Joins STATUSTEXT chunks into texts. It needs no host, so it also serves a watcher that sends
/// nothing.
class TextJoiner {
 public:
  explicit TextJoiner(std::function<void(const StatusText&)> on_text)
      : on_text_(std::move(on_text)) {}

  void take(const msg::Statustext& chunk, wire::Address source, Instant now);

  /// When a text stops waiting for its next chunk. Call `on_deadline` then, or later.
  Instant deadline() const;
  void on_deadline(Instant now);

 private:
  static constexpr std::size_t max_texts = 64;

  // A text is kept for a while after it is delivered, so that a repeated chunk is recognised.
  struct Chunked {
    wire::Address source;
    std::uint16_t id;
    msg::MavSeverity severity;
    std::map<std::uint8_t, std::string> chunks;
    Instant due{};
    bool is_told = false;

    bool has_end() const { return chunks.rbegin()->second.size() < text_chunk_bytes; }
    bool is_whole() const { return has_end() && chunks.rbegin()->first + 1U == chunks.size(); }
  };

  void take_unnumbered(const msg::Statustext& chunk, wire::Address source, Instant now);
  void release_unnumbered();
  void tell(Chunked& text, Instant now);

  std::function<void(const StatusText&)> on_text_;
  std::deque<Chunked> texts_;
  std::optional<StatusText> unnumbered_;
  Instant unnumbered_due_{};
};

}  // namespace mavloom::service
