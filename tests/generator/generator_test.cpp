#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "dialect/dialect_xml.hpp"
#include "support/files.hpp"

namespace mavloom::generator {
namespace {

class Generator : public testing::Test {
 protected:
  /// Returns the exit status.
  int generate(const std::string& body, std::string_view name_space = "acme") {
    const std::string command =
        fmt::format("'{}' messages '{}' '{}' '{}' 2>'{}'", MAVLOOM_GENERATOR,
                    folder.write("my dialect.xml", test::dialect_xml(body)), name_space,
                    folder.path("out"), folder.path("errors"));
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
  std::string header(const std::string& name) { return folder.path("out/acme/messages/" + name); }

  test::TempFolder folder;
};

TEST_F(Generator, RewritesOnlyWhatChangedAndRemovesOnlyItsOwnFiles) {
  ASSERT_EQ(generate(test::message_xml(1, "KEPT") + test::message_xml(2, "GONE")), 0);
  const auto long_ago =
      std::filesystem::last_write_time(header("kept.hpp")) - std::chrono::hours(9);
  std::filesystem::last_write_time(header("kept.hpp"), long_ago);
  const std::string prelude = test::read_text(header("detail/prelude.hpp"));
  folder.write("out/acme/messages/mine.hpp", "// By hand.");

  ASSERT_EQ(generate(test::message_xml(1, "KEPT")), 0);
  EXPECT_TRUE(std::filesystem::last_write_time(header("kept.hpp")) == long_ago);
  EXPECT_NE(test::read_text(header("detail/prelude.hpp")), prelude);
  EXPECT_FALSE(std::filesystem::exists(header("gone.hpp")));
  EXPECT_TRUE(std::filesystem::exists(header("mine.hpp")));
}

TEST_F(Generator, TellsTheBuildOfEveryFileItRead) {
  folder.write("part.xml", test::dialect_xml(""));
  ASSERT_EQ(generate(test::include_xml("part.xml")), 0);
  EXPECT_THAT(
      test::read_text(folder.path("out/messages.d")),
      testing::AllOf(testing::HasSubstr("/my\\ dialect.xml"), testing::HasSubstr("/part.xml")));
}

TEST_F(Generator, BadInputFailsAndWritesNothing) {
  EXPECT_EQ(generate(test::message_xml(1, "../A")), 1);
  EXPECT_THAT(test::read_text(folder.path("errors")), testing::HasSubstr("my dialect.xml:2: "));
  for (const char* name_space : {"../up", "class", "a::", "9a", "a b", ""}) {
    EXPECT_EQ(generate("", name_space), 1) << name_space;
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("out")));
}

}  // namespace
}  // namespace mavloom::generator
