#include <gmock/gmock.h>

#include <filesystem>

#include "mavloom/node/files.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using testing::HasSubstr;

struct ParameterIncludes : testing::Test {
  std::string read(std::string_view text) const {
    const auto file = node::read_parameter_file(folder.write("board/defaults.parm", text));
    return file ? to_mission_planner_text(file->parameters) : file.error().message;
  }

  test::TempFolder folder;
};

TEST_F(ParameterIncludes, EachPathStartsAtItsOwnFileAndTheLaterValueWins) {
  folder.write("base/defaults.parm", "A_A 1\nB_B 1\n@include more/extra.parm # why\n");
  folder.write("base/more/extra.parm", "C_C 3\n@include empty.param\n");
  folder.write("base/more/empty.param", "# Nothing yet.\n");
  EXPECT_EQ(read("A_A 0\n@include ../base/defaults.parm\r\nB_B 2\n"), "A_A,1\nB_B,2\nC_C,3\n");
  EXPECT_EQ(read("@include../base/more/extra.parm\n@include ../base/more/extra.parm"), "C_C,3\n");
}

TEST_F(ParameterIncludes, AMessageNamesTheFileThatItIsAbout) {
  folder.write("board/bad.parm", "A_A 1\nB_B x\n");
  folder.write("board/long.parm", "A_A 1\nA_NAME_OF_17_LONG 1\n");
  EXPECT_THAT(read("@include bad.parm"), HasSubstr("bad.parm: line 2: B_B: 'x' is not a number"));
  EXPECT_THAT(read("A_A 1\n@include absent.parm"),
              HasSubstr("defaults.parm: line 2: @include 'absent.parm': No such file"));
  const auto file = node::read_parameter_file(folder.write("board/a.parm", "@include long.parm"));
  EXPECT_THAT(file->notes.at(0), HasSubstr("a.parm: line 1 includes "));
  EXPECT_THAT(file->skipped.at(0).message, HasSubstr("long.parm: line 2 is skipped"));
}

TEST_F(ParameterIncludes, OnlyParameterFilesAreReached) {
  const std::string secret = folder.write("secret.key", "hunter 2\n");
  std::filesystem::create_directories(folder.path("board/folder.parm"));
  std::filesystem::create_symlink(secret, folder.path("board/link.parm"));
  for (const char* text : {"@include ../secret.key", "@include link.parm", "@include folder.parm"})
    EXPECT_THAT(read(text), HasSubstr("only a .parm, .param or .params file is included")) << text;
  EXPECT_THAT(read("@include " + folder.write("a.parm", "A_A 1\n")),
              HasSubstr("give the path from the including file's folder"));
}

TEST_F(ParameterIncludes, CirclesAndExcessAreRefused) {
  folder.write("board/other.parm", "@include ../board/defaults.parm\n");
  EXPECT_THAT(read("@include other.parm"), HasSubstr("in a circle"));

  const auto fault = [](const std::string& each, int levels) {
    const auto include = [&](std::string_view including, std::string_view /*path*/) {
      return IncludedFile{std::string(including) + '+',
                          std::ssize(including) < levels ? each : "A_A 1"};
    };
    const auto file = parse_parameters(each, "f", 1, include);
    return file ? "" : file.error().message;
  };
  EXPECT_EQ(fault("@include a", 16), "");
  EXPECT_THAT(fault("@include a", 17), HasSubstr("more than 16 deep"));
  EXPECT_THAT(fault("@include a\n@include a", 10), HasSubstr("more than 256 files"));
  EXPECT_THAT(fault("@include a\n#" + std::string(std::size_t{17} << 20U, '.'), 2),
              HasSubstr("over 32 MiB"));
}

}  // namespace
}  // namespace mavloom::service
