#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/setup_signing.hpp"
#include "node/bench.hpp"

namespace mavloom::test {
namespace {

using LostWrites = HubBench;

TEST_F(LostWrites, SetupSigningIsDroppedWithAWarningThatSaysWhatToDo) {
  connect("vehicle").say(vehicle_beat, autopilot);
  FarEnd& ground = connect("ground");
  repeat(3, 1s, [&](int) {
    ground.say(msg::SetupSigning{.target_system = 1, .target_component = 1}, station);
  });
  EXPECT_EQ(notices_with("dropped SETUP_SIGNING from 255/190 for 1/1"), 1U);
  EXPECT_EQ(notices_with("connect the station straight to the autopilot"), 1U);
}

TEST_F(LostWrites, EachReasonForACommandThatReachesNobodyIsNamedOnceAMinute) {
  connect("vehicle").say(vehicle_beat, autopilot);
  settle();
  for (const auto& [option, advice] :
       {std::pair("readonly", "only watches"), std::pair("forward=off", "forwarding is off"),
        std::pair("block-msg-id-in=COMMAND_LONG", "a filter")}) {
    FarEnd& ground = connect(std::to_string(ports.size()), option);
    repeat(7, 10s, [&](int) { ground.say(command_to(autopilot), station); });
    net.run_for(10s);
    ground.say(command_to(autopilot), station);
    settle();
    EXPECT_EQ(notices_with(advice), 2U) << option;
  }
  connect("ground").say(command_to({9, 1}), station);
  settle();
  EXPECT_EQ(
      notices_with("dropped COMMAND_LONG from 255/190 for 9/1: its target has not been heard"), 1U);
}

TEST_F(LostWrites, WhatChangesNothingIsDroppedWithoutAWarning) {
  FarEnd& watcher = connect("watcher", "readonly");
  watcher.say(station_beat, station);
  watcher.say(msg::ParamRequestList{.target_system = 1}, station);
  watcher.say(msg::Attitude{}, autopilot);
  settle();
  EXPECT_EQ(statistics("watcher").in.dropped(DropReason::readonly), 3U);
  EXPECT_EQ(notices_with("dropped"), 0U);
}

}  // namespace
}  // namespace mavloom::test
