#include "mavloom/wire/parser.hpp"

#include "wire/streams.hpp"

namespace mavloom::wire::fixtures {
namespace {

Frames ten_heartbeats() {
  Frames frames;
  for (int i = 0; i < 10; ++i) frames.push_back(heartbeat(i));
  return frames;
}

// Feeds `stream` in blocks of every size, each time followed by an idle period.
template <class Check>
void at_every_block_size(const ByteVector& stream, Check check) {
  for (std::size_t size = 1; size <= stream.size() && !testing::Test::HasFailure(); ++size) {
    SCOPED_TRACE(size);
    Receiver receiver;
    receiver.feed(stream, size);
    if (receiver.parser.waiting()) receiver.pause(Gap::silence);
    check(receiver);
  }
}

// The first of `make(0)`, `make(1)`... that ends in a start marker.
template <class Make>
ByteVector ending_in_marker(Make make) {
  for (unsigned n = 0;; ++n) {
    if (ByteVector frame = make(n & 0xFFU, n >> 8U); frame.back() == v2_marker) return frame;
  }
}

ByteVector changed_attitude(std::uint8_t extra, std::uint8_t sequence = 0) {
  return bytes_of(pack({{1, 1}, sequence}, MessageSpec{30, extra, 28, 28}, ByteVector{1, 2, 3}));
}

// A heartbeat with other flags, and a checksum that is right for them.
ByteVector flagged_heartbeat(std::uint8_t incompat, std::uint8_t compat) {
  ByteVector frame = heartbeat();
  frame.resize(frame.size() - checksum_size);
  frame[2] = incompat;
  frame[3] = compat;
  const std::uint16_t crc = crc16(ByteVector{50}, crc16(Bytes(frame).subspan(1)));
  return join(frame, ByteVector{std::uint8_t(crc), std::uint8_t(crc >> 8U)});
}

TEST(Parser, ARunOfMarkersIsNotAFrame) {
  for (const std::uint8_t marker : {v2_marker, v1_marker}) {
    const ByteVector stream = join(ByteVector(300, marker), concatenated(ten_heartbeats()));
    at_every_block_size(stream, [](const Receiver& receiver) {
      EXPECT_EQ(receiver.frames, ten_heartbeats());
      EXPECT_EQ(receiver.counters().skipped_bytes, 300U);
    });
  }
}

TEST(Parser, AFrameThatLostAnyByteCostsOnlyItself) {
  for (std::size_t lost = 0; lost < heartbeat().size(); ++lost) {
    SCOPED_TRACE(lost);
    ByteVector damaged = heartbeat(99);
    damaged.erase(damaged.begin() + lost);
    at_every_block_size(join(damaged, concatenated(ten_heartbeats())), [&](const Receiver& got) {
      EXPECT_EQ(got.frames, ten_heartbeats());
      EXPECT_EQ(got.counters().skipped_bytes, damaged.size());
      EXPECT_EQ(got.counters().errors(), 1U);
    });
  }
}

TEST(Parser, AFrameThatBorrowsTheNextOnesMarkerDoesNotHideIt) {
  const ByteVector first = ending_in_marker([](std::uint8_t low, std::uint8_t high) {
    return bytes_of(pack({{1, 1}}, attitude_spec, ByteVector{low, high, 1}));
  });
  const ByteVector stream = join(Bytes(first).first(first.size() - 1), heartbeat());
  at_every_block_size(stream, [&](const Receiver& receiver) {
    EXPECT_EQ(receiver.frames, (Frames{first, heartbeat()}));
  });
}

TEST(Parser, ACutSignatureDoesNotHideTheNextFrame) {
  const ByteVector first = with_signature(heartbeat(1));
  for (std::size_t lost = 1; lost <= signature_size; ++lost) {
    const ByteVector stream = join(Bytes(first).first(first.size() - lost), heartbeat(2));
    at_every_block_size(stream, [](const Receiver& receiver) {
      ASSERT_EQ(receiver.frames.size(), 2U);
      EXPECT_EQ(receiver.frames[1], heartbeat(2));
    });
  }
}

TEST(Parser, SilenceFreesTheFramesBehindAFalseStart) {
  Receiver receiver;
  receiver.feed(join(ByteVector{0xFD, 200, 0, 0, 0, 1, 1, 30, 0, 0}, heartbeat()));
  EXPECT_TRUE(receiver.frames.empty());
  ASSERT_TRUE(receiver.parser.waiting());
  receiver.pause(Gap::silence);
  EXPECT_EQ(receiver.frames, Frames{heartbeat()});
  EXPECT_FALSE(receiver.parser.waiting());
}

TEST(Parser, TheEndSkipsHalfAFrameAndStartsAfresh) {
  const ByteVector frame = heartbeat();
  Receiver receiver;
  receiver.feed(Bytes(frame).first(12));
  EXPECT_FALSE(receiver.parser.waiting());
  receiver.pause(Gap::end);
  EXPECT_EQ(receiver.counters().skipped_bytes, 12U);
  receiver.feed(join(Bytes(frame).subspan(12), heartbeat(1)));
  EXPECT_EQ(receiver.frames, Frames{heartbeat(1)});
}

TEST(Parser, AnUnknownFrameEndingInAMarkerPassesUnchanged) {
  const ByteVector unknown = ending_in_marker(
      [](std::uint8_t low, std::uint8_t high) { return unknown_frame({9, 9}, 0, {low, high, 1}); });
  at_every_block_size(join(heartbeat(0), unknown, heartbeat(1)), [&](const Receiver& receiver) {
    EXPECT_EQ(receiver.frames, (Frames{heartbeat(0), unknown, heartbeat(1)}));
    EXPECT_EQ(receiver.counters(), (ParserCounters{.frames = 3, .unknown_frames = 1}));
  });
}

TEST(Parser, AnUnknownFrameHasNoTargetUntilItsDefinitionIsKnown) {
  static constexpr std::array<MessageSpec, 1> loaded{{{test::undefined_id, 77, 4, 4, 0, 1}}};
  std::vector<std::uint16_t> index(MessageTable::index_size(loaded));
  MessageTable::build_index(loaded, index);
  const auto targets = [](const MessageTable& messages, const ByteVector& stream) {
    std::vector<std::pair<bool, Address>> seen;
    const auto note = [&](Frame frame) { seen.emplace_back(frame.spec(), frame.target()); };
    Parser parser(messages);
    parser.feed(stream, note);
    parser.pause(Gap::end, note);
    return seen;
  };
  ByteVector frame = unknown_frame();
  EXPECT_THAT(targets(table, frame), testing::ElementsAre(std::pair(false, Address{})));
  EXPECT_THAT(targets({loaded, index}, frame),
              testing::ElementsAre(std::pair(true, Address{1, 2})));
  frame[11] ^= 1U;
  EXPECT_TRUE(targets({loaded, index}, frame).empty());
}

TEST(Parser, AnUnknownIdMustLookLikeAFrame) {
  const ByteVector noise{0x55};
  const ByteVector beat = heartbeat();
  for (const ByteVector& stream : {join(noise, unknown_frame(), beat),  // Not in sync.
                                   join(unknown_frame(), noise, beat),  // No marker follows.
                                   unknown_frame({1, 1}, 0, beat)}) {   // A frame inside.
    at_every_block_size(stream, [&](const Receiver& got) { EXPECT_EQ(got.frames, Frames{beat}); });
  }
}

TEST(Parser, ALastUnknownFrameComesOutAtAnyGap) {
  for (const Gap gap : {Gap::datagram, Gap::silence, Gap::end}) {
    Receiver receiver;
    receiver.feed(unknown_frame());
    EXPECT_TRUE(receiver.frames.empty());
    EXPECT_TRUE(receiver.parser.waiting());
    receiver.pause(gap);
    EXPECT_EQ(receiver.frames, Frames{unknown_frame()});
  }
}

TEST(Parser, ARepeatedMismatchIsADialectDifference) {
  Receiver receiver;
  for (std::size_t i = 0; i < 10; ++i) {
    EXPECT_EQ(receiver.parser.differences().empty(), i < Parser::difference_threshold);
    receiver.feed(join(changed_attitude(40, i), heartbeat(i)));
  }
  EXPECT_EQ(receiver.frames, ten_heartbeats());
  ASSERT_EQ(receiver.parser.differences().size(), 1U);
  EXPECT_EQ(receiver.parser.differences()[0], (DialectDifference{30, 39, 40, 10}));
  EXPECT_EQ(receiver.counters().dialect_mismatches, 8U);
  EXPECT_EQ(receiver.counters().bad_checksums, 2U);
}

TEST(Parser, RandomDamageIsNoDialectDifference) {
  Random random(8);
  Receiver receiver;
  for (int i = 0; i < 2000; ++i) {
    ByteVector frame = heartbeat(i);
    for (int byte = 10; byte < 13; ++byte) frame[byte] = 1 + random() % 200;
    receiver.feed(join(frame, heartbeat()));
  }
  EXPECT_TRUE(receiver.parser.differences().empty());
  EXPECT_EQ(receiver.counters().bad_checksums, 2000U);
}

TEST(Parser, DifferencesPastTheLimitAreBadChecksums) {
  Receiver receiver;
  for (std::size_t extra = 100; extra <= 100 + Parser::max_differences; ++extra) {
    for (int i = 0; i < 3; ++i) receiver.feed(join(changed_attitude(extra), heartbeat()));
  }
  EXPECT_EQ(receiver.parser.differences().size(), Parser::max_differences);
  EXPECT_EQ(receiver.counters().bad_checksums, 2 * Parser::max_differences + 3);
}

TEST(Parser, ATrimmedTargetReadsAsZero) {
  const auto request = [](std::uint8_t system) {
    return pack({{255, 190}}, param_request_list_spec, ByteVector{system, 0});
  };
  ASSERT_EQ(request(1).frame().payload().size(), 1U);
  ASSERT_EQ(request(0).frame().payload().size(), 1U);
  const FrameBuffer filler = pack({{1, 1}}, data_spec, ByteVector(255, 0xFF));
  const ByteVector stream = join(filler, request(1), filler, request(0));
  for (const std::size_t size : {std::size_t{1}, stream.size()}) {
    std::vector<Address> targets;
    Parser parser(table);
    for (std::size_t at = 0; at < stream.size(); at += size) {
      parser.feed({&stream[at], size}, [&](Frame frame) { targets.push_back(frame.target()); });
    }
    EXPECT_EQ(targets, (std::vector<Address>{{0, 0}, {1, 0}, {0, 0}, {0, 0}}));
  }
}

TEST(Parser, TakesEveryLengthThatSendersUse) {
  const MessageSpec newer_heartbeat{0, 50, 9, 40};
  const MessageSpec gps_with_extensions{24, 24, 52, 52};
  const Frames sent{
      bytes_of(pack({{1, 1}}, newer_heartbeat, ByteVector(40, 7))),
      bytes_of(pack({{1, 1}, 0, Version::v1}, gps_with_extensions, ByteVector(52, 7))),
      heartbeat(0, Version::v1),
      with_signature(bytes_of(pack({{1, 1}}, data_spec, ByteVector(255, 7)))),
  };
  ASSERT_EQ(sent.back().size(), max_frame_size);
  at_every_block_size(concatenated(sent),
                      [&](const Receiver& receiver) { EXPECT_EQ(receiver.frames, sent); });
}

TEST(Parser, DropsUnknownIncompatibilityFlagsAndIgnoresCompatibilityFlags) {
  // Far enough from both ends for the fast loop to meet them.
  const ByteVector padding = concatenated(Frames(15, heartbeat()));
  for (unsigned bit = 1; bit < 8; ++bit) {
    Receiver receiver;
    receiver.feed(
        join(padding, flagged_heartbeat(1U << bit, 0), flagged_heartbeat(0, 1U << bit), padding));
    ASSERT_EQ(receiver.frames.size(), 31U);
    EXPECT_EQ(receiver.frames[15], flagged_heartbeat(0, 1U << bit));
    EXPECT_EQ(receiver.counters().bad_flags, 1U);
  }
}

TEST(Parser, EndlessNoiseKeepsCountingErrors) {
  Receiver receiver;
  receiver.feed(ByteVector(10 * max_frame_size, 0x55), 100);
  EXPECT_EQ(receiver.counters().errors(), 10U);
  EXPECT_EQ(receiver.counters().skipped_bytes, 10 * max_frame_size);
}

}  // namespace
}  // namespace mavloom::wire::fixtures
