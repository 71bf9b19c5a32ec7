#include "log/batch_pass.hpp"

#include <gmock/gmock.h>

#include <map>
#include <new>
#include <tuple>

#include "eventful_logs.hpp"
#include "log/source/source.hpp"
#include "mavloom/log/gatherers.hpp"
#include "mavloom/log/wanted_entries.hpp"
#include "piecewise_source.hpp"

// However a log is split among threads and batches, it gives what a cursor gives from memory.

namespace mavloom::log {
namespace {

constexpr std::size_t split_log_size = 48'000;
constexpr unsigned split_threads = 3;

auto facts_of(const Summary& summary) {
  const auto type = [](const Summary::Type& it) {
    return std::tuple(it.name, it.count, it.rate_hz);
  };
  const auto sender = [](const Summary::Sender& it) { return std::pair(it.source, it.count); };
  const auto epoch = [](const Summary::Epoch& it) {
    return std::tuple(it.source, it.number, it.cause, it.offset, it.first_us, it.last_us,
                      it.utc_minus_boot_us);
  };
  const auto gap = [](const Summary::Gap& it) {
    return std::tuple(it.source, it.offset, it.start_us, it.duration_us);
  };
  return std::tuple(summary.vehicle, summary.record_bytes, summary.first_us, summary.last_us,
                    summary.duration_us, summary.start_utc_us, summary.damage,
                    each(summary.types, type), each(summary.senders, sender),
                    each(summary.epochs, epoch), each(summary.gaps, gap));
}

bool is_row_of(const Table& table, std::size_t row, const Record& record) {
  const auto holds_value = [&](const Column& column) {
    const RecordField& field = *column.element.field;
    const std::size_t width = field.is_text() ? field.count : size_of(field.type);
    const std::size_t offset = field.offset + column.element.index * width;
    return as_text({column.data + row * width, width}) ==
           padded(std::string(as_text(record.payload)), offset + width).substr(offset);
  };
  return row < table.rows() && table.range(row) == record.range() &&
         table.times_us[row] == record.time_us.value_or(no_time) &&
         table.epochs[row] == record.epoch && std::ranges::all_of(table.columns, holds_value);
}

class AnySplit : public testing::TestWithParam<Format> {
 protected:
  // Each seed has another log, and borders of pieces and sections at other places.
  template <class Check>
  void for_each_split(unsigned first_seed, unsigned count, Check check) {
    for (unsigned seed = first_seed; seed < first_seed + count && !HasFailure(); ++seed) {
      const std::string content = EventfulLog(seed).write(GetParam(), split_log_size + seed);
      const std::size_t piece = 1 + seed * 263 % (split_log_size / 64);
      SCOPED_TRACE("seed " + std::to_string(seed));
      check(or_throw(Reader::from_bytes(as_bytes(content))),
            or_throw(Reader::from_source(std::make_shared<PiecewiseSource>(content, piece))));
    }
  }
};

TEST_P(AnySplit, GivesTheSameEntries) {
  std::size_t entries = 0;
  std::size_t in_batches = 0;
  for_each_split(1, 12, [&](const Reader& whole, const Reader& split) {
    // They are compared only after the pass, as a copy must outlive the piece that it came from.
    std::vector<Entry> kept;
    const auto keep = [&](const Entry& entry) {
      kept.push_back(entry);
      return true;
    };
    const auto keep_all = [&](const PlainBatch& batch) {
      for (const PlainRecord& plain : batch.records()) keep(batch.entry_of(plain));
      in_batches += batch.records().size();
      return true;
    };
    BatchPass(source_of(split).parse(), split.source(), split_threads).read(keep_all, keep);
    entries += kept.size();
    Cursor cursor = whole.records();
    for (const Entry& entry : kept) {
      const Entry* expected = cursor.next_entry();
      ASSERT_TRUE(expected != nullptr && is_same_entry(*expected, entry)) << entry.record.offset;
    }
    EXPECT_EQ(cursor.next_entry(), nullptr);
  });
  EXPECT_GT(in_batches, entries / 3);
}

TEST_P(AnySplit, GivesTheSameSummary) {
  for_each_split(100, 12, [](const Reader& whole, const Reader& split) {
    const auto expected = summary_gatherer(whole);
    or_throw(read_entries(whole, std::array<Listener*, 1>{expected.get()}));
    EXPECT_EQ(facts_of(summarize(split)), facts_of(expected->finish()));
  });
}

TEST_P(AnySplit, GivesTablesOfTheSameRecords) {
  const TableQuery some_fields{{"IMU.X", "a.x", "ATTITUDE.roll"}};
  for_each_split(200, 4, [&](const Reader& whole, const Reader& split) {
    using Stream = std::tuple<std::size_t, std::optional<wire::Address>, std::uint64_t>;
    std::map<Stream, std::vector<Record>> streams;
    for (const Record& record : whole.records())
      streams[{record.type->index, record.source, record.instance()}].push_back(record);
    std::vector<Table> tables = or_throw(read_tables(split));
    EXPECT_EQ(tables.size(), streams.size());
    std::ranges::move(or_throw(read_tables(split, some_fields)), std::back_inserter(tables));
    EXPECT_GT(tables.size(), streams.size());
    for (const Table& table : tables) {
      const std::vector<Record>& records =
          streams[{table.type->index, table.source, table.instance}];
      ASSERT_EQ(table.rows(), records.size()) << table.type->name;
      for (std::size_t row = 0; row < records.size(); ++row)
        ASSERT_TRUE(is_row_of(table, row, records[row])) << table.type->name << ' ' << row;
    }
  });
}

TEST_P(AnySplit, GivesOnlyTheWantedRecords) {
  for_each_split(300, 2, [](const Reader& whole, const Reader& split) {
    std::vector<ByteRange> expected;
    Cursor cursor = whole.records();
    while (const Entry* entry = cursor.next_entry()) {
      if (entry->kind != Entry::Kind::record || entry->record.type->index % 2 == 0)
        expected.push_back(entry->record.range());
    }
    std::map<std::size_t, int> questions;
    const auto is_even = [&](const RecordType& type) {
      EXPECT_EQ(++questions[type.index], 1);
      return type.index % 2 == 0;
    };
    std::vector<ByteRange> found;
    or_throw(read_wanted_entries(split, {is_even}, [&](const Entry& entry) {
      found.push_back(entry.record.range());
      return true;
    }));
    EXPECT_EQ(found, expected);
  });
}

TEST_P(AnySplit, ASourceThatFailsOnAnyThreadFailsThePass) {
  constexpr std::size_t piece = 512;
  const std::string content = EventfulLog(1).write(GetParam(), split_log_size);
  for (const std::size_t reads : {0, 7, 40}) {
    const auto failing_log = [&] {
      const auto source = std::make_shared<PiecewiseSource>(content, piece);
      Reader reader = or_throw(Reader::from_source(source));
      source->reads_left = reads;
      return reader;
    };
    const Summary summary = summarize(failing_log());
    ASSERT_FALSE(summary.damage.empty());
    EXPECT_EQ(summary.damage.back().cause, Damage::Kind::unread);
    EXPECT_EQ(summary.damage.back().offset + summary.damage.back().length, content.size());
    const auto tables = read_tables(failing_log());
    ASSERT_FALSE(tables);
    EXPECT_EQ(tables.error().message, "cannot read the card: it was pulled out");
    EXPECT_FALSE(read_wanted_entries(failing_log(), {}, [](const Entry&) { return true; }));
  }
}

TEST_P(AnySplit, WhatASourceThrowsOnAnyThreadReachesTheCaller) {
  constexpr std::size_t piece = 512;
  const std::string content = EventfulLog(1).write(GetParam(), split_log_size);
  const auto source = std::make_shared<PiecewiseSource>(content, piece);
  const Reader reader = or_throw(Reader::from_source(source));
  BatchPass pass(source_of(reader).parse_without_units(), *source, split_threads);
  source->throws_from = content.size() / 2;
  const auto go_on = [](const auto& /*entry_or_batch*/) { return true; };
  EXPECT_THROW(pass.read(go_on, go_on), std::bad_alloc);
}

INSTANTIATE_TEST_SUITE_P(Formats, AnySplit,
                         testing::Values(Format::dataflash_bin, Format::tlog, Format::ulog));

TEST(WantedEntries, APassEndsWhenAskedThoughNoRecordIsWanted) {
  std::string content = bin_format(1, 11, "A", "Q", "TimeUS");
  while (content.size() < 3 * ByteSource::default_piece_size)
    content += bin_record(1, std::uint64_t{content.size()});
  content += "damage at the end";
  const Reader reader = or_throw(Reader::from_bytes(as_bytes(content)));
  for (const int last_question : {2, 100}) {
    int questions = 0;
    int taken = 0;
    const EntryQuery query{.is_wanted = [](const RecordType&) { return false; },
                           .should_stop = [&] { return ++questions == last_question; }};
    or_throw(read_wanted_entries(reader, query, [&](const Entry&) { return ++taken > 0; }));
    EXPECT_EQ(taken, last_question == 2 ? 0 : 1);
    EXPECT_LE(questions, 4);
  }
}

}  // namespace
}  // namespace mavloom::log
