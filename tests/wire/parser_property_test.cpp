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

// Feeds `stream` in reads of 1 to `largest` bytes. After each, `is_right(bytes so far)` must hold.
template <class IsRight>
void feed_in_random_reads(Receiver& receiver, Bytes stream, std::size_t largest, Random& random,
                          IsRight is_right) {
  for (std::size_t fed = 0; fed < stream.size();) {
    const std::size_t size = std::min<std::size_t>(1 + random() % largest, stream.size() - fed);
    receiver.feed(stream.subspan(fed, size));
    fed += size;
    ASSERT_TRUE(is_right(fed)) << "after " << fed << " bytes in reads of up to " << largest;
  }
}

TEST(ParserProperty, CutsAndChecksumPathChangeNeitherTheResultsNorTheirTiming) {
  Random random(3);
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const ByteVector stream = hostile_stream(random);
    Receiver bytewise{Parser(table, ChecksumPath::portable)};
    std::vector<ParserCounters> counters_after(1);
    for (const std::uint8_t& byte : stream) {
      bytewise.feed({&byte, 1});
      counters_after.push_back(bytewise.counters());
    }
    bytewise.pause(Gap::end);
    ASSERT_GT(bytewise.frames.size(), 10U);

    for (const ChecksumPath path : available_paths()) {
      for (const std::size_t largest : {16, 100, 700, 1 << 20}) {
        Receiver cut{Parser(table, path)};
        feed_in_random_reads(cut, stream, largest, random, [&](std::size_t fed) {
          return cut.counters() == counters_after[fed] &&
                 cut.frames.size() == counters_after[fed].frames;
        });
        cut.pause(Gap::end);
        ASSERT_EQ(cut.frames, bytewise.frames);
        ASSERT_EQ(cut.counters(), bytewise.counters());
      }
    }
  }
}

TEST(ParserProperty, EachFrameOfACleanStreamComesOutOfTheReadThatCompletesIt) {
  Random random(4);
  Frames sent(500);
  std::vector<std::size_t> whole_frames_after(1);
  for (ByteVector& frame : sent) {
    frame = random() % 4 == 0 ? with_signature(random_frame(random)) : random_frame(random);
    const std::size_t before = whole_frames_after.back();
    whole_frames_after.insert(whole_frames_after.end(), frame.size(), before);
    ++whole_frames_after.back();
  }
  const ByteVector stream = concatenated(sent);
  for (const ChecksumPath path : available_paths()) {
    for (const std::size_t largest : {1, 16, 100, 700, 8000, 1 << 20}) {
      Receiver receiver{Parser(table, path)};
      feed_in_random_reads(receiver, stream, largest, random, [&](std::size_t fed) {
        return receiver.frames.size() == whole_frames_after[fed];
      });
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
