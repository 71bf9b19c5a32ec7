#include "mavloom/wire/signing.hpp"

#include <algorithm>
#include <cstring>

#include "wire/crc.hpp"
#include "wire/pack_v2.hpp"

namespace mavloom::wire {
namespace {

// The trailer: a link id, a timestamp, and the start of the digest.
constexpr std::size_t timestamp_size = 6;
constexpr std::size_t digest_prefix_size = 6;

const std::uint8_t* trailer_of(Frame frame) { return frame.bytes().last(signature_size).data(); }

// The comparison takes constant time, so its duration does not reveal how many bytes matched.
bool prefix_matches(const Digest& digest, Bytes prefix) {
  return ((crc::load32(digest.data()) ^ crc::load32(prefix.data())) |
          (crc::load16(&digest[4]) ^ crc::load16(&prefix[4]))) == 0;
}

}  // namespace

std::uint8_t signature_link_id(Frame frame) { return frame.is_signed() ? trailer_of(frame)[0] : 0; }

Timestamp signature_timestamp(Frame frame) {
  if (!frame.is_signed()) return 0;
  const std::uint8_t* at = trailer_of(frame) + 1;
  return crc::load32(at) | Timestamp{crc::load16(at + 4)} << 32U;
}

SigningState::SigningState(const Key& key, Sha256 sha256, std::span<SignedStream> streams,
                           Timestamp stored)
    : sha256_(sha256), streams_(streams), newest_(stored), last_sent_(stored) {
  std::copy(key.begin(), key.end(), message_.begin());
}

FrameBuffer SigningState::sign(Frame frame, std::uint8_t link_id, Timestamp now,
                               Timestamp ceiling) {
  FrameBuffer buffer;
  if (frame.spec() == nullptr || last_sent_ >= max_timestamp) return buffer;
  last_sent_ =
      std::max(last_sent_ + 1, std::min({std::max(now, newest_ + 1), ceiling, max_timestamp}));
  newest_ = std::max({newest_, now, last_sent_});

  const Bytes payload = frame.payload();
  std::uint8_t* const out = buffer.overwrite(frame.spec()).data();
  const Header header{frame.source(), frame.sequence()};
  write_v2<crc::TableSum>(out,
                          v2_header_word(signed_flag, frame.compat_flags(), header, frame.id()),
                          payload, frame.spec()->crc_extra);

  std::uint8_t* at = out + v2_header_size + payload.size() + checksum_size;
  *at++ = link_id;
  for (std::size_t i = 0; i < timestamp_size; ++i) *at++ = (last_sent_ >> (8 * i)) & 0xFFU;
  std::memcpy(at, digest_of({out, at}).data(), digest_prefix_size);
  return buffer;
}

Verdict SigningState::verify(Frame frame, Timestamp now) {
  if (!frame.is_signed()) return Verdict::unsigned_frame;
  const Bytes bytes = frame.bytes();
  const Digest digest = digest_of(bytes.first(bytes.size() - digest_prefix_size));
  if (!prefix_matches(digest, bytes.last(digest_prefix_size))) return Verdict::bad_signature;

  newest_ = std::max(newest_, now);
  const Address source = frame.source();
  const std::uint64_t id =
      std::uint64_t{source.system} << 16U | source.component << 8U | signature_link_id(frame);
  const Timestamp timestamp = signature_timestamp(frame);
  const Verdict verdict = admit(id, timestamp);
  if (verdict == Verdict::ok) newest_ = std::max(newest_, timestamp);
  return verdict;
}

Digest SigningState::digest_of(Bytes signed_part) {
  std::copy(signed_part.begin(), signed_part.end(), message_.begin() + sizeof(Key));
  return sha256_({message_.data(), sizeof(Key) + signed_part.size()});
}

Verdict SigningState::admit(std::uint64_t id, Timestamp timestamp) {
  SignedStream* const first = streams_.data();
  SignedStream* last = first + stream_count_;
  const auto place = [&] {
    return std::partition_point(first, last, [&](const SignedStream& row) { return row.id < id; });
  };
  if (SignedStream* known = place(); known != last && known->id == id) {
    if (timestamp <= known->newest) return Verdict::replayed;
    known->newest = timestamp;
    return Verdict::ok;
  }

  if (is_too_old(timestamp)) return Verdict::too_old;
  if (stream_count_ == streams_.size()) {
    // A stream that is too old can be forgotten, as a replay of it would be refused for its age.
    last = std::remove_if(first, last, [&](const auto& row) { return is_too_old(row.newest); });
    stream_count_ = last - first;
    if (stream_count_ == streams_.size()) return Verdict::too_many_streams;
  }
  SignedStream* const row = place();
  std::copy_backward(row, last, last + 1);
  *row = {id, timestamp};
  ++stream_count_;
  return Verdict::ok;
}

}  // namespace mavloom::wire
