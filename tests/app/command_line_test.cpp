#include <gmock/gmock.h>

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

}  // namespace
}  // namespace mavloom::test
