#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

#include "mavloom/schedule/radio_model.hpp"
#include "service/ftp/packet.hpp"
#include "service/support/pairs.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;

constexpr double radio_bytes_per_s = 5760;

std::optional<FtpPacket> ftp_write_in(wire::Frame frame) {
  const auto packet = FtpPacket::from(frame);
  return packet && packet->opcode == FtpOpcode::write ? packet : std::nullopt;
}

// Returns the bytes a second of an upload that must arrive whole.
double upload_speed(FtpPair& ftp, std::size_t size) {
  const Content content = noise(size);
  const auto done = ftp.upload("f", content);
  EXPECT_TRUE(done) << done;
  EXPECT_EQ(stored(*ftp.remote, "f"), content);
  return static_cast<double>(size) / to_seconds(ftp.link.elapsed());
}

TEST(UploadPace, FillsADistantLinkInSpiteOfLoss) {
  for (const double loss : {0.0, 0.05}) {
    FtpPair ftp({.loss = loss, .round_trip = 100ms});
    EXPECT_GT(upload_speed(ftp, 400'000), 100'000) << loss;
  }
}

TEST(UploadPace, KeepsARadioBusyWithinItsBuffer) {
  for (const Duration round_trip : {20ms, 200ms, 700ms}) {
    FtpPair ftp({.round_trip = round_trip, .bytes_per_s = radio_bytes_per_s});
    Instant drained_at{};
    Duration longest_queue{};
    ftp.link.filter = [&](wire::Frame frame) {
      if (!ftp_write_in(frame)) return true;
      drained_at = std::max(drained_at, ftp.link.now()) +
                   from_seconds(static_cast<double>(frame.size()) / radio_bytes_per_s);
      longest_queue = std::max(longest_queue, drained_at - ftp.link.now());
      return true;
    };
    EXPECT_GT(upload_speed(ftp, 100'000), 0.5 * radio_bytes_per_s);
    EXPECT_LT(to_seconds(longest_queue) * radio_bytes_per_s, schedule::sik_buffer_size);
  }
}

TEST(UploadPace, SendsFewRepeatsDownALinkThatTurnsSlow) {
  // A loss of 5% each way alone takes about 1,110 writes.
  for (const auto& [loss, most_writes] : {std::pair(0.0, 1020U), std::pair(0.05, 1150U)}) {
    FtpPair ftp({.loss = loss, .round_trip = 100ms});
    std::size_t writes = 0;
    ftp.link.filter = [&](wire::Frame frame) {
      if (ftp_write_in(frame) && ++writes == 600) ftp.link.conditions.bytes_per_s = 960;
      return true;
    };
    upload_speed(ftp, 1000 * FtpPacket::capacity);
    EXPECT_LT(writes, most_writes) << loss;
  }
}

// ArduPilot's simulator takes five requests every 6 ms, and drops the rest without a word.
TEST(UploadPace, FindsThePaceOfAServerThatDropsTheExcess) {
  constexpr std::size_t chunks = 3000;
  FtpPair ftp({.round_trip = 100ms});
  std::size_t writes = 0;
  Duration::rep turn = 0;
  int queued = 0;
  ftp.link.filter = [&](wire::Frame frame) {
    if (!ftp_write_in(frame)) return true;
    ++writes;
    const Duration::rep this_turn = ftp.link.elapsed() / 6ms;
    if (std::exchange(turn, this_turn) != this_turn) queued = 0;
    return ++queued <= 5;
  };
  EXPECT_GT(upload_speed(ftp, chunks * FtpPacket::capacity), 120'000);
  EXPECT_LT(writes, chunks * 4 / 3);
}

// The chunk at `gap` never arrives in the first try, which is cut long after it.
TEST(UploadPace, AResumedUploadFillsAGapFarBeforeTheCut) {
  constexpr std::uint64_t chunk = FtpPacket::capacity;
  const Content content = noise(1300 * chunk);
  for (const auto& [gap, cut, kept] : {std::tuple(50 * chunk, 200 * chunk, chunk),
                                       std::tuple(1000 * chunk, 1200 * chunk, 176 * chunk)}) {
    FtpPair ftp;
    ftp.link.filter = [lost = gap, end = cut](wire::Frame frame) {
      const auto write = ftp_write_in(frame);
      return !write || (write->offset != lost && write->offset < end);
    };
    EXPECT_EQ(ftp.upload("f", content).cause, FailureKind::no_answer);
    ftp.link.filter = nullptr;
    const auto done = ftp.upload("f", content);
    ASSERT_TRUE(done) << done;
    EXPECT_EQ(stored(*ftp.remote, "f"), content);
    EXPECT_EQ(done.value.kept_bytes, kept);
  }
}

TEST(UploadPaceSeeds, AnUnverifiedUploadIsWholeIfConfirmed) {
  for (std::uint64_t seed = 1; seed <= 16; ++seed) {
    SCOPED_TRACE(seed);
    Conditions conditions = harsh(seed);
    conditions.round_trip = 100ms;
    FtpPair ftp(conditions, {.verify = false});
    upload_speed(ftp, 50'000);
  }
}

}  // namespace
}  // namespace mavloom::test
