#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "log/reading.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/follower.hpp"
#include "mavloom/log/summary.hpp"
#include "support/files.hpp"

namespace mavloom::log {
namespace {

using testing::HasSubstr;

constexpr std::size_t counted_record_size = 15;
// Several windows' worth.
constexpr std::uint32_t counted_records = 40'000;

// Two flights of one vehicle begin alike.
std::string counting_log(std::uint32_t flight, std::uint32_t records = counted_records) {
  std::string log = bin_format(1, counted_record_size, "NUM", "QI", "TimeUS,Flight");
  for (std::uint64_t i = 0; i < records; ++i) log += bin_record(1, i * 1000, i < 2000 ? 0 : flight);
  return log;
}

void write_into(const std::string& path, std::size_t offset, std::string_view bytes) {
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary)
      .seekp(static_cast<std::streamoff>(offset))
      .write(bytes.data(), std::ssize(bytes));
}

void add_to_file(const std::string& path, std::string_view bytes) {
  std::ofstream(path, std::ios::app | std::ios::binary) << bytes;
}

// A system with a coarse clock may give a write the same time as the one before.
void make_older(const std::string& path) {
  last_write_time(std::filesystem::path(path),
                  std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
}

struct LogChange {
  const char* name;
  void (*apply)(const std::string& path);
};

void PrintTo(const LogChange& change, std::ostream* out) { *out << change.name; }

void copy_over(const std::string& path, const std::string& content) {
  std::ofstream(path, std::ios::binary) << content;
}

constexpr std::size_t unsampled_offset = 290'000;

constexpr LogChange log_changes[] = {
    {"CopiedOverWithTheSameSize", [](const auto& path) { copy_over(path, counting_log(2)); }},
    {"CopiedOverWithALargerLog",
     [](const auto& path) { copy_over(path, counting_log(2, 2 * counted_records)); }},
    {"CopiedOverWithASmallerLog", [](const auto& path) { copy_over(path, counting_log(2, 3000)); }},
    {"Emptied", [](const auto& path) { std::filesystem::resize_file(path, 0); }},
    {"ShortenedByAByte",
     [](const auto& path) {
       std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
     }},
    {"ChangedInOneByte", [](const auto& path) { write_into(path, unsampled_offset, "\x7F"); }},
    {"ChangedInOneByteAndGivenItsOldTime",
     [](const auto& path) {
       const auto time = std::filesystem::last_write_time(path);
       write_into(path, unsampled_offset, "\x7F");
       std::filesystem::last_write_time(path, time);
     }},
    {"ChangedInOneByteAndGrown",
     [](const auto& path) {
       write_into(path, unsampled_offset, "\x7F");
       add_to_file(path, bin_record(1, std::uint64_t{0}, 0));
     }},
};

class OpenLog : public testing::Test {
 protected:
  OpenLog() { make_older(path); }

  // Reads on, and expects nothing but this log's own bytes.
  std::uint64_t count_the_rest(Cursor& cursor) {
    std::uint64_t count = 0;
    std::uint64_t foreign = 0;
    while (const Entry* entry = cursor.next_entry()) {
      const wire::Bytes bytes = entry->record.bytes;
      foreign += content.compare(entry->record.offset, bytes.size(), as_text(bytes)) == 0 ? 0 : 1;
      count += entry->kind == Entry::Kind::record ? 1 : 0;
      last = *entry;
    }
    EXPECT_EQ(foreign, 0);
    return count;
  }

  test::TempFolder folder;
  std::string content = counting_log(1);
  std::string path = folder.write("flight.bin", content);
  Entry last;
};

class ChangedLog : public OpenLog, public testing::WithParamInterface<LogChange> {};

TEST_P(ChangedLog, EndsAPassWithAnErrorAndNoForeignBytes) {
  const Reader reader = or_throw(Reader::open(path));
  Cursor cursor = reader.records();
  const Record first = *cursor.next_record();
  GetParam().apply(path);

  EXPECT_LT(count_the_rest(cursor), counted_records);
  EXPECT_EQ(last.kind, Entry::Kind::damage);
  EXPECT_EQ(last.damage.cause, Damage::Kind::unread);
  EXPECT_EQ(last.record.range().end(), content.size());
  EXPECT_THAT(reader.check().error().message, HasSubstr("flight.bin: it has changed"));
  EXPECT_EQ(first.value("Name")->text(), "NUM");
}

TEST_P(ChangedLog, GivesNoRecordOrColumnAgain) {
  const Reader reader = or_throw(Reader::open(path));
  ASSERT_TRUE(read_tables(reader));
  GetParam().apply(path);

  EXPECT_FALSE(reader.record_at(unsampled_offset));
  EXPECT_THAT(read_tables(reader).error().message, HasSubstr("has changed"));
  EXPECT_EQ(summarize(reader).damage.at(0).cause, Damage::Kind::unread);
}

TEST_P(ChangedLog, IsNoticedAfterTheLastPass) {
  const Reader reader = or_throw(Reader::open(path));
  EXPECT_EQ(summarize(reader).records, counted_records + 1);
  GetParam().apply(path);
  EXPECT_FALSE(reader.check());
}

TEST_P(ChangedLog, StopsAFollowerForGood) {
  Follower follower(path);
  or_throw(follower.poll([](const Entry&) { return true; }));
  GetParam().apply(path);
  for (int i = 0; i < 2; ++i) {
    const Result<> polled = follower.poll([](const Entry& entry) {
      ADD_FAILURE() << "an entry at " << entry.record.offset;
      return false;
    });
    ASSERT_FALSE(polled);
    EXPECT_THAT(polled.error().message, HasSubstr("has changed"));
  }
}

INSTANTIATE_TEST_SUITE_P(InAnyWay, ChangedLog, testing::ValuesIn(log_changes),
                         [](const auto& change) { return change.param.name; });

TEST_F(OpenLog, AWriteIsNoticedWhereNothingHasBeenReadYet) {
  const auto source = or_throw(open_file(path));
  write_into(path, unsampled_offset, "\x7F");
  std::vector<std::uint8_t> bytes(10);
  EXPECT_THAT(source->read(unsampled_offset, bytes).error().message, HasSubstr("overwritten"));
}

TEST_F(OpenLog, ALargerLogCopiedOverItIsNoticedBeforeAnyRead) {
  const auto source = or_throw(open_file(path));
  copy_over(path, counting_log(2, 2 * counted_records));
  std::vector<std::uint8_t> bytes(10);
  EXPECT_FALSE(source->read(0, bytes));
}

TEST_F(OpenLog, MayGrowBeTouchedRenamedReplacedAndDeleted) {
  const Reader reader = or_throw(Reader::open(path));
  const std::string moved = folder.path("moved.bin");
  const std::vector<std::function<void()>> harmless = {
      [&] { last_write_time(std::filesystem::path(path), std::filesystem::file_time_type()); },
      [&] { add_to_file(path, counting_log(2)); }, [&] { std::filesystem::rename(path, moved); },
      [&] { copy_over(path, counting_log(3)); }, [&] { std::filesystem::remove(moved); }};
  for (const auto& act : harmless) {
    Cursor cursor = reader.records();
    cursor.next_entry();
    act();
    EXPECT_EQ(count_the_rest(cursor), counted_records);
    EXPECT_TRUE(reader.check());
  }
}

TEST_F(OpenLog, IsFollowedThroughARenameButNotOnceItIsReplaced) {
  Follower follower(path);
  std::uint64_t count = 0;
  const auto poll = [&] { return follower.poll([&](const Entry&) { return ++count > 0; }); };
  or_throw(poll());
  std::filesystem::rename(path, folder.path("moved.bin"));
  add_to_file(folder.path("moved.bin"), bin_record(1, std::uint64_t{counted_records} * 1000, 1));
  or_throw(poll());
  EXPECT_EQ(count, counted_records + 2);
  copy_over(path, content);
  EXPECT_THAT(poll().error().message, HasSubstr("replaced"));
}

TEST_F(OpenLog, IsReadBySeveralThreadsWhileItIsRecorded) {
  const auto source = or_throw(open_file(path));
  std::atomic<int> readers = 3;
  std::vector<std::jthread> threads;
  for (const std::size_t step : {1000, 20'000, 150'000}) {
    threads.emplace_back([&, step] {
      std::vector<std::uint8_t> all(content.size());
      for (std::size_t at = 0; at < all.size(); at += step)
        EXPECT_TRUE(source->read(at, std::span(all).subspan(at, std::min(step, all.size() - at))));
      EXPECT_TRUE(as_text(all) == content);
      EXPECT_TRUE(source->check());
      --readers;
    });
  }
  while (readers > 0) add_to_file(path, "more");
}

TEST_F(OpenLog, AReadPastTheEndIsRefusedAndHarmsNothing) {
  for (const auto& source : {or_throw(open_file(path)), memory_source(as_bytes(content))}) {
    std::vector<std::uint8_t> bytes(2);
    EXPECT_THAT(source->read(content.size() - 1, bytes).error().message, HasSubstr("bytes long"));
    EXPECT_TRUE(source->read(0, bytes));
    EXPECT_EQ(as_text(bytes), "\xA3\x95");
  }
}

}  // namespace
}  // namespace mavloom::log
