#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "../piecewise_source.hpp"
#include "log/reading.hpp"
#include "log/source/fingerprint.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "support/files.hpp"
#include "support/tlog_builder.hpp"

// A log read through a tiny window gives just what it gives when it lies in memory.

namespace mavloom::log {
namespace {

void expect_same_tables(const Reader& whole, const Reader& windowed, const TableQuery& query) {
  const auto expected = or_throw(read_tables(whole, query));
  const auto found = or_throw(read_tables(windowed, query));
  ASSERT_EQ(found.size(), expected.size());
  const auto bytes_of = [](const Column& column) {
    const RecordField& field = *column.element.field;
    return as_text(
        {column.data, column.rows * (field.is_text() ? field.count : size_of(column.type))});
  };
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_TRUE(std::ranges::equal(found[i].offsets, expected[i].offsets));
    EXPECT_TRUE(std::ranges::equal(found[i].columns, expected[i].columns, {}, bytes_of, bytes_of))
        << found[i].type->name;
  }
}

void expect_same_entries(const Reader& whole, const Reader& windowed) {
  // They are compared only after the pass, as a copy must outlive the window that it came from.
  std::vector<Entry> kept;
  Cursor cursor = windowed.records();
  while (const Entry* entry = cursor.next_entry()) kept.push_back(*entry);
  Cursor expected = whole.records();
  for (const Entry& entry : kept) {
    const Entry* wanted = expected.next_entry();
    ASSERT_TRUE(wanted != nullptr && is_same_entry(*wanted, entry)) << "at " << entry.record.offset;
  }
  EXPECT_EQ(expected.next_entry(), nullptr);
  const Entry& middle = kept[kept.size() / 2];
  EXPECT_TRUE(is_same_entry(middle, windowed.entry_at(middle.record.offset).value()));
}

void expect_same_through_window(std::string_view content, std::size_t piece) {
  const auto whole = Reader::from_bytes(as_bytes(content));
  const auto windowed = Reader::from_source(std::make_shared<PiecewiseSource>(content, piece));
  ASSERT_EQ(windowed.has_value(), whole.has_value());
  if (!whole) return;
  expect_same_entries(*whole, *windowed);
  if (whole->format() == Format::dataflash_text) return;  // Its columns come from the entries.
  expect_same_tables(*whole, *windowed, {});
  expect_same_tables(*whole, *windowed,
                     {{"ATT.Pitch", "ATTITUDE.yaw", "vehicle_attitude.q", "W.X", "w.x"}});
}

std::vector<std::string> logs_of_each_format() {
  test::TlogBuilder tlog;
  std::string binary = bin_format(1, 15, "W", "Qf", "TimeUS,X");
  std::string text = "1\r\nFMT, 1, 15, W, Qf, TimeUS,X\r\n";
  std::string ulog =
      ulog_start() + ulog_message('F', "w:uint64_t timestamp;float x;") + ulog_subscription(0, "w");
  for (std::uint64_t i = 0; i < 300; ++i) {
    const std::uint64_t time = 9'000'000 + i % 200 * 10'000;
    tlog.add(i % 3 == 0 ? test::raw_status_text("words") : test::RawFrame{.is_signed = i % 7 == 0});
    binary += bin_record(1, time, 0.5F);
    text += "W, " + std::to_string(time) + ", 0.5\r\n";
    ulog += ulog_message('D', std::uint16_t{0}, time, 0.5F);
  }
  std::string wide = "\xFF\xFE";
  for (const char character : text) wide += {character, '\0'};
  return {std::string(as_text(tlog.bytes)), binary, text, wide, ulog};
}

TEST(TinyWindow, ReadsDamagedLogsAsFromMemory) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  for (const std::string& sound : logs_of_each_format()) {
    for (const std::size_t piece : {1, 2, 3, 7, 16, 61, 256, 1000}) {
      std::string content = sound;
      for (int i = 0; i < 4; ++i) {
        std::string junk(random() % 40, '\0');
        if (i % 2 == 0) std::ranges::generate(junk, [&] { return static_cast<char>(random()); });
        content.replace(200 + random() % (content.size() - 200), random() % 40, junk);
      }
      content.resize(content.size() - random() % 20);
      SCOPED_TRACE(content.substr(0, 4) + " in pieces of " + std::to_string(piece));
      expect_same_through_window(content, piece);
    }
  }
}

TEST(TinyWindow, ReadsEveryPublicLogAsFromMemory) {
  SKIP_WITHOUT_SHARED();
  // The suite also runs unoptimised, so a long log is cut, which is damage of one more kind.
  constexpr std::size_t max_bytes = 300'000;
  std::size_t count = 0;
  for (const char* folder : {"corpus/tlog", "corpus/dataflash", "corpus/ulog"}) {
    for (const std::string& path : test::list_folder(test::shared_path(folder))) {
      if (path.ends_with(".json") || !std::filesystem::is_regular_file(path)) continue;
      SCOPED_TRACE(path);
      expect_same_through_window(test::read_text(path).substr(0, max_bytes), 97);
      ++count;
    }
  }
  EXPECT_GT(count, 20);
}

TEST(TinyWindow, StaysBoundedOverLongDamage) {
  for (const std::string& sound : logs_of_each_format()) {
    for (const char filler : {'\0', 'x'}) {
      std::string content = sound;
      content.append(400'000, filler).append(sound);
      const auto source = std::make_shared<PiecewiseSource>(content, 4096);
      expect_same_entries(or_throw(Reader::from_bytes(as_bytes(content))),
                          or_throw(Reader::from_source(source)));
      EXPECT_LT(source->largest_read, 80'000);
    }
  }
}

TEST(TinyWindow, ASourceMayFailAtAnyRead) {
  constexpr std::string_view error = "cannot read the card: it was pulled out";
  for (const std::string& content : logs_of_each_format()) {
    for (std::size_t reads = 0;; ++reads) {
      const auto source = std::make_shared<PiecewiseSource>(content, 2048);
      source->reads_left = reads;
      const auto reader = Reader::from_source(source);
      const Result<> outcome = reader.and_then([](const Reader& log) {
        read_texts(log);
        return read_tables(log).map([](const auto& /*tables*/) {});
      });
      if (source->reads_left <= reads) {
        EXPECT_TRUE(outcome);
        break;
      }
      ASSERT_FALSE(outcome) << reads;
      EXPECT_EQ(outcome.error().message, error);
    }
  }
}

TEST(Fingerprint, ShowsAnyOneOrTwoFlippedBitsOfAKind) {
  std::vector<std::uint8_t> bytes(128 * 4 + 3);
  const std::uint64_t plain = fingerprint_of(bytes);
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::vector<std::uint8_t> changed = bytes;
    // The second flip is in the same lane, where a plain sum would lose it.
    for (std::size_t at = bit / 8; at < bytes.size(); at += 256) {
      changed[at] ^= 1U << (bit % 8);
      ASSERT_NE(fingerprint_of(changed), plain) << bit;
    }
  }
}

}  // namespace
}  // namespace mavloom::log
