#include "mavloom/os/file.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace mavloom::os {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

TEST(File, ATextFileSavedAsUtf16ReadsAsUtf8) {
  const test::TempFolder folder;
  EXPECT_EQ(read_text_file(folder.write("wide", "\xFF\xFE\xE9\0\r\0\n\0"sv), 8).value(),
            "\u00E9\n");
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
