#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/follower.hpp"
#include "mavloom/log/summary.hpp"
#include "reading.hpp"
#include "support/files.hpp"
#include "support/tlog_builder.hpp"

// What holds of every format, whatever is done to a file.

namespace mavloom::log {
namespace {

using std::uint16_t, std::uint64_t;

struct SampleLog {
  std::string content;
  std::vector<ByteRange> data;  // The records after the definitions.

  void add(std::string_view record) {
    data.push_back({content.size(), record.size()});
    content += record;
  }
};

// A hundred records, of two types.
SampleLog sample_log(Format format) {
  SampleLog log;
  if (format == Format::dataflash_bin) {
    log.content = bin_format(128, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns") +
                  bin_format(1, 15, "A", "Qf", "TimeUS,X") +
                  bin_format(2, 27, "B", "QN", "TimeUS,Text");
  } else if (format == Format::dataflash_text) {
    log.content = "FMT, 1, 15, A, Qf, TimeUS,X\nFMT, 2, 27, B, QN, TimeUS,Text\n";
  } else if (format == Format::ulog) {
    log.content = ulog_start() + ulog_message('F', "a:uint64_t timestamp;float x;") +
                  ulog_message('F', "b:uint64_t timestamp;char[16] text;") +
                  ulog_subscription(0, "a") + ulog_subscription(1, "b");
  }
  for (uint64_t i = 0; i < 100; ++i) {
    const uint64_t time = 5'000'000 + i * 10'000;
    const bool is_text = i % 3 == 0;
    const std::string fields = is_text ? packed(time, padded("words", 16)) : packed(time, 0.5F * i);
    if (format == Format::tlog) {
      test::TlogBuilder one{.time_us = test::TlogBuilder::start_us + time};
      log.add(as_text(one.add(is_text ? test::raw_status_text("words") : test::RawFrame{}).bytes));
    } else if (format == Format::dataflash_bin) {
      log.add(bin_record(is_text ? 2 : 1, fields));
    } else if (format == Format::dataflash_text) {
      log.add(is_text ? fmt::format("B, {}, words\n", time) : fmt::format("A, {}, {}\n", time, i));
    } else {
      if (i == 80) log.content += ulog_message('S', "\x2F\x73\x13\x20\x25\x0C\xBB\x12");
      log.add(ulog_message('D', uint16_t{is_text}, fields));
    }
  }
  return log;
}

TEST(FormatWithoutChecksums, ARecordThatDamageFollowsIsInDoubt) {
  for (const Format format : {Format::dataflash_bin, Format::ulog}) {
    const SampleLog sample = sample_log(format);
    const ByteRange last = sample.data.back();
    const Reading log(sample.content.substr(0, last.end() - 20) + std::string(4096, '\0'));
    EXPECT_TRUE(log.records.back().is_doubtful);
    EXPECT_THAT(log.damage, testing::ElementsAre(Damage{last.end(), 4076, Damage::Kind::zeros}));
    const auto rows = [&](bool only_sound) {
      return or_throw(read_tables(log.reader, {{"B", "b"}, only_sound})).at(0).rows();
    };
    EXPECT_EQ(rows(false), 34);
    EXPECT_EQ(rows(true), 33);
  }
}

class AnyFormat : public testing::TestWithParam<Format> {
 protected:
  // Whether every record of the sample is found that lies outside `lost`. Later ones have moved.
  testing::AssertionResult keeps_all_but(const Reading& log, ByteRange lost,
                                         std::int64_t moved = 0) const {
    const auto found = each(log.records, &Record::range);
    for (ByteRange range : sample.data) {
      if (range.end() > lost.offset && range.offset < lost.end()) continue;
      if (range.offset >= lost.end()) range.offset += moved;
      if (std::ranges::count(found, range) == 1) continue;
      return testing::AssertionFailure() << "lost the record at " << range.offset
                                         << "; damage: " << testing::PrintToString(log.damage);
    }
    return testing::AssertionSuccess();
  }

  // A line is joined to what took the place of the line break before it.
  std::size_t reach() const { return GetParam() == Format::dataflash_text ? 1 : 0; }

  const SampleLog sample = sample_log(GetParam());
  const std::size_t first_data = sample.data.front().offset;
};

TEST_P(AnyFormat, T20_ACutLastRecordCostsNoOther) {
  const ByteRange last = sample.data.back();
  const Reading log(sample.content.substr(0, last.offset + 8));
  EXPECT_EQ(log.reader.format(), GetParam());
  EXPECT_TRUE(keeps_all_but(log, last));
  EXPECT_THAT(summarize(log.reader).damage,
              testing::ElementsAre(Damage{last.offset, 8, Damage::Kind::cut_record}));
}

TEST_P(AnyFormat, T20_FortyBytesOverwrittenHideNothingAfterThem) {
  for (const char filler : {'\0', '\xFF', '\xA3', 'D'}) {
    const ByteRange hit{sample.data[50].offset, 40};
    const Reading log(
        std::string(sample.content).replace(hit.offset, hit.length, hit.length, filler));
    EXPECT_TRUE(keeps_all_but(log, {hit.offset, hit.length + reach()})) << int{filler};
    const Summary summary = summarize(log.reader);
    ASSERT_FALSE(summary.damage.empty());
    EXPECT_EQ(summary.damage.front().offset, hit.offset);
    EXPECT_GE(summary.damaged_bytes, 40);
    EXPECT_LE(summary.damaged_bytes, 80);
    EXPECT_EQ(summary.duration_us, 990'000);
  }
}

TEST_P(AnyFormat, ACutAtAnyByteKeepsEveryWholeRecord) {
  for (std::size_t size = 1; size < sample.data[30].offset; ++size) {
    const std::string content = sample.content.substr(0, size);
    if (size < first_data && !Reader::from_bytes(as_bytes(content))) continue;
    const Reading log(content);
    ASSERT_TRUE(keeps_all_but(log, {size, sample.content.size()})) << size;
    ASSERT_LE(log.damage.size(), 1) << size;
  }
}

TEST_P(AnyFormat, OverwritingLosesOnlyTheRecordsTouched) {
  std::mt19937 random(20);
  for (int round = 0; round < 400; ++round) {
    const std::size_t length = 1 + random() % 120;
    const std::size_t begin = first_data + random() % (sample.content.size() - first_data - length);
    std::string content = sample.content;
    for (std::size_t i = begin; i < begin + length; ++i)
      content[i] = static_cast<char>(round % 4 == 0 ? 0 : random());
    ASSERT_TRUE(keeps_all_but(Reading(content), {begin, length + reach()}))
        << round << ": " << length << " at " << begin;
  }
}

TEST_P(AnyFormat, BytesThatAreLostCostOnlyTheirNeighbours) {
  std::mt19937 random(21);
  for (int round = 0; round < 300; ++round) {
    const std::size_t length = 1 + random() % 120;
    const std::size_t begin =
        first_data + 50 + random() % (sample.content.size() - first_data - 200);
    const Reading log(std::string(sample.content).erase(begin, length));
    // Without checksums, the halves of two records can make up one.
    ASSERT_TRUE(keeps_all_but(log, {begin, length + 30}, -static_cast<std::int64_t>(length)))
        << round << ": " << length << " at " << begin;
  }
}

TEST_P(AnyFormat, EveryViewOfAMangledFileAgrees) {
  std::mt19937 random(22);
  for (int round = 0; round < 150; ++round) {
    std::string content = sample.content.substr(0, sample.data[40].offset);
    for (int i = 0; i < 6; ++i)
      content[random() % (i < 3 ? first_data + 1 : content.size())] = static_cast<char>(random());
    if (!Reader::from_bytes(as_bytes(content))) continue;
    const Reading log(content);
    std::size_t rows = 0;
    for (const Table& table : or_throw(read_tables(log.reader))) {
      rows += table.rows();
      const Record last = log.reader.record_at(table.offsets.back()).value();
      ASSERT_EQ(last.range(), table.range(table.rows() - 1)) << round;
      for (const RecordField& field : last.type->fields)
        ASSERT_LE(last.position(field).end(), last.range().end());
    }
    ASSERT_EQ(rows, log.records.size()) << round;
    ASSERT_EQ(summarize(log.reader).records, rows) << round;
    ASSERT_LE(read_parameters(log.reader).size() + read_texts(log.reader).size() +
                  read_track(log.reader).size(),
              rows + log.headers.size());
  }
}

TEST_P(AnyFormat, FalseStartsHideNoRecordAfterThem) {
  const std::string starts =
      packed("\xA3\x95\x01\xA3\x95\x80\xFF\xFF", 'D', "\xFF\x7F", 'F', "\xFD\xFE", "A, \n");
  std::string junk;
  while (junk.size() < 100'000) junk += starts;
  const std::size_t middle = sample.data[50].offset;
  EXPECT_TRUE(keeps_all_but(Reading(std::string(sample.content).insert(middle, junk)), {middle, 0},
                            junk.size()));
}

TEST_P(AnyFormat, AFollowerGivesEachRecordOnceHoweverTheFileGrows) {
  const test::TempFolder folder;
  Follower follower(folder.path("growing"));
  std::vector<ByteRange> found;
  for (std::size_t size = 0; size < sample.content.size() + 7; size += 7) {
    folder.write("growing", sample.content.substr(0, size));
    or_throw(follower.poll([&](const Entry& entry) {
      EXPECT_NE(entry.kind, Entry::Kind::damage) << size;
      if (entry.kind == Entry::Kind::record && entry.record.offset >= first_data)
        found.push_back(entry.record.range());
      return true;
    }));
  }
  EXPECT_EQ(found, sample.data);
  folder.write("growing", "shorter");
  EXPECT_THAT(follower.poll([](const Entry&) { return true; }).error().message,
              testing::HasSubstr("shortened"));
}

INSTANTIATE_TEST_SUITE_P(Damage, AnyFormat,
                         testing::Values(Format::tlog, Format::dataflash_bin,
                                         Format::dataflash_text, Format::ulog),
                         [](const auto& format) {
                           std::string name(name_of(format.param));
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace mavloom::log
