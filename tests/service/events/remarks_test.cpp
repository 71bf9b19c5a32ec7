#include "mavloom/service/text/remarks.hpp"

#include <gmock/gmock.h>

#include <map>
#include <optional>

#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/metadata/cache.hpp"
#include "service/events/event_vehicle.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavSeverity;
using test::EventVehicle;
using testing::ElementsAre;
using testing::HasSubstr;

msg::Heartbeat px4_in_mode(std::uint32_t custom_mode) {
  return {.autopilot = msg::MavAutopilot::px4, .custom_mode = custom_mode};
}

struct RemarkScene {
  explicit RemarkScene(const test::Conditions& conditions = {}) : link(conditions) {
    vehicle.failures = {{"sticks", MavSeverity::warning, {}, false},
                        {"plan", MavSeverity::error, {EventVehicle::mission}, true, true},
                        {"cell", MavSeverity::critical}};
  }

  Remarks explain() {
    return link.await<Remarks>([&](const auto& then) { collector.explain(then); }).value;
  }

  Remarks explain_arming(const msg::Heartbeat& heartbeat = px4_in_mode(EventVehicle::hold)) {
    return link.await<Remarks>([&](const auto& then) { collector.explain_arming(heartbeat, then); })
        .value;
  }

  test::VirtualLink link;
  EventVehicle vehicle{link.vehicle()};
  RemarkCollector collector{link.ground(), test::VirtualLink::to_vehicle};
};

class VehicleRemarks : public testing::Test, protected RemarkScene {};

TEST_F(VehicleRemarks, ARefusedArmNamesTheChecksOfThePresentMode) {
  vehicle.say("denied");
  EXPECT_THAT(explain_arming(), ElementsAre("Will not arm", "Weak cell", "No sticks"));
  link.vehicle().send(Channel::any, px4_in_mode(EventVehicle::mission));
  EXPECT_THAT(explain_arming(), ElementsAre("Will not arm", "Weak cell", "No plan", "No sticks"));
}

TEST_F(VehicleRemarks, ChecksThatOnlyWarnAreNotBlamed) {
  vehicle.failures.pop_back();
  vehicle.say("denied");
  EXPECT_THAT(explain_arming(), ElementsAre("Will not arm"));
}

TEST_F(VehicleRemarks, ACheckThatFailsOnlyAtTheAttemptIsNamed) {
  vehicle.report();
  vehicle.failures.clear();
  EXPECT_THAT(explain_arming(), ElementsAre("Weak cell", "No sticks"));
}

TEST_F(VehicleRemarks, ARefusedModeIsExplainedThoughNothingWasSaid) {
  vehicle.failures.pop_back();
  const auto said = link.await<Remarks>([&](const auto& then) {
    collector.explain_mode(px4_in_mode(EventVehicle::hold), EventVehicle::mission, then);
  });
  EXPECT_THAT(said.value, ElementsAre("No plan", "No sticks"));
}

TEST_F(VehicleRemarks, NothingIsSaidTwiceWhenTextsComeToo) {
  vehicle.texts.send(MavSeverity::critical, "Arming is denied\t");
  vehicle.say("denied");
  vehicle.texts.send(MavSeverity::critical, "Preflight Fail: battery");
  vehicle.texts.send(MavSeverity::error, "Only a text");
  EXPECT_THAT(explain_arming(),
              ElementsAre("Will not arm", "Only a text", "Weak cell", "No sticks"));
}

TEST_F(VehicleRemarks, WithoutMetadataAnEventIsGivenByNumberOrByItsTwin) {
  vehicle.commands.provide(msg::ComponentMetadata::message_spec.id, {});
  vehicle.events.publish({.id = 77, .log_levels = 3, .arguments = {0xAB}});
  vehicle.say("denied");
  vehicle.texts.send(MavSeverity::critical, "Arming is denied\t");
  EXPECT_THAT(explain(),
              ElementsAre("event 77, arguments ab (not in words: 1/1 serves no metadata)",
                          "Arming is denied"));
}

TEST_F(VehicleRemarks, NothingIsAskedOfAVehicleThatWarnsInTexts) {
  vehicle.report();
  vehicle.say("landed", MavSeverity::info);
  link.run_for(1s);
  EXPECT_TRUE(collector.is_empty());
  const std::string long_text = "PreArm: " + std::string(60, 'x');
  vehicle.texts.send(MavSeverity::critical, long_text);
  EXPECT_THAT(explain_arming({.autopilot = msg::MavAutopilot::ardupilotmega}),
              ElementsAre(long_text));
  EXPECT_FALSE(collector.is_empty());
  EXPECT_EQ(link.count<msg::CommandLong>(), 0U);
}

TEST_F(VehicleRemarks, Px4sFirstTextIsJoinedThoughItsIdIsZero) {
  const std::string full(50, 'x');
  link.vehicle().send(Channel::any,
                      msg::Statustext{MavSeverity::critical, std::string_view(full), 0, 0});
  link.vehicle().send(Channel::any, msg::Statustext{MavSeverity::critical, "t", 0, 1});
  link.vehicle().send(Channel::any,
                      msg::Statustext{MavSeverity::critical, std::string_view(full), 0, 0});
  EXPECT_THAT(explain(), ElementsAre(full + 't', full));
}

TEST_F(VehicleRemarks, WordsFromMetadataStayText) {
  vehicle.say("odd");
  EXPECT_THAT(explain(), ElementsAre(testing::MatchesRegex(R"(Red .x1[bB].31m)")));
}

TEST_F(VehicleRemarks, AVehicleThatFallsSilentEndsItSoon) {
  vehicle.say("denied");
  link.run_for(100ms);
  link.conditions.loss = 1;
  EXPECT_THAT(explain_arming(), ElementsAre(HasSubstr("did not say where its metadata is")));
  EXPECT_LT(link.elapsed(), 15s);
}

TEST(RemarksOnALossyLink, NameEveryCheckOrNone) {
  int explained = 0;
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    RemarkScene scene(test::quarter_lost(seed));
    std::optional<Remarks> said;
    scene.collector.explain_arming(px4_in_mode(EventVehicle::hold),
                                   {[&](const Outcome<Remarks>& done) { said = done.value; }});
    while (!said && scene.link.elapsed() <= RemarkCollector::longest_explanation) {
      scene.link.vehicle().send(Channel::any, px4_in_mode(EventVehicle::hold));
      scene.link.run_for(1s);
    }
    const Remarks remarks = said.value();
    if (remarks.empty() || remarks.front().starts_with("event ")) continue;
    EXPECT_THAT(remarks, ElementsAre("Weak cell", "No sticks")) << "seed " << seed;
    ++explained;
  }
  EXPECT_GE(explained, 45);
}

// In the recording, PX4 is in position mode with no sticks. Its report also names the missing
// offboard signal and mission, which concern other modes.
TEST(RemarksOfRecordedPx4, NameOnlyTheMissingSticks) {
  SKIP_WITHOUT_SHARED();
  test::VirtualLink link;
  for (const auto& [name, crc] :
       {std::pair("component_general", 943624549U), std::pair("all_events", 1185899877U)}) {
    link.ground().metadata_cache().keep(
        crc, test::read_text(
                 test::shared_path(std::string("px4/protocol/metadata/") + name + ".json.xz")));
  }
  std::map<std::uint16_t, msg::Event> recorded;
  for (const auto& frame : test::recorded_px4_frames("events.tlog")) {
    if (const auto event = frame.frame().as<msg::Event>()) recorded[event->sequence] = *event;
  }
  CommandServer commands(link.vehicle());
  EventServer events(link.vehicle(), link.now());
  commands.provide(msg::ComponentMetadata::message_spec.id,
                   [] { return msg::ComponentMetadata{0, 943624549, "mftp://unused"}; });
  commands.handle(msg::MavCmd::run_prearm_checks, [&](const CommandRequest& request) {
    for (std::uint16_t sequence = 23; sequence <= 27; ++sequence)
      events.publish(recorded.at(sequence));
    request.accept();
  });

  const RemarkCollector collector(link.ground(), test::VirtualLink::to_vehicle);
  events.publish(recorded.at(28));
  constexpr std::uint32_t position_mode = 196608;
  const auto said = link.await<Remarks>(
      [&](const auto& then) { collector.explain_arming(px4_in_mode(position_mode), then); });
  EXPECT_THAT(said.value, ElementsAre("Arming denied: Resolve system health failures first",
                                      "No manual control input"));
}

}  // namespace
}  // namespace mavloom::service
