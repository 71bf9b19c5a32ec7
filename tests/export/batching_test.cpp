#include "mavloom/export/batching.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <map>
#include <thread>

#include "export/random_logs.hpp"
#include "export/small_log.hpp"
#include "mavloom/export/records.hpp"
#include "mavloom/export/tables.hpp"
#include "mavloom/export/values.hpp"

namespace mavloom::exports {
namespace {

constexpr Batching one_record_at_a_time{.threads = 1, .batch_bytes = 0};

class RandomLog : public testing::TestWithParam<unsigned> {
 protected:
  struct Dump {
    std::string text;
    std::vector<std::uint64_t> damage_offsets;

    bool operator==(const Dump&) const = default;
  };

  std::string make_log() {
    constexpr std::array makers{random_dataflash, random_tlog, random_ulog, random_text_log};
    return makers[GetParam() % makers.size()](random_);
  }

  Batching random_batching() {
    return {.threads = static_cast<unsigned>(1 + random_() % 4),
            .batch_bytes = random_() % (std::size_t{256} << random_() % 10)};
  }

  Dump dump(RecordOptions options) const {
    Dump dump;
    options.on_damage = [&](const log::Damage& each) {
      dump.damage_offsets.push_back(each.offset);
    };
    EXPECT_TRUE(write_records(reader_, into(dump.text), options));
    return dump;
  }

  std::mt19937 random_{GetParam()};
  std::string bytes_ = make_log();
  log::Reader reader_ = reader_of(bytes_);
};

INSTANTIATE_TEST_SUITE_P(Seed, RandomLog, testing::Range(0U, 12U));

TEST_P(RandomLog, IsDumpedAlikeForAnyBatchSizeAndThreadCount) {
  for (const auto format : {RecordFormat::text, RecordFormat::json_lines, RecordFormat::csv}) {
    RecordOptions options{.format = format,
                          .adds_session_times = random_() % 2 == 0,
                          .batching = one_record_at_a_time};
    const Dump expected = dump(options);
    ASSERT_GT(std::ranges::count(expected.text, '\n'), 100);
    for (int round = 0; round < 3; ++round) {
      options.batching = random_batching();
      EXPECT_EQ(dump(options), expected)
          << options.batching.threads << " threads, " << options.batching.batch_bytes << " bytes";
    }
  }
}

TEST_P(RandomLog, HasEachTableAsTheDumpOfItsType) {
  const TablePlan plan = plan_tables(reader_, {}, {}, random_batching()).value();
  std::map<std::string, std::string> tables;
  ASSERT_TRUE(write_tables(plan, [&](const PlannedTable& table, std::string_view text) {
    return into(tables[table.types.front()->name])(text);
  }));
  ASSERT_GT(tables.size(), 1U);
  for (const auto& [name, text] : tables) {
    EXPECT_EQ(text, dump({.format = RecordFormat::csv,
                          .selection = {.types = {name}},
                          .batching = one_record_at_a_time})
                        .text);
  }
}

TEST_P(RandomLog, IsDumpedWithTheValuesThatItsRecordsGive) {
  const std::string text = dump({.batching = random_batching()}).text;
  std::string expected;
  for (const log::Record& record : reader_.records()) {
    const std::string offset = std::to_string(record.offset);
    expected += std::string(9 - offset.size(), ' ') + offset + ' ' + log_time_text(record.time_us);
    if (record.source) expected += ' ' + std::to_string(record.source->system) + "/1";
    expected += ' ' + record.type->name;
    for (const log::RecordField& field : record.type->fields)
      expected += ' ' + field.name + '=' + field_text(record, field);
    expected += record.is_doubtful ? " (doubtful)\n" : "\n";
  }
  EXPECT_EQ(text, expected);
}

// Its dump takes several blocks.
class LongDump : public testing::Test {
 protected:
  static constexpr int records = 400;

  static std::string make_log() {
    std::string bytes;
    log::DataflashWriter writer(bytes);
    const auto type = writer.define({"MSG", "QZZ", "TimeUS,A,B"}).value();
    const std::string escaped(64, '\x01');
    for (int i = 0; i < records; ++i) EXPECT_TRUE(writer.write(type, {i, escaped, escaped}));
    return bytes;
  }

  std::string bytes_ = make_log();
  log::Reader reader_ = reader_of(bytes_);
  RecordOptions options_{.batching = {.threads = 3, .batch_bytes = 4096}};
  int blocks_ = 0;
};

TEST_F(LongDump, ReachesTheSinkInWholeLinesOnTheCallersThread) {
  const auto sink = [&, caller = std::this_thread::get_id()](std::string_view text) -> Result<> {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_TRUE(text.ends_with('\n'));
    ++blocks_;
    return {};
  };
  EXPECT_TRUE(write_records(reader_, sink, options_));
  EXPECT_GT(blocks_, 2);
}

TEST_F(LongDump, EndsAtTheSinksFirstError) {
  const auto sink = [&](std::string_view) -> Result<> {
    ++blocks_;
    return fail(ErrorCode::io, "full");
  };
  EXPECT_EQ(write_records(reader_, sink, options_).error().message, "full");
  EXPECT_EQ(blocks_, 1);
}

TEST_F(LongDump, IsCutAfterAWholeLineWhenStopped) {
  std::string whole;
  ASSERT_TRUE(write_records(reader_, into(whole), options_));
  std::string cut;
  options_.should_stop = [&] { return !cut.empty(); };
  EXPECT_EQ(write_records(reader_, into(cut), options_).error().code, ErrorCode::cancelled);
  EXPECT_TRUE(whole.starts_with(cut));
  EXPECT_TRUE(cut.ends_with('\n'));
  EXPECT_LT(cut.size(), whole.size() / 2);
}

TEST_F(LongDump, StopsAfterTheBlockThatIsBeingWrittenThoughItsBatchHasMore) {
  const auto sink = [&](std::string_view) -> Result<> {
    ++blocks_;
    return {};
  };
  const Result<> written =
      write_records(reader_, sink, {.should_stop = [&] { return blocks_ > 0; }});
  EXPECT_EQ(written.error().code, ErrorCode::cancelled);
  EXPECT_EQ(blocks_, 1);
}

}  // namespace
}  // namespace mavloom::exports
