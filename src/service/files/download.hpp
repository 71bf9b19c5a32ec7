#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "service/files/chunk_assembler.hpp"
#include "service/files/request_window.hpp"

namespace mavloom::service {

/// Fetches a file, for FTP and the log protocol alike:
/// 1. If the file has content, compare samples of it with the original, and keep it if they match.
/// 2. Ask for a stream (FTP's burst) from the furthest byte that has come.
/// 3. When the stream ends or falls silent, ask for the missing chunks, several at a time, and for
///    the chunk after the furthest. Repeat from step 2.
///
/// That last chunk finds the end of the file, whose announced size cannot be trusted. It also shows
/// that the stream is over, since ArduPilot answers nothing else before then.
class Download {
 public:
  struct Setup {
    std::size_t chunk_size;
    std::size_t window;
    Duration patience;
    std::function<void(std::uint64_t offset)> request_stream;
    RequestWindow::Send request_chunk;
  };

  /// What `file` holds is kept if samples of it match the original. `file` must outlive this.
  Download(StorageFile& file, RoundTrip& round_trip, Setup setup, Instant now);

  void on_streamed(std::uint64_t offset, wire::Bytes bytes, bool is_last, Instant now);
  void on_stream_ended(Instant now);
  void on_stream_refused(Instant now);
  void on_chunk(std::uint64_t offset, wire::Bytes bytes, Instant now);

  /// The original holds nothing from `offset` on.
  void on_nothing_at(std::uint64_t offset, Instant now);

  Instant deadline() const;
  void on_deadline(Instant now);

  bool is_complete() const { return samples_.empty() && end_ && assembler_.whole() >= *end_; }
  Instant last_progress() const { return last_progress_; }
  bool is_stalled(Instant now) const { return now >= last_progress_ + setup_.patience; }

  /// The `errno` value of a failure to write the file, or 0.
  int error() const { return error_; }

  const ChunkAssembler& assembler() const { return assembler_; }
  const RequestWindow& window() const { return window_; }
  std::uint64_t kept_bytes() const { return kept_bytes_; }

 private:
  void keep_only(std::uint64_t bytes);
  void check_sample(std::uint64_t offset, wire::Bytes bytes, Instant now);
  void take(std::uint64_t offset, wire::Bytes bytes, Instant now);
  void await_stream(Instant now);
  void advance(Instant now);

  StorageFile& file_;
  RoundTrip& round_trip_;
  Setup setup_;
  ChunkAssembler assembler_;
  RequestWindow window_;
  std::vector<std::uint64_t> samples_;  // Offsets still to compare before resuming.
  std::uint64_t kept_bytes_ = 0;
  std::optional<std::uint64_t> end_;
  Instant last_progress_;
  int error_ = 0;

  std::optional<Instant> stream_silent_at_;  // Set while a stream is believed to run.
  std::optional<Instant> last_streamed_;
  Duration stream_pace_{};
  int fruitless_streams_ = 0;
  bool may_stream_ = true;  // The last stream is known to be over.
};

}  // namespace mavloom::service
