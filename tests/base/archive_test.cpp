#include "mavloom/base/archive.hpp"

#include <gmock/gmock.h>

#include <random>

#include "mavloom/base/file_format.hpp"
#include "support/packing.hpp"

namespace mavloom::base {
namespace {

using testing::HasSubstr;

constexpr std::size_t ample_bytes = 1 << 20;

std::string random_digits(std::size_t size) {
  std::mt19937 random(1);
  std::string text(size, ' ');
  for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
  return text;
}

class Packing : public testing::TestWithParam<const char*> {
 protected:
  const std::string content = random_digits(300'000);
  std::string packed = test::pack(GetParam(), content);
};

TEST_P(Packing, IsToldAndUnpacked) {
  EXPECT_TRUE(is_packed(packed));
  const auto files = unpack(packed, ample_bytes);
  ASSERT_TRUE(files) << files.error().message;
  ASSERT_EQ(files->size(), 1U);
  EXPECT_TRUE(files->front().content == content);
}

TEST_P(Packing, IsRefusedPastTheLimit) {
  const auto files = unpack(packed, content.size() - 1);
  ASSERT_FALSE(files);
  EXPECT_EQ(files.error().code, ErrorCode::limit_exceeded);
}

TEST_P(Packing, IsRefusedIfCut) {
  const auto files = unpack(packed.substr(0, packed.size() / 2), ample_bytes);
  ASSERT_FALSE(files);
  EXPECT_THAT(files.error().message, HasSubstr("damaged or cut short"));
}

INSTANTIATE_TEST_SUITE_P(Archive, Packing,
                         testing::Values(".gz", ".xz", ".bz2", ".zst", ".lz4", ".zip", ".7z",
                                         ".tar", ".tar.gz", ".tar.xz"));

TEST(Archive, NoticesAChangedByteByTheChecksum) {
  for (const char* ending : {".gz", ".xz", ".bz2", ".zip", ".7z", ".tar.gz"}) {
    std::string packed = test::pack(ending, random_digits(300'000));
    packed[packed.size() / 2] ^= 1;
    EXPECT_FALSE(unpack(packed, ample_bytes)) << ending;
  }
}

TEST(Archive, ReadsJoinedAndPaddedGzipFilesAsOne) {
  const std::string padding(100'000, '\0');
  const auto files =
      unpack(test::pack(".gz", "one ") + padding + test::pack(".gz", "two") + padding, ample_bytes);
  ASSERT_TRUE(files) << files.error().message;
  EXPECT_EQ(files->at(0).name, "");
  EXPECT_EQ(files->at(0).content, "one two");
}

TEST(Archive, LeavesOutFoldersAndTheAttributesOfMacos) {
  const auto files = unpack(
      test::pack(".zip",
                 {{"a/", ""}, {"a/b.kml", "B"}, {"__MACOSX/a/._b.kml", "x"}, {"a/c.txt", ""}}),
      ample_bytes);
  ASSERT_TRUE(files) << files.error().message;
  EXPECT_THAT(*files, testing::ElementsAre(testing::FieldsAre("a/b.kml", "B"),
                                           testing::FieldsAre("a/c.txt", "")));
}

TEST(Archive, KeepsANameInUtf8WhateverTheLocale) {
  std::string packed = test::pack(".zip", {{"Flüge.bin", "B"}});
  constexpr std::size_t high_flags = 7;
  constexpr char name_is_utf8 = 0x08;
  packed[high_flags] |= name_is_utf8;
  EXPECT_EQ(unpack(packed, ample_bytes).value().at(0).name, "Flüge.bin");
}

TEST(Archive, AFileWhoseNameCannotBeDecodedStillHasOne) {
  std::string packed = test::pack(".zip", {{"\xAF\xAE.bin", "B"}});
  packed[7] |= 0x08;  // This flag claims that the name is UTF-8.
  EXPECT_THAT(unpack(packed, ample_bytes).value(),
              testing::ElementsAre(testing::FieldsAre(testing::Ne(""), "B")));
}

TEST(Archive, ReadsTheOldFormOfLz4) {
  using namespace std::string_view_literals;
  constexpr std::string_view packed = "\x02\x21\x4C\x18\x06\0\0\0\x50hello"sv;
  EXPECT_TRUE(is_packed(packed));
  EXPECT_EQ(unpack(packed, ample_bytes).value().at(0).content, "hello");
}

TEST(Archive, ACompressedFileMayBeginWithZeros) {
  const std::string content = std::string(4096, '\0') + random_digits(1000);
  for (const char* ending : {".gz", ".xz"})
    EXPECT_EQ(unpack(test::pack(ending, content), ample_bytes).value().at(0).content, content);
}

TEST(Archive, SaysThatAZipIsEncrypted) {
  const auto files =
      unpack(test::pack(".zip", {{"a", "text"}}, "zip:encryption=zipcrypt"), ample_bytes);
  ASSERT_FALSE(files);
  EXPECT_THAT(files.error().message, HasSubstr("encrypted"));
}

}  // namespace
}  // namespace mavloom::base
