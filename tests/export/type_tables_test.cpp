#include "mavloom/log/type_tables.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mavloom/log/byte_source.hpp"
#include "small_log.hpp"

namespace mavloom::exports {
namespace {

template <class Number>
std::vector<Number> numbers_in(const log::TypeTable& table, std::size_t field) {
  const auto* first = static_cast<const Number*>(table.fields.at(field).data);
  return {first, first + table.rows};
}

log::TypeTable only_table(const std::string& bytes, const std::string& name) {
  const auto read = log::read_type_tables(reader_of(bytes), {.selection = {.types = {name}}});
  return read.value().tables.at(0);
}

TEST(TypeTables, HaveFinishedValuesAndDoNotKeepTheLogOpen) {
  const std::string bytes = small_log();
  auto source =
      log::memory_source({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
  const auto read = log::read_type_tables(log::Reader::from_source(source).value()).value();
  EXPECT_EQ(source.use_count(), 1);
  ASSERT_EQ(read.tables.size(), 4U);
  EXPECT_EQ(numbers_in<float>(read.tables[0], 1), (std::vector{0.5F, 2.0F}));
  EXPECT_EQ(numbers_in<double>(read.tables[2], 2), (std::vector{47.5, 47.6}));
  EXPECT_EQ(read.tables[3].fields[1].text(0), "=1+\x1b\"");
}

TEST(TypeTables, RowsAreTakenInTheOrderAsked) {
  const log::TypeTable table = only_table(small_log(), "ATT");
  const auto taken = log::take_rows(table, std::vector<std::uint64_t>{1, 0, 1});
  EXPECT_EQ(numbers_in<float>(taken.value(), 1), (std::vector{2.0F, 0.5F, 2.0F}));
  EXPECT_FALSE(log::take_rows(table, std::vector<std::uint64_t>{2}));
}

TEST(TypeTables, ANameThatIsDefinedTwiceHasTheFieldsOfBoth) {
  std::string bytes = small_log();
  log::DataflashWriter writer(bytes);
  ASSERT_TRUE(writer.write(writer.define({"ATT", "Qf", "TimeUS,Yaw"}).value(), {2'000'000, 9.0F}));
  const log::TypeTable table = only_table(bytes, "ATT");
  ASSERT_EQ(table.rows, 3U);
  EXPECT_TRUE(table.fields[1].has_value(1));
  EXPECT_FALSE(table.fields[1].has_value(2));
  EXPECT_TRUE(std::isnan(numbers_in<double>(table, 2)[0]));
  EXPECT_EQ(numbers_in<double>(table, 2)[2], 9);
}

TEST(TypeTables, ATextLogsLinesAgreeHoweverTheyAreSpelt) {
  const log::TypeTable table = only_table(
      "FMT, 1, 9, A, hf, Count,Alt\nA, 4, 1.5\nA,4,1.5\r\nA, 4, 1,5\nA;+4;\"1.5\"\nA, 4 , "
      "15e-1,,\n",
      "A");
  EXPECT_EQ(numbers_in<std::int64_t>(table, 0), std::vector<std::int64_t>(5, 4));
  EXPECT_EQ(numbers_in<double>(table, 1), std::vector(5, 1.5));
}

}  // namespace
}  // namespace mavloom::exports
