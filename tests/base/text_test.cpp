#include "mavloom/base/text.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::base {
namespace {

TEST(Text, ParsesOnlyWholeIntegers) {
  EXPECT_EQ(parse_integer("-42"), -42);
  EXPECT_EQ(parse_integer("0x1F"), 31);
  EXPECT_EQ(parse_integer("010"), 10);
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  for (const char* bad : {"", "-", "1x", " 1", "--1", "0x", "9223372036854775808", "1.0"}) {
    EXPECT_FALSE(parse_integer(bad)) << bad;
  }
}

TEST(Text, ParsesOnlyFiniteNumbers) {
  EXPECT_EQ(parse_number("+2.5e1"), 25.0);
  for (const char* bad : {"", "nan", "inf", "1,5", "1e999", "+-1"}) {
    EXPECT_FALSE(parse_number(bad)) << bad;
  }
}

TEST(Text, ParsesAddresses) {
  EXPECT_EQ(wire::parse_address("255/190"), (wire::Address{255, 190}));
  for (const char* bad : {"1", "1/", "256/1", "1/-1", "1/2/3"})
    EXPECT_FALSE(wire::parse_address(bad));
}

TEST(Text, PrintableTextCannotSteerATerminal) {
  EXPECT_EQ(printable("\x1b[2J h\xC3\xA9\n"), "\\x1b[2J h\xC3\xA9\\x0a");
  EXPECT_EQ(printable("\xC2\x9B\xFF"), "\\xc2\\x9b\\xff");
  EXPECT_EQ(printable(std::string{'\xE2', '\x80', '\xAE'}), "\\xe2\\x80\\xae");
}

TEST(JsonWriter, WritesStrictJson) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().member("text", "a\"\\\n\xFF\xC2\x9B\xC3\xA9").key("numbers").begin_array();
  json.value(0.1F).value(2.0).value(NAN).value(-INFINITY).value(UINT64_MAX).value(std::int8_t{-3});
  json.end_array().member("none", std::optional<int>{}).member("yes", true).end_object();
  EXPECT_EQ(text,
            "{\"text\":\"a\\\"\\\\\\u000a\xEF\xBF\xBD\\u009b\xC3\xA9\",\"numbers\":[0.1,2.0,"
            "\"nan\",\"-inf\",18446744073709551615,-3],\"none\":null,\"yes\":true}");
}

}  // namespace
}  // namespace mavloom::base
