#include "mavloom/os/output_file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "mavloom/os/file.hpp"
#include "support/files.hpp"

namespace mavloom::os {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr WriteOptions replacing{.if_exists = IfExists::replace};

TEST(OutputFile, TheOldContentStaysUntilTheCommit) {
  const test::TempFolder folder;
  const std::string path = folder.write("plan", "old");
  {
    OutputFile abandoned = OutputFile::create(path, replacing).value();
    ASSERT_TRUE(abandoned.write("half"));
    ASSERT_TRUE(abandoned.close());
  }
  EXPECT_THAT(test::list_folder(folder.path()), ElementsAre(path));

  OutputFile file = OutputFile::create(path, replacing).value();
  ASSERT_TRUE(file.write("ne") && file.write("w"));
  EXPECT_EQ(test::read_text(path), "old");
  ASSERT_TRUE(file.commit());
  EXPECT_EQ(test::read_text(path), "new");
  EXPECT_THAT(test::list_folder(folder.path()), ElementsAre(path));
}

TEST(OutputFile, ContentIsKeptByDefaultButAnEmptyFileIsFilled) {
  const test::TempFolder folder;
  const std::string path = folder.write("plan", "");
  ASSERT_TRUE(write_file(path, "first"));
  EXPECT_THAT(write_file(path, "second").error().message, HasSubstr("plan exists"));
  EXPECT_FALSE(check_can_write(path, IfExists::refuse));
  EXPECT_EQ(test::read_text(path), "first");
}

TEST(OutputFile, AFileThatAppearsMeanwhileIsKept) {
  for (const bool is_closed_first : {false, true}) {
    const test::TempFolder folder;
    {
      OutputFile file = OutputFile::create(folder.path("plan")).value();
      ASSERT_TRUE(file.write("ours"));
      ASSERT_TRUE(!is_closed_first || file.close());
      folder.write("plan", "theirs");
      EXPECT_FALSE(file.commit());
    }
    EXPECT_EQ(test::read_text(folder.path("plan")), "theirs");
    EXPECT_EQ(test::list_folder(folder.path()).size(), 1U);
  }
}

TEST(OutputFile, ErrorsNameTheFileAndTheCause) {
  const test::TempFolder folder;
  EXPECT_THAT(write_file(folder.path("no/plan"), "x").error().message,
              HasSubstr("no/plan: No such file"));
  EXPECT_THAT(write_file(folder.path(), "x", replacing).error().message,
              HasSubstr("Is a directory"));
  std::filesystem::create_symlink("loop", folder.path("loop"));
  EXPECT_THAT(write_file(folder.path("loop"), "x", replacing).error().message,
              HasSubstr("symbolic links"));
}

TEST(OutputFile, AReplacedFileKeepsItsPermissionsAndItsLinks) {
  const test::TempFolder folder;
  const std::string path = folder.write("deep/" + std::string(255, 'n'), "old");
  ASSERT_EQ(::chmod(path.c_str(), 0640), 0);
  std::filesystem::create_symlink("deep/" + std::string(255, 'n'), folder.path("link"));
  EXPECT_FALSE(write_file(folder.path("link"), "new"));
  ASSERT_TRUE(write_file(folder.path("link"), "new", replacing));
  EXPECT_TRUE(std::filesystem::is_symlink(folder.path("link")));
  EXPECT_EQ(test::read_text(path), "new");
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms{0640});
}

TEST(OutputFile, APipeAndAnOpenDescriptorAreWrittenDirectly) {
  const test::TempFolder folder;
  ASSERT_EQ(::mkfifo(folder.path("pipe").c_str(), 0600), 0);
  const Descriptor reader(::open(folder.path("pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  ASSERT_TRUE(write_file(folder.path("pipe"), "abc"));
  std::array<char, 8> heard{};
  EXPECT_EQ(::read(reader.get(), heard.data(), heard.size()), 3);

  // As after `>> journal` in a shell.
  const std::string path = folder.write("journal", "one ");
  const Descriptor appending(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  ASSERT_TRUE(write_file("/dev/fd/" + std::to_string(appending.get()), "two"));
  EXPECT_EQ(test::read_text(path), "one two");
}

TEST(OutputFileDeathTest, AKilledWriterLeavesTheOldFileAndTheNextOneNoDraft) {
  const test::TempFolder folder;
  const std::string path = folder.write("plan", "old");
  const auto die_while_writing = [&](bool is_closed_first) {
    OutputFile file = OutputFile::create(path, replacing).value();
    if (file.write("half") && (!is_closed_first || file.close())) (void)std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(false), testing::KilledBySignal(SIGKILL), "");
  if (Descriptor(::open(folder.path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600))) {
    EXPECT_THAT(test::list_folder(folder.path()), ElementsAre(path));
  }
  EXPECT_EXIT(die_while_writing(true), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(test::read_text(path), "old");
  ASSERT_TRUE(write_file(path, "new", replacing));
  EXPECT_THAT(test::list_folder(folder.path()), ElementsAre(path));
}

TEST(OutputFileDeathTest, AFailedWriteCannotBeCommitted) {
  const test::TempFolder folder;
  const std::string path = folder.write("plan", "old");
  const auto write_past_the_limit = [&] {
    (void)std::signal(SIGXFSZ, SIG_IGN);
    const rlimit two_bytes{2, 2};
    ::setrlimit(RLIMIT_FSIZE, &two_bytes);
    OutputFile file = OutputFile::create(path, replacing).value();
    std::_Exit(file.write("too long") || file.commit() ? 1 : 0);
  };
  EXPECT_EXIT(write_past_the_limit(), testing::ExitedWithCode(0), "");
  EXPECT_EQ(test::read_text(path), "old");
}

}  // namespace
}  // namespace mavloom::os
