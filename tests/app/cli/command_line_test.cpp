#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;

TEST(CommandLine, HelpAndVersionAreResults) {
  const Finished help = run_mavloom({"--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("Read a flight log"));
  EXPECT_THAT(run_mavloom({"--version"}).out, testing::StartsWith("mavloom "));
}

TEST(CommandLine, WrongUsageExitsWithTwo) {
  for (const std::vector<std::string>& arguments :
       {std::vector<std::string>{}, {"fly"}, {"log"}, {"log", "--nonsense"}}) {
    const Finished run = run_mavloom(arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, HasSubstr("mavloom: "));
  }
}

TEST(CommandLine, AMistakeIsNamed) {
  const TempFolder folder;
  const auto error_of = [](const std::vector<std::string>& arguments) {
    return run_mavloom(arguments).err;
  };
  EXPECT_THAT(error_of({"analyse", "x"}), HasSubstr("no command is called 'analyse'"));
  EXPECT_THAT(error_of({"param", "gett", "A"}), HasSubstr("no command is called 'param gett'"));
  EXPECT_THAT(error_of({"route", "udpin:127.0.0.1:0", "--check", "--web-token", "f"}),
              HasSubstr("need --web"));
  EXPECT_THAT(error_of({"inspect", "--web-name", "drone"}), HasSubstr("need --web"));
  EXPECT_THAT(error_of({"log", "export", "a.bin", "a.csv"}), HasSubstr("OUT is a folder"));
  EXPECT_THAT(error_of({"route", "--config", folder.write("a.conf", "[UdpEndpont a]\n")}),
              HasSubstr("unknown section [UdpEndpont a]"));
}

TEST(CommandLine, NoOtherKindOfFileTakesALogsPlace) {
  const TempFolder folder;
  const std::string log = folder.path("a.bin");
  ASSERT_EQ(run_mavloom({"sim", "--write", log}).status, 0);
  const std::string content = read_text(log);
  const std::string other = folder.write("b.txt", content);
  for (const std::vector<std::string>& arguments :
       {std::vector<std::string>{"analyze", "--html", other, log},
        {"log", "export", "--format", "gpx", log, other},
        {"mission", "convert", folder.write("m.txt", "QGC WPL 110\n"), other}}) {
    const Finished run = run_mavloom(arguments);
    EXPECT_NE(run.status, 0);
    EXPECT_THAT(run.err, HasSubstr("name another file"));
    EXPECT_TRUE(read_text(other) == content);
  }
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(run_mavloom({"log", "export", log, folder.path("a.gpx")}).status, 0);
  }
}

TEST(CommandLine, TheManualPageShowsWhatIsOptional) {
  EXPECT_THAT(run_mavloom({"reference", "man"}).out,
              HasSubstr(R"(mavloom param dump [OPTIONS] [FILE])"));
}

}  // namespace
}  // namespace mavloom::test
