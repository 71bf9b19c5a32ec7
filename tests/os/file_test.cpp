#include "mavloom/os/file.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace mavloom::os {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

TEST(File, TextIsTheSameHoweverItWasSaved) {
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

TEST(File, ErrorsNameTheFileAndTheCause) {
  const test::TempFolder folder;
  EXPECT_THAT(read_file(folder.path("gone"), 9).error().message, HasSubstr("gone: No such file"));
  EXPECT_THAT(read_file(folder.path(), 9).error().message, HasSubstr("Is a directory"));
  EXPECT_THAT(read_file(folder.write("big", "12345"), 4).error().message, HasSubstr("limit of 4"));
  EXPECT_EQ(read_file(folder.path("big"), 5).value(), "12345");
}

}  // namespace
}  // namespace mavloom::os
