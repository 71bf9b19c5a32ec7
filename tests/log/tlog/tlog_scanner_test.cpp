#include "log/tlog/scanner.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "log/reading.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::log {
namespace {

using test::RawFrame;
using test::TlogBuilder;
using testing::ElementsAre;
using testing::IsEmpty;
using DamageKind = Damage::Kind;
using ByteVector = std::vector<std::uint8_t>;

struct Scanned {
  std::vector<std::uint64_t> offsets;
  std::vector<std::int64_t> times;
  std::vector<Damage> damage;
};

// Also checks that every byte is accounted for, once.
Scanned scan(const ByteVector& bytes) {
  const ByteVector exact(bytes.begin(), bytes.end());  // So that a sanitizer sees any overrun.
  TlogScanner scanner(exact, wire::builtin_messages());
  Scanned scanned;
  std::uint64_t covered = 0;
  while (const auto entry = scanner.next()) {
    if (entry->offset != covered || entry->length == 0) break;
    covered += entry->length;
    if (entry->damage) {
      scanned.damage.push_back({entry->offset, entry->length, *entry->damage, entry->message_id});
    } else {
      scanned.offsets.push_back(entry->offset);
      scanned.times.push_back(entry->time.time_since_epoch().count());
    }
  }
  EXPECT_EQ(covered, bytes.size());
  return scanned;
}

TlogBuilder mixed_log(int records, std::uint64_t start_us = TlogBuilder::start_us) {
  TlogBuilder log{.time_us = start_us};
  for (int i = 0; i < records; ++i) {
    log.add({.sequence = static_cast<std::uint8_t>(i), .v1 = i % 3 == 0, .is_signed = i % 3 == 1});
  }
  return log;
}

ByteVector first_bytes(const ByteVector& bytes, std::size_t count) {
  return {bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(count)};
}

// The records that lie wholly outside a stretch of bytes.
std::vector<std::uint64_t> records_outside(const TlogBuilder& log, std::size_t begin,
                                           std::size_t end = SIZE_MAX) {
  std::vector<std::uint64_t> offsets;
  for (std::size_t i = 0; i < log.offsets.size(); ++i) {
    if (log.ends[i] <= begin || log.offsets[i] >= end) offsets.push_back(log.offsets[i]);
  }
  return offsets;
}

Damage record_damage(const TlogBuilder& log, std::size_t index, DamageKind cause,
                     std::optional<wire::MessageId> id = std::nullopt) {
  return {log.offsets[index], log.ends[index] - log.offsets[index], cause, id};
}

TEST(TlogScanner, T19_TruncatedTlogKeepsEveryWholeRecord) {
  const TlogBuilder log = mixed_log(5);
  for (std::size_t cut = 1; cut <= log.bytes.size(); ++cut) {
    SCOPED_TRACE(cut);
    const ByteVector bytes = first_bytes(log.bytes, cut);
    const Scanned scanned = scan(bytes);
    ASSERT_EQ(scanned.offsets, records_outside(log, cut));
    const std::size_t whole = scanned.offsets.empty() ? 0 : log.ends[scanned.offsets.size() - 1];
    std::vector<Damage> expected;
    if (whole < cut) expected.push_back({whole, cut - whole, DamageKind::cut_record});
    EXPECT_EQ(scanned.damage, expected);
    EXPECT_TRUE(looks_like_tlog(bytes, wire::builtin_messages()));
  }
}

TEST(TlogScanner, T19_ZerosAfterTheLastRecordAreReported) {
  TlogBuilder log = mixed_log(5);
  const Scanned scanned = scan(log.add_bytes(ByteVector(4096)).bytes);
  EXPECT_EQ(scanned.offsets, log.offsets);
  EXPECT_THAT(scanned.damage, ElementsAre(Damage{log.ends.back(), 4096, DamageKind::zeros}));
}

TEST(TlogScanner, T19_ACutRecordIsToldFromTheZerosAfterIt) {
  const TlogBuilder log = mixed_log(5);
  for (std::size_t cut = 1; cut <= log.bytes.size(); ++cut) {
    ByteVector bytes = first_bytes(log.bytes, cut);
    bytes.resize(cut + 4096);
    const Scanned scanned = scan(bytes);
    // A record that lacks only some of its signature passes its checksum.
    const bool in_signature =
        (cut < log.ends[1] && cut + 13 >= log.ends[1]) || cut + 13 >= log.ends[4];
    ASSERT_EQ(scanned.offsets, records_outside(log, in_signature ? cut + 13 : cut)) << cut;
    EXPECT_EQ(scanned.damage.back().cause, DamageKind::zeros) << cut;
    if (scanned.damage.size() > 1) {
      EXPECT_EQ(scanned.damage[0].cause, DamageKind::cut_record) << cut;
    }
  }
}

TEST(TlogScanner, ALogAppendedAfterACutLosesNothing) {
  for (const std::uint64_t later_us : {1'000'000ULL, 86'400'000'000ULL}) {
    const TlogBuilder first = mixed_log(5);
    const TlogBuilder second = mixed_log(20, TlogBuilder::start_us + later_us);
    for (std::size_t cut = 0; cut <= first.bytes.size(); ++cut) {
      TlogBuilder both{.bytes = first_bytes(first.bytes, cut)};
      auto expected = records_outside(first, cut);
      for (const std::uint64_t offset : second.offsets) expected.push_back(cut + offset);
      ASSERT_EQ(scan(both.add_bytes(second.bytes).bytes).offsets, expected) << cut;
    }
  }
}

TEST(TlogScanner, OverwritingLosesOnlyTheRecordsTouched) {
  std::mt19937 random(19);
  for (int round = 0; round < 3000; ++round) {
    const TlogBuilder log = mixed_log(30, round % 2 == 0 ? TlogBuilder::start_us : 5'000'000);
    const std::size_t length = 1 + random() % 80;
    const std::size_t begin = random() % (log.bytes.size() - length);
    ByteVector bytes = log.bytes;
    const std::array<std::uint8_t, 3> fillers = {0x00, 0xFD, 0xFF};
    for (std::size_t i = begin; i < begin + length; ++i) {
      bytes[i] = round % 5 < 3 ? fillers[round % 5] : static_cast<std::uint8_t>(random());
    }
    const auto found = scan(bytes).offsets;
    const auto untouched = records_outside(log, begin, begin + length);
    ASSERT_TRUE(std::includes(found.begin(), found.end(), untouched.begin(), untouched.end()))
        << round << ": " << length << " at " << begin << testing::PrintToString(scan(bytes).damage);
    ASSERT_TRUE(std::includes(log.offsets.begin(), log.offsets.end(), found.begin(), found.end()))
        << round;
  }
}

TEST(TlogScanner, AWrongLengthDoesNotHideTheRecordsThatItCovers) {
  for (int length = 10; length < 256; ++length) {
    TlogBuilder log = mixed_log(20);
    log.bytes[log.offsets[2] + 9] = static_cast<std::uint8_t>(length);
    ASSERT_EQ(scan(log.bytes).offsets, records_outside(log, log.offsets[2], log.ends[2])) << length;
  }
}

TEST(TlogScanner, GivesEachKindOfFailedRecordItsCause) {
  TlogBuilder log;
  log.add().add().add({.crc_extra = 7}).add({.id = 61234}).add().add({.crc_extra = 7});
  log.add().add().add();
  log.bytes[log.ends[1] - 4] ^= 0x10U;
  log.bytes[log.offsets[7]] = 0x80;
  EXPECT_THAT(scan(log.bytes).damage,
              ElementsAre(record_damage(log, 1, DamageKind::bad_checksum, 0),
                          record_damage(log, 2, DamageKind::dialect_difference, 0),
                          record_damage(log, 3, DamageKind::unknown_message, 61234),
                          record_damage(log, 5, DamageKind::dialect_difference, 0),
                          record_damage(log, 7, DamageKind::bad_time)));
}

TEST(TlogScanner, OneMismatchIsNoDialectDifference) {
  TlogBuilder log;
  log.add().add({.crc_extra = 7}).add();
  EXPECT_THAT(scan(log.bytes).damage,
              ElementsAre(record_damage(log, 1, DamageKind::bad_checksum, 0)));
}

TEST(TlogScanner, OffersAnUnknownMessageForReplay) {
  const RawFrame unknown{.id = 61234};
  const ByteVector bytes = TlogBuilder().add(unknown).bytes;
  const auto entry = TlogScanner(bytes, wire::builtin_messages()).next();
  ASSERT_TRUE(entry && entry->frame);
  EXPECT_EQ(entry->frame->spec(), nullptr);
  EXPECT_THAT(unknown.bytes(), testing::ElementsAreArray(entry->frame->bytes()));
  EXPECT_EQ(entry->time.time_since_epoch().count(), TlogBuilder::start_us);
}

TEST(TlogScanner, KnowsConsoleTextWithOrWithoutStamps) {
  TlogBuilder log;
  const std::string_view text = "Init ArduRover V4.7\r\n";
  for (const char letter : text) log.add_stamp().add_bytes({static_cast<std::uint8_t>(letter)});
  log.add().add_bytes({text.begin(), text.end()}).add().add_bytes(ByteVector(20, 0x99)).add();
  const Scanned scanned = scan(log.bytes);
  EXPECT_EQ(scanned.offsets, log.offsets);
  EXPECT_THAT(scanned.damage, ElementsAre(Damage{0, text.size() * 9, DamageKind::text},
                                          Damage{log.ends[0], text.size(), DamageKind::text},
                                          Damage{log.ends[1], 20, DamageKind::noise}));
}

TEST(TlogScanner, FramesInADamagedPayloadAreNoRecords) {
  const ByteVector bare_frame =
      TlogBuilder{.bytes = ByteVector(9)}.add_bytes(RawFrame{}.bytes()).bytes;
  const ByteVector older_log = mixed_log(6, TlogBuilder::start_us - 86'400'000'000).bytes;
  for (const ByteVector& carried : {bare_frame, older_log}) {
    RawFrame transfer{.id = 110, .crc_extra = 84, .payload = carried};
    transfer.payload.resize(254, 0x77);
    TlogBuilder log;
    log.add().add(transfer).add().add();
    ASSERT_THAT(scan(log.bytes).damage, IsEmpty());
    for (const std::uint64_t at : {log.offsets[1] + 8, log.offsets[1] + 9, log.ends[1] - 1}) {
      ByteVector bytes = log.bytes;
      bytes[at] ^= 0xF0U;
      EXPECT_EQ(scan(bytes).offsets, records_outside(log, at, at + 1)) << at;
    }
    EXPECT_THAT(scan(first_bytes(log.bytes, log.ends[1] - 5)).offsets, ElementsAre(0));
  }
}

TEST(TlogScanner, ReadsThroughClocksThatStepOrWereNeverSet) {
  const std::vector<std::int64_t> times = {
      0, 0, 40'000, 1'700'000'000'000'000, 9, 1'600'000'000'000'000};
  TlogBuilder log;
  for (const std::int64_t time : times) {
    log.time_us = time;
    log.add();
  }
  EXPECT_EQ(scan(log.bytes).times, times);
}

TEST(TlogScanner, ReadsLittleEndianStamps) {
  for (const int records : {1, 3}) {
    TlogBuilder log = mixed_log(records, TlogBuilder::start_us + 77);
    const auto times = scan(log.bytes).times;
    for (const std::uint64_t at : log.offsets) std::reverse(&log.bytes[at], &log.bytes[at + 8]);
    EXPECT_EQ(scan(log.bytes).times, times);
  }
}

TEST(TlogScanner, AFileOfFalseStartsHidesNoRecordAfterIt) {
  TlogBuilder log;
  for (int i = 0; i < 20'000; ++i) log.add_stamp().add_bytes({0xFD, 0xFC, 0});
  const Scanned scanned = scan(log.add().add().bytes);
  EXPECT_EQ(scanned.offsets, log.offsets) << testing::PrintToString(scanned.damage.back());
}

TEST(TlogScanner, OtherFilesDoNotLookLikeTlogs) {
  std::mt19937 random(6);
  ByteVector noise(200'000);
  for (std::uint8_t& byte : noise) byte = static_cast<std::uint8_t>(random());
  TlogBuilder unstamped;
  for (int i = 0; i < 50; ++i) unstamped.add_bytes(RawFrame{}.bytes());
  for (const ByteVector& bytes : {noise, unstamped.bytes, ByteVector(4096), ByteVector{'h', 'i'}}) {
    EXPECT_FALSE(looks_like_tlog(bytes, wire::builtin_messages()));
  }
}

}  // namespace
}  // namespace mavloom::log
