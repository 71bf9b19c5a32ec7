#include "mavloom/wire/checksum.hpp"

#include "wire/routines.hpp"
#include "wire/streams.hpp"

#ifdef MAVLOOM_WIRE_ARM
#include <sys/auxv.h>
#endif

namespace mavloom::wire::fixtures {
namespace {

std::uint16_t bitwise_crc(Bytes bytes) {
  unsigned crc = 0xFFFF;
  for (const std::uint8_t byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc & 1U) != 0 ? (crc >> 1U) ^ 0x8408U : crc >> 1U;
  }
  return crc;
}

// Built without the library's checksum.
ByteVector attitude_with_length(Random& random, std::uint8_t length, Version version) {
  const ByteVector header = version == Version::v2
                                ? ByteVector{0xFD, length, 0, 0, 7, 1, 1, 30, 0, 0}
                                : ByteVector{0xFE, length, 7, 1, 1, 30};
  ByteVector frame = join(header, tricky_bytes(random, length), ByteVector{39});
  const std::uint16_t crc = bitwise_crc(Bytes(frame).subspan(1));
  frame.back() = crc & 0xFFU;
  frame.push_back(crc >> 8U);
  return frame;
}

TEST(Checksum, MatchesTheStandardCheckValue) {
  EXPECT_EQ(crc16(ByteVector{'1', '2', '3', '4', '5', '6', '7', '8', '9'}), 0x6F91);
}

TEST(Checksum, MatchesTheBitwiseDefinitionAndContinues) {
  Random random(1);
  for (std::size_t size = 0; size < 300; ++size) {
    const ByteVector bytes = tricky_bytes(random, size);
    ASSERT_EQ(crc16(bytes), bitwise_crc(bytes));
    ASSERT_EQ(crc16(Bytes(bytes).subspan(size / 3), crc16(Bytes(bytes).first(size / 3))),
              bitwise_crc(bytes));
  }
}

TEST(CheckFrame, EveryPathAgreesAtEveryLengthAndDistanceFromTheWindowsStart) {
  Random random(2);
  for (int length = 0; length < 512; ++length) {
    const ByteVector frame =
        attitude_with_length(random, length / 2, length % 2 == 0 ? Version::v1 : Version::v2);
    for (const std::size_t offset : {0, 1, 14, 15, 16, 17, 62, 63, 64, 65}) {
      const ByteVector window = bytes_of(join(tricky_bytes(random, offset), frame));
      ByteVector damaged = window;
      damaged[damaged.size() - 1 - random() % (length / 2 + 2)] ^= 1U << (random() % 8);
      for (const ChecksumPath path : available_paths()) {
        const FrameCheck check = check_frame(window, offset, table, path);
        ASSERT_EQ(check.status, FrameStatus::valid) << length << " at " << offset;
        ASSERT_EQ(check.size, frame.size());
        ASSERT_EQ(check.spec, &attitude_spec);
        ASSERT_EQ(check_frame(damaged, offset, table, path).status, FrameStatus::bad_checksum);
      }
    }
  }
}

TEST(ChecksumPath, TheFastestIsChosenAndAMissingOneIsPortable) {
  EXPECT_EQ(fastest_checksum_path(), available_paths().back());
  EXPECT_EQ(&fastest_routines(), &routines_for(fastest_checksum_path()));
  for (const ChecksumPath path : all_paths) {
    const bool is_vector = path != ChecksumPath::portable && is_available(path);
    EXPECT_EQ(&routines_for(path) != &portable_routines, is_vector);
  }
}

// Without this, the tests of every path could pass by trying only the portable one.
TEST(ChecksumPath, WhatTheProcessorHasIsAvailable) {
#if defined(MAVLOOM_WIRE_ARM)
  EXPECT_EQ(is_available(ChecksumPath::pmull), (::getauxval(AT_HWCAP) & HWCAP_PMULL) != 0);
  EXPECT_FALSE(is_available(ChecksumPath::pclmul));
#elif defined(MAVLOOM_WIRE_X86)
  EXPECT_EQ(is_available(ChecksumPath::pclmul), __builtin_cpu_supports("pclmul") != 0);
  EXPECT_FALSE(is_available(ChecksumPath::pmull));
#else
  EXPECT_EQ(fastest_checksum_path(), ChecksumPath::portable);
#endif
}

TEST(CheckFrame, NamesWhatIsWrong) {
  const auto status = [](const ByteVector& bytes) { return check_frame(bytes, 0, table).status; };
  EXPECT_EQ(status({0x55}), FrameStatus::no_marker);
  EXPECT_EQ(status({0xFD, 9, 2}), FrameStatus::bad_flags);
  EXPECT_EQ(status(unknown_frame()), FrameStatus::unknown_id);
  for (ByteVector cut = heartbeat(); !cut.empty();) {
    cut.pop_back();
    EXPECT_EQ(status(bytes_of(cut)), FrameStatus::incomplete);
  }
  EXPECT_EQ(check_frame(heartbeat(), 1000, table).status, FrameStatus::incomplete);
}

TEST(ImpliedCrcExtra, FindsEveryValueAndNoneForMostDamage) {
  for (int extra = 0; extra < 256; ++extra) {
    const MessageSpec spec{30, static_cast<std::uint8_t>(extra), 28, 28};
    EXPECT_EQ(implied_crc_extra(pack({{1, 1}}, spec, ByteVector{1, 2}).frame()), extra);
  }
  ByteVector damaged = heartbeat();
  damaged[damaged.size() - 2] ^= 1U;
  EXPECT_EQ(implied_crc_extra({damaged.data(), nullptr}), std::nullopt);
}

}  // namespace
}  // namespace mavloom::wire::fixtures
