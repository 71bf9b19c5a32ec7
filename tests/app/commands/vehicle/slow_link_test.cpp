#include <gtest/gtest.h>

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "../../../../bench/pty_scenario.hpp"
#include "support/program.hpp"
#include "support/pty.hpp"

namespace mavloom::bench {
namespace {

TEST(SlowLink, CarriesWhatMattersWhenAskedForTwiceWhatFits) {
  EXPECT_TRUE(starve_link().meets_targets()) << "schedule_bench prints the figures";
}

TEST(SlowLink, TheRequestIsThatOfArduPilotsRecording) {
  SKIP_WITHOUT_SHARED();
  const auto recorded =
      nlohmann::json::parse(test::read_text(test::shared_path("ardupilot/starved/mix.json")));
  nlohmann::json request;
  for (const auto& [id, rate] : must(node::parse_rates(heavy_request))) {
    request[std::string(dialect::Dialect::builtin().message(id)->name)] = rate.hz;
  }
  EXPECT_EQ(request, recorded["requested_hz"]);
}

// The medians allow for a busy machine. Unshaped, the pty's buffer would make them a second or
// more.
TEST(SlowLink, T10RouteKeepsARealPtyPrompt) {
  const test::Pty line;
  ASSERT_EQ(fcntl(line.descriptor(), F_SETFL, O_NONBLOCK), 0);
  test::Program router({"route", "udpin:127.0.0.1:0?name=in",
                        "serial:" + line.path() + ":57600?name=line&budget=2000"});
  const std::uint16_t port = router.await_port("in");
  router.await_error_line("line: up");
  SlowReader reader(line.descriptor());
  flood_router(port, reader, 3);
  EXPECT_EQ(reader.seen.ack_delays.size(), 3);
  EXPECT_EQ(reader.seen.frames[0], 3);
  EXPECT_EQ(reader.parser.counters().skipped_bytes, 0);
  EXPECT_LE(percentile(reader.seen.ack_delays, 0.5), 150);
  EXPECT_LE(percentile(reader.seen.attitude_ages, 0.5), 250);
}

TEST(SlowLink, FindsWhatARadioCarriesAndFollowsItWhenThatHalves) {
  for (const Duration phase : {0ms, 310ms}) {
    for (const RadioSpell& spell : steer_by_radio(phase)) {
      EXPECT_TRUE(spell.meets_targets())
          << spell.use << " used, " << spell.overflowed << " overflow";
    }
  }
}

TEST(SlowLink, MeetsEveryRateWithRoomToSpare) { EXPECT_LE(worst_rate_error(), 0.01); }

}  // namespace
}  // namespace mavloom::bench
