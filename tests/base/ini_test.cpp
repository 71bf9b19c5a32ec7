#include "mavloom/base/ini.hpp"

#include <gmock/gmock.h>

namespace mavloom::base {
namespace {

TEST(Ini, MergesSectionsAcrossTextsAndKeepsTheLastValue) {
  IniDocument document;
  ASSERT_TRUE(document.add("[Link radio]\nBaud-Rate = 9600 # slow\nPath = a#b\n", "first"));
  ASSERT_TRUE(document.add("; a comment\n[link RADIO]\nbaud_rate = '57600'\n", "second"));

  ASSERT_EQ(document.sections().size(), 1U);
  const IniSection& section = document.sections().front();
  EXPECT_EQ(section.kind, "Link");
  EXPECT_EQ(section.name, "radio");
  ASSERT_EQ(section.entries.size(), 2U);
  EXPECT_EQ(section.find("path")->value, "a#b");
  EXPECT_EQ(section.find("BaudRate")->value, "57600");
  EXPECT_EQ(section.find("BaudRate")->place, "second:3");
  EXPECT_EQ(section.find("Baud"), nullptr);
}

TEST(Ini, NamesTheLineOfAnError) {
  const Result<> added = IniDocument().add("[General]\n\nnonsense\n", "file");
  ASSERT_FALSE(added);
  EXPECT_EQ(added.error().code, ErrorCode::invalid_data);
  EXPECT_EQ(added.error().message,
            "file:3: expected [Section] or Key = value, and found 'nonsense'");
}

}  // namespace
}  // namespace mavloom::base
