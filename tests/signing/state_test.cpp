#include "mavloom/signing/key.hpp"
#include "support/files.hpp"
#include "wire/recorded.hpp"
#include "wire/streams.hpp"

namespace mavloom::wire::fixtures {
namespace {

constexpr Timestamp start = 1000 * ticks_per_second;

Key shared_key() { return signing::key_from_passphrase("mavloom"); }

FrameBuffer signed_at(Timestamp timestamp, Address source = {1, 1}, std::uint8_t link_id = 0,
                      const Key& key = shared_key()) {
  return SigningState(key, signing::sha256, {})
      .sign(pack({source}, heartbeat_spec, ByteVector{1}).frame(), link_id, timestamp);
}

class Signing : public testing::Test {
 protected:
  Verdict verify(const FrameBuffer& buffer, Timestamp now = 0) {
    return state_.verify(buffer.frame(), now);
  }
  Timestamp send(Timestamp now, Timestamp ceiling = max_timestamp) {
    return signature_timestamp(
        state_.sign({heartbeat().data(), &heartbeat_spec}, 0, now, ceiling).frame());
  }

  std::array<SignedStream, 4> streams_;
  SigningState state_{shared_key(), signing::sha256, streams_};
};

TEST_F(Signing, ASignedFrameIsValidVersion2WhateverItWas) {
  for (const ByteVector& bytes :
       {heartbeat(5), heartbeat(5, Version::v1), with_signature(heartbeat(5))}) {
    const Frame plain(bytes.data(), &heartbeat_spec);
    const FrameBuffer sent = SigningState(shared_key(), signing::sha256, {}).sign(plain, 3, start);
    EXPECT_EQ(check_frame(sent.bytes(), 0, table).status, FrameStatus::valid);
    EXPECT_EQ(sent.bytes().size(), heartbeat().size() + signature_size);
    EXPECT_EQ(sent.frame().sequence(), 5);
    EXPECT_EQ(bytes_of(sent.frame().payload()), bytes_of(plain.payload()));
    EXPECT_EQ(signature_link_id(sent.frame()), 3);
    EXPECT_EQ(signature_timestamp(sent.frame()), start);
  }
}

TEST_F(Signing, AnyChangedByteOrAnotherKeyFailsAndTeachesNothing) {
  const ByteVector good = bytes_of(signed_at(start));
  for (std::size_t at = 3; at < good.size(); ++at) {
    ByteVector changed = good;
    changed[at] ^= 0x80U;
    EXPECT_EQ(state_.verify({changed.data(), nullptr}, 0), Verdict::bad_signature) << at;
  }
  EXPECT_EQ(verify(signed_at(100 * start, {1, 1}, 0, Key{1})), Verdict::bad_signature);
  EXPECT_EQ(state_.verify({heartbeat().data(), nullptr}, 0), Verdict::unsigned_frame);
  EXPECT_EQ(state_.timestamp(), 0U);
  EXPECT_EQ(state_.stream_count(), 0U);
  EXPECT_EQ(state_.verify({good.data(), nullptr}, 0), Verdict::ok);
}

TEST_F(Signing, AReplayIsJudgedByItsOwnStream) {
  EXPECT_EQ(verify(signed_at(start)), Verdict::ok);
  EXPECT_EQ(verify(signed_at(start)), Verdict::replayed);
  EXPECT_EQ(verify(signed_at(start - 1)), Verdict::replayed);
  for (const FrameBuffer& other : {signed_at(start - 1, {2, 1}), signed_at(start - 1, {1, 0}),
                                   signed_at(start - 1, {1, 1}, 1)}) {
    EXPECT_EQ(verify(other), Verdict::ok);
    EXPECT_EQ(verify(other), Verdict::replayed);
  }
  EXPECT_EQ(verify(signed_at(start + 1)), Verdict::ok);
}

TEST_F(Signing, OnlyANewStreamMustStartWithinAMinute) {
  EXPECT_EQ(verify(signed_at(start - 6'000'001), start), Verdict::too_old);
  EXPECT_EQ(verify(signed_at(start - 6'000'000), start), Verdict::ok);
  EXPECT_EQ(verify(signed_at(start - 5'999'999), 2 * start), Verdict::ok);
  // Peers move the window as the clock does.
  EXPECT_EQ(verify(signed_at(3 * start, {2, 1})), Verdict::ok);
  EXPECT_EQ(verify(signed_at(2 * start, {3, 1})), Verdict::too_old);
}

TEST_F(Signing, AFullTableForgetsOnlyStreamsThatCannotBeReplayed) {
  for (std::uint32_t system = 1; system <= 4; ++system) {
    ASSERT_EQ(verify(signed_at(start, {system, 1})), Verdict::ok);
  }
  EXPECT_EQ(verify(signed_at(start, {5, 1})), Verdict::too_many_streams);
  const Timestamp later = start + new_stream_window + 1;
  EXPECT_EQ(verify(signed_at(later, {2, 1})), Verdict::ok);
  EXPECT_EQ(verify(signed_at(later, {5, 1})), Verdict::ok);
  EXPECT_EQ(verify(signed_at(later, {2, 1})), Verdict::replayed);
  EXPECT_EQ(verify(signed_at(start, {1, 1})), Verdict::too_old);
}

TEST_F(Signing, TheTimestampRisesWhateverTheClockDoes) {
  EXPECT_EQ(send(start), start);
  EXPECT_EQ(send(start), start + 1);
  EXPECT_EQ(send(0), start + 2);
  ASSERT_EQ(verify(signed_at(2 * start)), Verdict::ok);
  EXPECT_EQ(send(start), 2 * start + 1);
  EXPECT_EQ(send(4 * start, 3 * start), 3 * start);
  EXPECT_EQ(send(4 * start, 3 * start), 3 * start + 1);
}

TEST_F(Signing, RefusesAnUnknownIdAndNeverWraps) {
  EXPECT_TRUE(state_.sign({unknown_frame().data(), nullptr}, 0, start).empty());
  EXPECT_EQ(send(max_timestamp), max_timestamp);
  EXPECT_TRUE(state_.sign({heartbeat().data(), &heartbeat_spec}, 0, 0).empty());
}

TEST(Timestamp, CountsFrom2015AndIsZeroForAnImpossibleClock) {
  EXPECT_EQ(timestamp_from_unix(1'420'070'401'000'000), ticks_per_second);
  for (const std::int64_t time : {INT64_MIN, std::int64_t{0}, INT64_MAX}) {
    EXPECT_EQ(timestamp_from_unix(time), 0U);
  }
}

// ArduCopter and pymavlink. The station tried one stale timestamp and one wrong key.
TEST_F(Signing, ARecordedSessionVerifiesAndSignsBackToTheSameBytes) {
  SKIP_WITHOUT_SHARED();
  const ByteVector tlog = test::read_bytes(test::shared_path("ardupilot/protocol/signed.tlog"));
  std::vector<Verdict> verdicts;
  for (const Frame frame : recorded_frames(tlog)) {
    verdicts.push_back(state_.verify(frame, 0));
    if (verdicts.back() != Verdict::ok) continue;
    SigningState sender(shared_key(), signing::sha256, {});
    EXPECT_EQ(bytes_of(sender.sign(frame, signature_link_id(frame), signature_timestamp(frame))),
              bytes_of(frame));
    EXPECT_EQ(state_.verify(frame, 0), Verdict::replayed);
  }
  EXPECT_EQ(verdicts.size(), 133U);
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::ok), 114);
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::unsigned_frame), 17);
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::bad_signature), 1);
  EXPECT_EQ(std::ranges::count(verdicts, Verdict::too_old), 1);
}

}  // namespace
}  // namespace mavloom::wire::fixtures
