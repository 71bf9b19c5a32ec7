#include "mavloom/base/encoding.hpp"

#include <gtest/gtest.h>

#include "mavloom/base/text.hpp"

namespace mavloom::base {
namespace {

using namespace std::string_view_literals;

TEST(Encoding, TextIsTheSameHoweverItWasSaved) {
  for (const auto saved : {"a\n\xC3\xA9\n"sv,
                           "\xEF\xBB\xBF"
                           "a\r\n\xC3\xA9\r\n"sv,
                           "a\r\xC3\xA9\r"sv, "a\r\r\n\xC3\xA9\r\r\n"sv,
                           "\xFF\xFE"
                           "a\0\r\0\n\0\xE9\0\n\0"sv,
                           "\xFE\xFF\0a\0\n\0\xE9\0\n"sv}) {
    EXPECT_EQ(normalize_text(saved), "a\n\xC3\xA9\n");
  }
  EXPECT_EQ(normalize_text("\xFF\xFE\x3D\xD8\x81\xDE"), "\xF0\x9F\x9A\x81");
}

TEST(Encoding, HalfASurrogatePairDoesNotJoinItsNeighbours) {
  EXPECT_EQ(normalize_text("\xFF\xFE\x31\0\x3D\xD8\x35\0"sv), "1\uFFFD5");
  EXPECT_EQ(normalize_text("\xFF\xFE\x31\0\x81\xDE\x35\0"sv), "1\uFFFD5");
  EXPECT_EQ(normalize_text("\xFF\xFE\x31\0\x3D\xD8"sv), "1\uFFFD");
}

TEST(Encoding, OnlyWellFormedCharactersHaveALength) {
  EXPECT_EQ(utf8_length("ab"), 1U);
  EXPECT_EQ(utf8_length("\u00E9a"), 2U);
  EXPECT_EQ(utf8_length("\U0010FFFF"), 4U);
  for (const auto bad : {""sv, "\x80"sv, "\xC0\xAF"sv, "\xE0\x80\xAF"sv, "\xED\xA0\x80"sv,
                         "\xF4\x90\x80\x80"sv, "\xE2\x82"sv, "\xE2\x28\xA1"sv}) {
    EXPECT_EQ(utf8_length(bad), 0U) << printable(bad);
  }
}

TEST(Encoding, EachInvalidByteIsReplaced) {
  EXPECT_EQ(replace_invalid_utf8("\u00E9\xE2\x82z\xFF"), "\u00E9\uFFFD\uFFFDz\uFFFD");
}

TEST(Encoding, TextIsCutBetweenCharacters) {
  EXPECT_EQ(first_characters("\u00E9\xFFxyz", 3), "\u00E9\xFFx");
  EXPECT_EQ(first_characters("ab", 3), "ab");
  EXPECT_EQ(first_characters("ab", 0), "");
}

}  // namespace
}  // namespace mavloom::base
