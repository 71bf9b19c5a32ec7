#include "mavloom/wire/parser.hpp"
#include "wire/streams.hpp"

namespace mavloom::wire::fixtures {
namespace {

// Frames of every kind, with every kind of damage.
ByteVector hostile_stream(Random& random) {
  static constexpr MessageSpec changed{30, 40, 28, 28};
  ByteVector stream;
  for (int i = 0; i < 40; ++i) {
    ByteVector part = random_frame(random);
    const auto kind = random() % 12;
    if (kind < 2) part = unknown_frame({9, 9}, i, tricky_bytes(random, random() % 256));
    if (kind == 2) part = tricky_bytes(random, random() % 400);
    if (kind == 3) part.erase(part.begin() + random() % part.size());
    if (kind == 4) part[random() % part.size()] ^= 1U << (random() % 8);
    if (kind == 5) part = bytes_of(pack({{1, 1}}, changed, tricky_bytes(random, 28)));
    if (kind == 6 || kind == 7) part = with_signature(part);
    if (kind == 7) part.resize(part.size() - 1 - random() % signature_size);
    append(stream, part);
  }
  return stream;
}

TEST(ParserProperty, CutsAndChecksumPathChangeNothing) {
  Random random(3);
  for (int round = 0; round < 60; ++round) {
    const ByteVector stream = hostile_stream(random);
    Receiver whole{Parser(table, ChecksumPath::portable)};
    whole.feed(stream);
    const std::size_t before_the_end = whole.frames.size();
    whole.pause(Gap::end);
    ASSERT_GT(whole.frames.size(), 10U);

    for (const ChecksumPath path : available_paths()) {
      for (const std::size_t largest : {1, 30, 700}) {
        Receiver cut{Parser(table, path)};
        for (Bytes rest = stream; !rest.empty();) {
          const std::size_t size = std::min<std::size_t>(1 + random() % largest, rest.size());
          cut.feed(rest.first(size));
          rest = rest.subspan(size);
        }
        ASSERT_EQ(cut.frames.size(), before_the_end) << round;
        cut.pause(Gap::end);
        ASSERT_EQ(cut.frames, whole.frames) << round;
        ASSERT_EQ(cut.counters(), whole.counters()) << round;
      }
    }
  }
}

TEST(ParserProperty, ACleanStreamComesOutWholeWithoutAPause) {
  Random random(4);
  Frames sent(500);
  for (ByteVector& frame : sent) frame = random_frame(random);
  for (const ChecksumPath path : available_paths()) {
    for (const std::size_t block_size : {1, 7, 64, 281, 4096, 1 << 20}) {
      Receiver receiver{Parser(table, path)};
      receiver.feed(concatenated(sent), block_size);
      ASSERT_EQ(receiver.frames, sent);
      EXPECT_EQ(receiver.counters(), ParserCounters{.frames = sent.size()});
    }
  }
}

TEST(ParserProperty, EveryIntactFrameSurvivesTheLossOfOneByteInAHundred) {
  Random random(5);
  Frames sent(6000);
  for (ByteVector& frame : sent) {
    frame = random() % 3 == 0 ? with_signature(random_frame(random)) : random_frame(random);
  }
  const LossyStream lossy(sent, random);
  ASSERT_LT(lossy.intact.size(), sent.size() * 3 / 4);
  for (const std::size_t block_size : {1, 50, 4096}) {
    Receiver receiver;
    receiver.feed(lossy.bytes, block_size);
    receiver.pause(Gap::end);
    EXPECT_EQ(lossy.missing_from(receiver.frames), 0U) << block_size;
  }
}

TEST(ParserProperty, PausesInsideFramesLoseNothing) {
  Random random(6);
  Frames sent(400);
  for (ByteVector& frame : sent) frame = random_frame(random);
  const ByteVector stream = concatenated(sent);
  for (const Gap gap : {Gap::datagram, Gap::silence}) {
    Receiver receiver;
    for (std::size_t at = 0; at < stream.size(); at += 13) {
      receiver.feed(Bytes(stream).subspan(at, std::min<std::size_t>(13, stream.size() - at)));
      receiver.pause(gap);
    }
    EXPECT_EQ(receiver.frames, sent);
    EXPECT_EQ(receiver.counters(), ParserCounters{.frames = sent.size()});
  }
}

TEST(ParserProperty, AfterSilenceNoValidFrameIsLeftWaiting) {
  Random random(7);
  for (int round = 0; round < 500; ++round) {
    Receiver receiver;
    receiver.feed(join(tricky_bytes(random, random() % 300), heartbeat(round)), 1 + random() % 99);
    if (receiver.parser.waiting()) receiver.pause(Gap::silence);
    ASSERT_FALSE(receiver.frames.empty()) << round;
    ASSERT_EQ(receiver.frames.back(), heartbeat(round)) << round;
    ASSERT_FALSE(receiver.parser.waiting());
  }
}

}  // namespace
}  // namespace mavloom::wire::fixtures
