#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/wire/frame.hpp"

namespace mavloom::wire {

using Key = std::array<std::uint8_t, 32>;
using Digest = std::array<std::uint8_t, 32>;

/// Plain SHA-256. A host has `signing::sha256`; firmware supplies its own.
using Sha256 = Digest (*)(Bytes message);

/// Ticks of 10 microseconds since the start of 2015, in 48 bits.
using Timestamp = std::uint64_t;
inline constexpr Timestamp ticks_per_second = 100'000;
inline constexpr Timestamp max_timestamp = (Timestamp{1} << 48U) - 1;

/// How far behind the newest timestamp a new stream may start.
inline constexpr Timestamp new_stream_window = 60 * ticks_per_second;

/// Converts Unix time to a signing timestamp. Returns 0 for a time before 2015, as an unset clock
/// gives, and for one that does not fit in 48 bits.
constexpr Timestamp timestamp_from_unix(std::int64_t microseconds) {
  constexpr std::int64_t epoch = 1'420'070'400'000'000;
  const auto ticks = static_cast<Timestamp>(microseconds < epoch ? 0 : (microseconds - epoch) / 10);
  return ticks < max_timestamp ? ticks : 0;
}

/// The link id and the timestamp in a frame's signature, unverified. Both are 0 for an unsigned
/// frame.
std::uint8_t signature_link_id(Frame frame);
Timestamp signature_timestamp(Frame frame);

/// The result of checking a frame's signature.
enum class [[nodiscard]] Verdict : std::uint8_t {
  ok,
  unsigned_frame,
  bad_signature,
  replayed,          ///< No newer than the last frame of its stream.
  too_old,           ///< A new stream that starts more than `new_stream_window` behind.
  too_many_streams,  ///< The table is full of streams heard within `new_stream_window`.
};

/// A row of the replay table: one system, component and link id.
struct SignedStream {
  std::uint64_t id = 0;
  Timestamp newest = 0;
};

/// The rising timestamp and the replay table of one key. Every link that uses the key must share
/// one, or a frame recorded on one link could be replayed on another. It needs no heap.
///
/// `now` is the calendar clock, or 0 without one. It may step either way.
class SigningState {
 public:
  /// `streams` is storage for the replay table, and must outlive this. Every timestamp sent will
  /// be above `stored`: pass one that no earlier run exceeded.
  SigningState(const Key& key, Sha256 sha256, std::span<SignedStream> streams,
               Timestamp stored = 0);
  SigningState(const SigningState&) = delete;
  SigningState& operator=(const SigningState&) = delete;

  /// Returns `frame` as a signed MAVLink 2 frame, replacing any signature that it had. The result
  /// is empty if `max_timestamp` has been used, or if the id is unknown: signing sets a flag, so
  /// the checksum must be computed again.
  ///
  /// The timestamp does not jump beyond `ceiling`, but always rises by at least one. A caller that
  /// stores timestamps ahead of time passes the stored one, so that a restart reuses none.
  FrameBuffer sign(Frame frame, std::uint8_t link_id, Timestamp now,
                   Timestamp ceiling = max_timestamp);

  /// Checks the signature and the timestamp, also of a frame with an unknown id. Only a frame that
  /// is `ok` enters the replay table, or raises `timestamp()` to its own.
  Verdict verify(Frame frame, Timestamp now);

  /// The highest timestamp stored, sent, verified or read from the clock.
  Timestamp timestamp() const { return newest_; }
  Timestamp last_sent() const { return last_sent_; }
  std::size_t stream_count() const { return stream_count_; }

 private:
  Digest digest_of(Bytes signed_part);
  Verdict admit(std::uint64_t id, Timestamp timestamp);
  bool is_too_old(Timestamp timestamp) const { return timestamp + new_stream_window < newest_; }

  Sha256 sha256_;
  std::span<SignedStream> streams_;  // The first stream_count_ are in use, sorted by id.
  std::size_t stream_count_ = 0;
  Timestamp newest_;
  Timestamp last_sent_;
  std::array<std::uint8_t, sizeof(Key) + max_frame_size> message_{};  // The key, then a frame.
};

}  // namespace mavloom::wire
