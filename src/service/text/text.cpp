#include "mavloom/service/text/text.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/host.hpp"

namespace mavloom::service {
namespace {

constexpr std::size_t text_chunk_bytes = decltype(msg::Statustext::text)::capacity;
constexpr std::string_view text_gap_mark = "[...]";

class TextJoiner final : public Service {
 public:
  TextJoiner(Host& host, std::function<void(const StatusText&)> on_text)
      : Service(host, ids_of<msg::Statustext>()), on_text_(std::move(on_text)) {}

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

  void on_frame(wire::Frame frame, const Peer& from) override {
    const auto chunk = frame.as<msg::Statustext>();
    if (!chunk) return;
    const std::string piece(chunk->text.view());
    if (chunk->id == 0) return take_unnumbered({from.address, chunk->severity, piece}, *chunk);
    release_unnumbered();

    auto text = std::find_if(texts_.rbegin(), texts_.rend(), [&](const Chunked& known) {
      return known.source == from.address && known.id == chunk->id;
    });
    // A known chunk number with different content belongs to a new text with the same id.
    if (text == texts_.rend() ||
        text->chunks.emplace(chunk->chunk_seq, piece).first->second != piece) {
      Chunked fresh{from.address, chunk->id, chunk->severity, {{chunk->chunk_seq, piece}}};
      if (texts_.size() == max_texts) {
        const auto told = std::ranges::find_if(texts_, &Chunked::is_told);
        // The chunk is delivered alone, not lost.
        if (told == texts_.end()) return tell(fresh);
        texts_.erase(told);
      }
      texts_.push_back(std::move(fresh));
      text = texts_.rbegin();
    }
    if (text->is_told) return;
    text->due = now() + TextReceiver::wait;
    if (text->is_whole()) tell(*text);
  }

  // Id 0 is meant for a text of one chunk, but PX4 gives it to its first text of any length. So a
  // full chunk waits a moment for the next.
  void take_unnumbered(StatusText text, const msg::Statustext& chunk) {
    constexpr Duration wait = std::chrono::milliseconds(200);
    if (unnumbered_ && unnumbered_->source == text.source &&
        unnumbered_->text.size() == chunk.chunk_seq * text_chunk_bytes) {
      unnumbered_->text += text.text;
    } else {
      release_unnumbered();
      unnumbered_ = std::move(text);
    }
    unnumbered_due_ = now() + wait;
    if (chunk.text.view().size() < text_chunk_bytes) release_unnumbered();
  }

  void release_unnumbered() {
    if (const auto text = std::exchange(unnumbered_, std::nullopt)) on_text_(*text);
  }

  void tell(Chunked& text) {
    if (std::exchange(text.is_told, true)) return;
    text.due = now() + 2 * TextReceiver::wait;
    StatusText joined{text.source, text.severity, {}, text.has_end()};
    int expected = 0;
    for (const auto& [number, piece] : text.chunks) {
      if (std::exchange(expected, number + 1) != number) joined.text += text_gap_mark;
      joined.text += piece;
    }
    on_text_(joined);
  }

  Instant deadline() const override {
    Instant next = unnumbered_ ? unnumbered_due_ : never;
    for (const Chunked& text : texts_) next = std::min(next, text.due);
    return next;
  }

  void on_deadline() override {
    if (unnumbered_due_ <= now()) release_unnumbered();
    for (Chunked& text : texts_) {
      if (text.due <= now()) tell(text);
    }
    std::erase_if(texts_, [&](const Chunked& text) { return text.is_told && text.due <= now(); });
  }

  std::function<void(const StatusText&)> on_text_;
  std::deque<Chunked> texts_;
  std::optional<StatusText> unnumbered_;
  Instant unnumbered_due_{};
};

}  // namespace

void TextSender::send(msg::MavSeverity severity, std::string_view text) {
  text = text.substr(0, text.find('\0'));
  std::string cut;
  if (text.size() > max_bytes)
    text = cut.append(text, 0, max_bytes - text_gap_mark.size()).append(text_gap_mark);
  if (text.size() <= text_chunk_bytes)
    return host_->send(Channel::any, msg::Statustext{severity, text});
  if (++last_id_ == 0) ++last_id_;
  std::uint8_t number = 0;
  // The last chunk may be empty.
  for (std::size_t at = 0; at <= text.size(); at += text_chunk_bytes) {
    host_->send(Channel::any, msg::Statustext{severity, text.substr(at), last_id_, number++});
  }
}

TextReceiver::TextReceiver(Host& host, std::function<void(const StatusText&)> on_text)
    : service_(std::make_unique<TextJoiner>(host, std::move(on_text))) {}

}  // namespace mavloom::service
