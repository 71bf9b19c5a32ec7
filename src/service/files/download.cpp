#include "service/files/download.hpp"

#include <algorithm>

namespace mavloom::service {
namespace {

// After this many streams in a row that brought nothing, the server is taken to have no streams.
constexpr int max_fruitless_streams = 8;

}  // namespace

Download::Download(StorageFile& file, RoundTrip& round_trip, Setup setup, Instant now)
    : file_(file),
      round_trip_(round_trip),
      setup_(std::move(setup)),
      assembler_(file),
      window_(round_trip, setup_.window, setup_.request_chunk),
      last_progress_(now) {
  constexpr std::uint64_t fewest_worth_keeping = 8;
  const std::uint64_t step = setup_.chunk_size;
  const std::uint64_t chunks = file.size() / step;
  keep_only(chunks < fewest_worth_keeping ? 0 : chunks * step);
  if (kept_bytes_ > 0) samples_ = {0, chunks / 2 * step, (chunks - 2) * step, (chunks - 1) * step};
  advance(now);
}

void Download::on_streamed(std::uint64_t offset, wire::Bytes bytes, bool is_last, Instant now) {
  if (!samples_.empty()) return;
  const std::uint64_t frontier = assembler_.frontier();
  take(offset, bytes, now);
  if (assembler_.frontier() > frontier) {
    if (last_streamed_) stream_pace_ += (now - *last_streamed_ - stream_pace_) / 4;
    last_streamed_ = now;
    fruitless_streams_ = 0;
    await_stream(now);
  }
  if (is_last && offset + bytes.size() >= frontier) stream_silent_at_.reset();
  advance(now);
}

void Download::on_stream_ended(Instant now) {
  stream_silent_at_.reset();
  advance(now);
}

void Download::on_stream_refused(Instant now) {
  fruitless_streams_ = max_fruitless_streams;
  on_stream_ended(now);
}

void Download::on_chunk(std::uint64_t offset, wire::Bytes bytes, Instant now) {
  if (bytes.empty()) return on_nothing_at(offset, now);
  window_.answer(offset, now);
  if (!samples_.empty()) return check_sample(offset, bytes, now);
  if (offset + bytes.size() > assembler_.frontier()) may_stream_ = true;
  take(offset, bytes, now);
  advance(now);
}

void Download::on_nothing_at(std::uint64_t offset, Instant now) {
  window_.answer(offset, now);
  if (!samples_.empty()) return check_sample(offset, {}, now);
  if (end_ && *end_ <= offset) return;
  end_ = offset;
  last_progress_ = now;
  window_.drop_from(offset);
  on_stream_ended(now);
}

Instant Download::deadline() const {
  return std::min(stream_silent_at_ ? *stream_silent_at_ : window_.deadline(),
                  last_progress_ + setup_.patience);
}

void Download::on_deadline(Instant now) {
  if (stream_silent_at_ && now >= *stream_silent_at_) stream_silent_at_.reset();
  window_.repeat_overdue(now);
  advance(now);
}

void Download::keep_only(std::uint64_t bytes) {
  if (const auto resized = file_.resize(bytes); !resized) error_ = resized.error();
  assembler_ = ChunkAssembler(file_);
  kept_bytes_ = bytes;
  samples_.clear();
  window_.drop_from(0);
}

void Download::check_sample(std::uint64_t offset, wire::Bytes bytes, Instant now) {
  if (std::erase(samples_, offset) == 0) return;
  last_progress_ = now;
  std::vector<std::uint8_t> held(setup_.chunk_size);
  if (!file_.read(offset, held) || !std::ranges::equal(held, bytes)) keep_only(0);
  advance(now);
}

void Download::take(std::uint64_t offset, wire::Bytes bytes, Instant now) {
  const auto is_new = assembler_.add(offset, bytes);
  if (!is_new) {
    error_ = is_new.error();
  } else if (*is_new) {
    last_progress_ = now;
  }
}

void Download::await_stream(Instant now) {
  stream_silent_at_ = now + round_trip_.timeout() + 4 * stream_pace_;
  may_stream_ = false;
  // Answers would queue behind the stream, and spoil the measured round trip.
  window_.drop_from(0);
}

void Download::advance(Instant now) {
  if (stream_silent_at_ || error_ != 0 || is_complete()) return;
  for (const std::uint64_t offset : samples_) window_.request(offset, now);
  if (!samples_.empty()) return;

  const std::uint64_t limit = end_.value_or(UINT64_MAX);
  const auto gaps = assembler_.missing(setup_.chunk_size, setup_.window);
  for (const std::uint64_t offset : gaps) {
    if (offset < limit) window_.request(offset, now);
  }

  const std::uint64_t frontier = assembler_.frontier();
  const bool has_streams = frontier < limit && fruitless_streams_ < max_fruitless_streams;
  if (has_streams && may_stream_) {
    if (!gaps.empty()) return;
    ++fruitless_streams_;
    last_streamed_.reset();
    await_stream(now);
    return setup_.request_stream(frontier);
  }
  for (std::size_t ahead = 0; ahead < (has_streams ? 1 : setup_.window); ++ahead) {
    const std::uint64_t offset = frontier + ahead * setup_.chunk_size;
    if (offset < limit) window_.request(offset, now);
  }
}

}  // namespace mavloom::service
