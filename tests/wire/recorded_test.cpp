#include "wire/recorded.hpp"

#include "support/files.hpp"
#include "wire/streams.hpp"

namespace mavloom::wire::fixtures {
namespace {

// Up to 20,000 frames of each tlog in the corpus.
template <class Check>
void for_each_recording(Check check) {
  std::size_t count = 0;
  for (const std::string& path : test::list_folder(test::shared_path("corpus/tlog"))) {
    if (!path.ends_with(".tlog")) continue;
    SCOPED_TRACE(path);
    const ByteVector tlog = test::read_bytes(path);
    Frames frames;
    for (const Frame frame : recorded_frames(tlog)) {
      if (frames.size() < 20'000) frames.push_back(bytes_of(frame));
    }
    check(frames);
    count += frames.size();
  }
  EXPECT_GT(count, 100'000U);
}

TEST(Recorded, EveryPathDeliversRealTrafficByteForByte) {
  SKIP_WITHOUT_SHARED();
  for_each_recording([](const Frames& sent) {
    const ByteVector stream = concatenated(sent);
    for (const ChecksumPath path : available_paths()) {
      Receiver receiver{Parser(builtin_messages(), path)};
      receiver.feed(stream, 1500);
      EXPECT_TRUE(receiver.frames == sent);
      EXPECT_EQ(receiver.counters(), ParserCounters{.frames = sent.size()});
    }
  });
}

TEST(Recorded, EveryIntactFrameSurvivesTheLossOfOneByteInAHundred) {
  SKIP_WITHOUT_SHARED();
  Random random(10);
  for_each_recording([&](const Frames& sent) {
    const LossyStream lossy(sent, random);
    Receiver receiver{Parser(builtin_messages())};
    receiver.feed(lossy.bytes, 200);
    receiver.pause(Gap::end);
    EXPECT_EQ(lossy.missing_from(receiver.frames), 0U);
    // A few damaged frames pass too: those with an id that can no longer be checked, and those
    // that lost a byte equal to the marker that follows.
    EXPECT_LE(receiver.frames.size(), lossy.intact.size() + sent.size() / 1000);
    EXPECT_TRUE(receiver.parser.differences().empty());
  });
}

}  // namespace
}  // namespace mavloom::wire::fixtures
