#include <gmock/gmock.h>

#include <filesystem>

#include "mavloom/signing/key.hpp"
#include "support/files.hpp"

namespace mavloom::signing {
namespace {

TEST(NewKey, NeverCostsAnOldOne) {
  const test::TempFolder folder;
  const std::string path = folder.write("key", "passphrase=first\n");
  EXPECT_EQ(create_key_file(path).error().code, ErrorCode::already_exists);
  EXPECT_EQ(create_key_file(path, true), path + ".old");
  const wire::Key second = read_key(path).value();
  EXPECT_EQ(create_key_file(path, true), path + ".old2");
  EXPECT_EQ(read_key(path + ".old"), key_from_passphrase("first"));
  EXPECT_EQ(read_key(path + ".old2"), second);
  EXPECT_NE(read_key(path).value(), second);
}

TEST(NewKey, IsForItsOwnerAlone) {
  using enum std::filesystem::perms;
  const test::TempFolder folder;
  for (const std::string& path :
       {folder.path("new"), folder.write("empty", ""), folder.write("full", "text")}) {
    ASSERT_TRUE(create_key_file(path, true));
    EXPECT_EQ(std::filesystem::status(path).permissions(), owner_read | owner_write) << path;
  }
}

TEST(NewKey, IsNeitherPrintedNorNamedAfterAKey) {
  const test::TempFolder folder;
  EXPECT_THAT(create_key_file(folder.path()).error().message, testing::HasSubstr("no plain file"));
  EXPECT_THAT(create_key_file("passphrase=secret").error().message,
              testing::Not(testing::HasSubstr("secret")));
}

}  // namespace
}  // namespace mavloom::signing
