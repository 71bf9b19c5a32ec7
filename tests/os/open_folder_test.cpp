#include "os/open_folder.hpp"

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <map>

#include "support/files.hpp"

namespace mavloom::os {
namespace {

using Access = OpenFolder::Access;

TEST(OpenFolder, ListsLinksAndNeverFollowsThem) {
  const test::TempFolder temp;
  temp.write("inner/file", "12345");
  std::filesystem::create_symlink("inner", temp.path("to-folder"));
  std::filesystem::create_symlink("inner/file", temp.path("to-file"));
  const OpenFolder folder = OpenFolder::open(temp.path()).value();

  const std::map<std::string, FileKind> expected{
      {"inner", FileKind::folder}, {"to-file", FileKind::link}, {"to-folder", FileKind::link}};
  for (int pass = 0; pass < 2; ++pass) {
    const auto entries = folder.list().value();
    std::map<std::string, FileKind> kinds;
    for (const auto& [name, status] : entries) kinds[name] = status.kind;
    EXPECT_EQ(kinds, expected);
  }
  EXPECT_FALSE(folder.open_folder("to-folder"));
  EXPECT_EQ(folder.open_file("to-file", Access::read).error(), EACCES);
  EXPECT_EQ(folder.open_file("inner", Access::read).error(), EISDIR);
  EXPECT_EQ(folder.open_folder("inner")->open_file("file", Access::read)->status()->size, 5U);
}

TEST(OpenFile, AReadIsShortOnlyAtTheEnd) {
  const test::TempFolder temp;
  const OpenFile file = OpenFile::open_to_read(temp.write("file", "12345")).value();
  std::array<std::uint8_t, 3> bytes{};
  EXPECT_EQ(file.read_at(1, bytes).value(), 3U);
  EXPECT_EQ(bytes, (std::array<std::uint8_t, 3>{'2', '3', '4'}));
  EXPECT_EQ(file.read_at(4, bytes).value(), 1U);
}

TEST(OpenFile, KnowsOfAnotherHolderAndOfItsOwnDeletion) {
  const test::TempFolder temp;
  ASSERT_TRUE(make_folders(temp.path("a/b")));
  const std::string path = temp.path("a/b/file");
  OpenFile writer = OpenFile::create_to_append(path).value();
  EXPECT_EQ(OpenFile::create_to_append(path).error(), EEXIST);
  EXPECT_TRUE(writer.try_lock(OpenFile::Lock::exclusive));
  EXPECT_FALSE(OpenFile::open_if_regular(path)->try_lock(OpenFile::Lock::shared));
  EXPECT_FALSE(writer.status()->is_deleted);
  ASSERT_TRUE(remove_file(path));
  EXPECT_TRUE(writer.status()->is_deleted);
}

}  // namespace
}  // namespace mavloom::os
