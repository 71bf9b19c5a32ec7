#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "mavloom/wire/parser.hpp"
#include "mavloom/wire/signing.hpp"
#include "support/frames.hpp"

// A small dialect and seeded streams of it, so that these tests need no generator.
namespace mavloom::wire::fixtures {

using test::append;
using test::bytes_of;
using test::ByteVector;
using test::join;
using test::unknown_frame;
using Frames = std::vector<ByteVector>;
using Random = std::mt19937;

inline constexpr std::array<MessageSpec, 8> specs{{
    {0, 50, 9, 9},
    {21, 159, 2, 2, 0, 1},
    {24, 24, 30, 52},
    {30, 39, 28, 28},
    {131, 223, 255, 255},
    {254, 46, 9, 9},
    {385, 147, 133, 133, 2, 3},
    {0x123456, 7, 40, 40},
}};
inline constexpr const MessageSpec& heartbeat_spec = specs[0];
inline constexpr const MessageSpec& param_request_list_spec = specs[1];
inline constexpr const MessageSpec& gps_spec = specs[2];
inline constexpr const MessageSpec& attitude_spec = specs[3];
inline constexpr const MessageSpec& data_spec = specs[4];
inline constexpr const MessageSpec& tunnel_spec = specs[6];

inline constexpr auto spec_index = [] {
  std::array<std::uint16_t, MessageTable::index_size(specs)> slots{};
  MessageTable::build_index(specs, slots);
  return slots;
}();
inline constexpr MessageTable table(specs, spec_index);

inline constexpr std::array all_paths{ChecksumPath::portable, ChecksumPath::pclmul,
                                      ChecksumPath::vpclmul, ChecksumPath::pmull};

inline std::vector<ChecksumPath> available_paths() {
  std::vector paths(all_paths.begin(), all_paths.end());
  std::erase_if(paths, [](ChecksumPath path) { return !is_available(path); });
  return paths;
}

inline ByteVector heartbeat(std::uint8_t sequence = 0, Version version = Version::v2) {
  const ByteVector payload{0, 0, 0, 0, 2, 3, 81, 4, 3};
  return bytes_of(pack({{1, 1}, sequence, version}, heartbeat_spec, payload));
}

/// One byte in eight is a marker, and one a zero, so that false starts abound.
inline ByteVector tricky_bytes(Random& random, std::size_t size) {
  constexpr std::array<std::uint8_t, 4> favoured{v1_marker, v2_marker, 0, 0};
  ByteVector bytes(size);
  for (auto& byte : bytes) byte = random() % 4 == 0 ? favoured[random() % 4] : random();
  return bytes;
}

inline ByteVector random_frame(Random& random) {
  const MessageSpec& spec = specs[random() % specs.size()];
  const Version version = spec.id < 256 && random() % 4 == 0 ? Version::v1 : Version::v2;
  const Header header{{1, 1}, static_cast<std::uint8_t>(random()), version};
  return bytes_of(pack(header, spec, tricky_bytes(random, 1 + random() % spec.full_length)));
}

/// With the flag and a trailer. To a parser, any signature is as good as a true one.
inline ByteVector with_signature(const ByteVector& bytes) {
  const Sha256 stand_in = [](Bytes message) {
    Digest digest;
    digest.fill(crc16(message) & 0xFFU);
    return digest;
  };
  const Frame frame(bytes.data(), check_frame(bytes, 0, table).spec);
  return bytes_of(SigningState({}, stand_in, {}).sign(frame, 1, 1000));
}

inline ByteVector concatenated(const Frames& frames) {
  ByteVector stream;
  for (const ByteVector& frame : frames) append(stream, frame);
  return stream;
}

/// A parser that keeps what it delivers.
struct Receiver {
  Parser parser{table};
  Frames frames;

  /// Each block is an allocation of its own, so that a sanitizer sees a read outside it.
  void feed(Bytes stream, std::size_t block_size = SIZE_MAX) {
    while (!stream.empty()) {
      const ByteVector block = bytes_of(stream.first(std::min(block_size, stream.size())));
      parser.feed(block, [&](Frame frame) { frames.push_back(bytes_of(frame)); });
      stream = stream.subspan(block.size());
    }
  }
  void pause(Gap gap) {
    parser.pause(gap, [&](Frame frame) { frames.push_back(bytes_of(frame)); });
  }
  const ParserCounters& counters() const { return parser.counters(); }
};

/// A stream that lost each byte with a chance of 1 in 100, and the frames that lost none.
struct LossyStream {
  LossyStream(const Frames& sent, Random& random) {
    for (const ByteVector& frame : sent) {
      const std::size_t start = bytes.size();
      for (const std::uint8_t byte : frame) {
        if (random() % 100 != 0) bytes.push_back(byte);
      }
      if (bytes.size() - start == frame.size()) intact.push_back(frame);
    }
  }

  /// How many of the intact frames are not in `delivered`, in their order.
  std::size_t missing_from(const Frames& delivered) const {
    std::size_t missing = 0;
    auto next = delivered.begin();
    for (const ByteVector& frame : intact) {
      const auto found = std::find(next, delivered.end(), frame);
      if (found == delivered.end()) {
        ++missing;
      } else {
        next = found + 1;
      }
    }
    return missing;
  }

  ByteVector bytes;
  Frames intact;
};

}  // namespace mavloom::wire::fixtures
