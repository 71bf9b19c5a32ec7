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

}  // namespace
}  // namespace mavloom::wire::fixtures
