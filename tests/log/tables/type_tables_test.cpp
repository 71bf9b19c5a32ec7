#include "mavloom/log/type_tables.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "../reading.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::log {
namespace {

std::string two_types() {
  return bin_format(1, 15, "ATT", "Qf", "TimeUS,Roll") +
         bin_format(2, 11, "POS", "Ln", "Lat,Name") + bin_record(1, std::uint64_t{1000}, 0.5F) +
         bin_record(1, std::uint64_t{2000}, 2.0F) +
         bin_record(2, std::int32_t{475'000'000}, "a\xFFzz");
}

template <class Number>
std::vector<Number> numbers_in(const TypeTable& table, std::size_t field) {
  const auto* first = static_cast<const Number*>(table.fields.at(field).data);
  return {first, first + table.rows};
}

TypeTable only_table(const std::string& bytes, const std::string& name) {
  const auto read = read_type_tables(Reader::from_bytes(as_bytes(bytes)).value(),
                                     {.selection = {.types = {name}}});
  return read.value().tables.at(0);
}

TEST(TypeTables, HaveFinishedValuesAndDoNotKeepTheLogOpen) {
  const std::string bytes = two_types();
  auto source = memory_source(as_bytes(bytes));
  const auto read = read_type_tables(Reader::from_source(source).value()).value();
  EXPECT_EQ(source.use_count(), 1);
  ASSERT_EQ(read.tables.size(), 3U);
  EXPECT_EQ(numbers_in<float>(read.tables[0], 1), (std::vector{0.5F, 2.0F}));
  EXPECT_EQ(numbers_in<double>(read.tables[2], 0), std::vector{47.5});
  EXPECT_EQ(read.tables[2].fields[1].text(0), "a\uFFFDzz");
}

TEST(TypeTables, RowsAreTakenInTheOrderAsked) {
  const TypeTable table = only_table(two_types(), "ATT");
  const auto taken = take_rows(table, std::vector<std::uint64_t>{1, 0, 1});
  EXPECT_EQ(numbers_in<float>(taken.value(), 1), (std::vector{2.0F, 0.5F, 2.0F}));
  EXPECT_FALSE(take_rows(table, std::vector<std::uint64_t>{2}));
}

TEST(TypeTables, ANameThatIsDefinedTwiceHasTheFieldsOfBoth) {
  const std::string bytes = two_types() + bin_format(3, 15, "ATT", "Qf", "TimeUS,Yaw") +
                            bin_record(3, std::uint64_t{3000}, 9.0F);
  const TypeTable table = only_table(bytes, "ATT");
  ASSERT_EQ(table.rows, 3U);
  EXPECT_TRUE(table.fields[1].has_value(1));
  EXPECT_FALSE(table.fields[1].has_value(2));
  EXPECT_TRUE(std::isnan(numbers_in<double>(table, 2)[0]));
  EXPECT_EQ(numbers_in<double>(table, 2)[2], 9);
}

TEST(TypeTables, ATextLogsLinesAgreeHoweverTheyAreSpelt) {
  const TypeTable table = only_table(
      "FMT, 1, 9, A, hf, Count,Alt\nA, 4, 1.5\nA,4,1.5\r\nA, 4, 1,5\nA;+4;\"1.5\"\nA, 4 , "
      "15e-1,,\n",
      "A");
  EXPECT_EQ(numbers_in<std::int64_t>(table, 0), std::vector<std::int64_t>(5, 4));
  EXPECT_EQ(numbers_in<double>(table, 1), std::vector(5, 1.5));
}

}  // namespace
}  // namespace mavloom::log
