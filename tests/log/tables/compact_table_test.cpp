#include "mavloom/log/compact_table.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "log/reading.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::log {
namespace {

// More than a block, and no whole number of them.
constexpr std::uint64_t rows_to_compact = base::CompactIntegers::block_size + 50;

void expect_same_values(const CompactColumn& compact, const Column& plain) {
  for (std::size_t row = 0; row < plain.rows; ++row) {
    if (plain.element.field->is_text()) {
      ASSERT_EQ(compact.value(row).text(), plain.value(row).text()) << row;
      continue;
    }
    const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
    ASSERT_EQ(bits(compact[row]), bits(plain[row])) << plain.element.name() << ' ' << row;
    ASSERT_EQ(compact.value(row).integer(), plain.value(row).integer()) << row;
  }
}

// Returns the rows of all tables.
std::size_t expect_same_as_plain_tables(const std::string& content, const TableQuery& query = {},
                                        std::span<const CompactTable> earlier = {}) {
  const Reading log(content);
  const auto plain = or_throw(read_tables(log.reader, query));
  const auto compact = or_throw(read_compact_tables(log.reader, query, {}, earlier));
  const auto shape = [](const auto& table) {
    return std::tuple(table.type, table.source, table.instance, table.rows(), table.columns.size());
  };
  if (each(compact, shape) != each(plain, shape)) return 0;
  std::size_t rows = 0;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    for (std::size_t row = 0; row < plain[i].rows(); ++row, ++rows) {
      EXPECT_EQ(compact[i].range(row), plain[i].range(row));
      EXPECT_EQ(compact[i].time_us(row), plain[i].times_us[row]);
    }
    for (const Column& column : plain[i].columns)
      expect_same_values(*compact[i].column(column.element.name()), column);
  }
  return rows;
}

TEST(CompactTables, HoldEveryTypeOfABinaryLogsValues) {
  constexpr std::uint8_t value_bytes = 46;
  std::string content = bin_format(1, 3 + 8 + value_bytes, "ALL", "QbBhHiIqfdcLgn",
                                   "TimeUS,a,b,c,d,e,f,g,h,i,j,k,l,m");
  std::mt19937 random(1);
  for (std::uint64_t row = 0; row < rows_to_compact; ++row) {
    std::string values(value_bytes, '\0');
    for (char& byte : values) byte = static_cast<char>(row % 7 == 0 ? 0 : random());
    content += bin_record(1, row * 20'000, values);
  }
  EXPECT_EQ(expect_same_as_plain_tables(content, {{"ALL"}}), rows_to_compact);
  EXPECT_EQ(expect_same_as_plain_tables(content, {{"ALL.c", "ALL.m"}}), rows_to_compact);
}

TEST(CompactTables, HoldATextLogsNumbersAndWords) {
  std::string content =
      "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n"
      "FMT, 1, 31, SAY, QfN, TimeUS,Roll,Word\n";
  for (std::uint64_t row = 0; row < rows_to_compact; ++row) {
    content += "SAY, " + std::to_string(row * 20'000) + ", -" + std::to_string(row) + ".5, " +
               (row % 3 == 0 ? "a" : "longer") + '\n';
  }
  EXPECT_EQ(expect_same_as_plain_tables(content, {{"SAY"}}), rows_to_compact);
}

// The earlier table is shorter, as long or longer, and differs in its first block or its second.
TEST(CompactTables, KeepTheirOwnValuesWhereEarlierTablesDiffer) {
  const auto log_of = [](std::uint64_t rows, std::uint64_t odd_row) {
    std::string content = bin_format(1, 3 + 8 + 2, "TWO", "QBB", "TimeUS,odd,same");
    for (std::uint64_t row = 0; row < rows; ++row) {
      const std::string values{static_cast<char>(row == odd_row ? 0 : row), static_cast<char>(row)};
      content += bin_record(1, row * 20'000, values);
    }
    return content;
  };
  constexpr std::uint64_t block = base::CompactIntegers::block_size;
  for (const std::uint64_t rows : {block, rows_to_compact - 1, rows_to_compact, 3 * block}) {
    for (const std::uint64_t odd_row : {std::uint64_t{1}, block + 1}) {
      const auto earlier = or_throw(read_compact_tables(Reading(log_of(rows, odd_row)).reader));
      EXPECT_EQ(expect_same_as_plain_tables(log_of(rows_to_compact, 0), {{"TWO"}}, earlier),
                rows_to_compact);
    }
  }
}

TEST(CompactTables, ReadTrimmedPayloadsAsZerosAndKeepSendersApart) {
  std::string content;
  for (std::uint32_t row = 0; row < 2 * rows_to_compact; ++row) {
    const msg::Attitude attitude{.time_boot_ms = row, .yawspeed = row % 3 == 0 ? 0.1F : 0};
    append_tlog_record(content, wire::pack({{1 + row % 2, 1}}, attitude).frame(),
                       WallTime(std::chrono::seconds(1'700'000'000 + row)));
  }
  EXPECT_EQ(expect_same_as_plain_tables(content, {{"ATTITUDE.yawspeed"}}), 2 * rows_to_compact);
}

}  // namespace
}  // namespace mavloom::log
