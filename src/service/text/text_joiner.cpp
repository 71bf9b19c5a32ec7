#include "service/text/text_joiner.hpp"

#include <algorithm>

namespace mavloom::service {

void TextJoiner::take(const msg::Statustext& chunk, wire::Address source, Instant now) {
  if (chunk.id == 0) return take_unnumbered(chunk, source, now);
  release_unnumbered();

  const std::string piece(chunk.text.view());
  auto text = std::find_if(texts_.rbegin(), texts_.rend(), [&](const Chunked& known) {
    return known.source == source && known.id == chunk.id;
  });
  // A known chunk number with different content belongs to a new text with the same id.
  if (text == texts_.rend() ||
      text->chunks.emplace(chunk.chunk_seq, piece).first->second != piece) {
    Chunked fresh{source, chunk.id, chunk.severity, {{chunk.chunk_seq, piece}}};
    if (texts_.size() == max_texts) {
      const auto told = std::ranges::find_if(texts_, &Chunked::is_told);
      // The chunk is delivered alone, not lost.
      if (told == texts_.end()) return tell(fresh, now);
      texts_.erase(told);
    }
    texts_.push_back(std::move(fresh));
    text = texts_.rbegin();
  }
  if (text->is_told) return;
  text->due = now + TextReceiver::wait;
  if (text->is_whole()) tell(*text, now);
}

// Id 0 is meant for a text of one chunk, but PX4 gives it to its first text of any length. So a
// full chunk waits a moment for the next.
void TextJoiner::take_unnumbered(const msg::Statustext& chunk, wire::Address source, Instant now) {
  constexpr Duration wait = std::chrono::milliseconds(200);
  const std::string_view piece = chunk.text.view();
  if (unnumbered_ && unnumbered_->source == source &&
      unnumbered_->text.size() == chunk.chunk_seq * text_chunk_bytes) {
    unnumbered_->text += piece;
  } else {
    release_unnumbered();
    unnumbered_ = StatusText{source, chunk.severity, std::string(piece)};
  }
  unnumbered_due_ = now + wait;
  if (piece.size() < text_chunk_bytes) release_unnumbered();
}

void TextJoiner::release_unnumbered() {
  if (const auto text = std::exchange(unnumbered_, std::nullopt)) on_text_(*text);
}

void TextJoiner::tell(Chunked& text, Instant now) {
  if (std::exchange(text.is_told, true)) return;
  text.due = now + 2 * TextReceiver::wait;
  StatusText joined{text.source, text.severity, {}, text.has_end()};
  int expected = 0;
  for (const auto& [number, piece] : text.chunks) {
    if (std::exchange(expected, number + 1) != number) joined.text += text_gap_mark;
    joined.text += piece;
  }
  on_text_(joined);
}

Instant TextJoiner::deadline() const {
  Instant next = unnumbered_ ? unnumbered_due_ : never;
  for (const Chunked& text : texts_) next = std::min(next, text.due);
  return next;
}

void TextJoiner::on_deadline(Instant now) {
  if (unnumbered_due_ <= now) release_unnumbered();
  for (Chunked& text : texts_) {
    if (text.due <= now) tell(text, now);
  }
  std::erase_if(texts_, [&](const Chunked& text) { return text.is_told && text.due <= now; });
}

}  // namespace mavloom::service
