#include <gmock/gmock.h>

#include <future>
#include <nlohmann/json.hpp>
#include <thread>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::node {
namespace {

using service::CommandRequest;
using service::MissionType;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr msg::Heartbeat served_beat{msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega};

// A copter on a real port, run by a thread of its own.
struct ServiceCommands : testing::Test {
  ServiceCommands() {
    port = hub.statistics(hub.add_link("udpin:127.0.0.1:0").value())->local_port;
    for (const service::Parameter& parameter :
         {service::Parameter{"RTL_ALT", 1500}, {"GAIN", 0.1F}, {"FEATURE", std::int8_t{0}}}) {
      EXPECT_TRUE(parameters.declare(parameter));
    }
    EXPECT_TRUE(parameters.declare({"FIXED", 1}, {.read_only = true}));
    parameters.set_booted();
    vehicle.stream<msg::Attitude>(10).publish({});
    vehicle.commands().handle(msg::MavCmd::do_set_mode, [this](const CommandRequest& request) {
      beat.custom_mode = static_cast<std::uint32_t>(request.command().params[1]);
      request.accept();
      vehicle.publish(beat);
    });
    vehicle.commands().handle(
        msg::MavCmd::component_arm_disarm, [this](const CommandRequest& request) {
          if (request.command().params[1] == 0) {
            vehicle.send(msg::Statustext{msg::MavSeverity::critical, "PreArm: no GPS"});
            return request.answer(msg::MavResult::failed);
          }
          beat.base_mode = msg::MavModeFlag::safety_armed;
          request.accept();
          vehicle.publish(beat);
        });
    vehicle.commands().handle(msg::MavCmd::do_send_banner, [this](const CommandRequest& request) {
      request.accept();
      vehicle.send(msg::Statustext{msg::MavSeverity::info, "ArduCopter V4.5.7 (2a3dc4b7)"});
    });
    vehicle.publish(msg::HomePosition{-353632000, 1491652000, 584'000});
    vehicle.publish(msg::GlobalPositionInt{0, -353632000, 1491652000, 594'000, 10'000});
    vehicle.commands().handle_others([this](const CommandRequest& request) {
      last_command = request.command();
      if (last_command.id != msg::MavCmd::preflight_calibration) return request.accept();
      calibration = request;
      is_calibrating.set_value();
    });
    thread = std::thread([this] { loop.run(); });
  }

  ~ServiceCommands() override {
    loop.stop();
    thread.join();
  }

  template <class Work>
  auto on_vehicle(Work work) {
    std::packaged_task<decltype(work())()> task(work);
    loop.post([&] { task(); });
    return task.get_future().get();
  }

  Words linked(Words words) const {
    words.insert(words.end(), {"--link", "udpout:127.0.0.1:" + std::to_string(port)});
    return words;
  }
  test::Finished run(Words words) const {
    words.insert(words.end(), {"--target", "1"});
    return test::run_mavloom(linked(std::move(words)));
  }

  EventLoop loop;
  Hub hub{loop};
  msg::Heartbeat beat = served_beat;
  Vehicle vehicle{hub, {.heartbeat = beat}};
  // Heartbeats come quickly, so that no command waits long for one.
  Subscription hurry = loop.every(std::chrono::milliseconds(20), [this] { vehicle.send(beat); });
  service::ParameterServer parameters{vehicle.host(),
                                      {.encoding = service::ParameterEncoding::cast,
                                       .on_changed = [this](const service::Parameter& changed) {
                                         if (changed.name == "FEATURE") {
                                           EXPECT_TRUE(parameters.declare({"FEATURE_RATE", 1}));
                                         }
                                       }}};
  service::MissionServer missions{vehicle.host(), {.commands = &vehicle.commands()}};
  service::Command last_command;
  std::optional<CommandRequest> calibration;
  std::promise<void> is_calibrating;
  test::TempFolder folder;
  std::uint16_t port = 0;
  std::thread thread;
};

TEST_F(ServiceCommands, ParametersAreReadSetAndDumped) {
  EXPECT_EQ(run({"param", "get", "rtl_alt"}).out, "1500\n");
  EXPECT_EQ(run({"param", "set", "RTL_ALT", "-20"}).out, "RTL_ALT,-20\n");
  EXPECT_EQ(run({"param", "dump"}).out, "FEATURE,0\nFIXED,1\nGAIN,0.1\nRTL_ALT,-20\n");
  EXPECT_EQ(run({"param", "dump", folder.path("a.params")}).status, 0);
  EXPECT_THAT(test::read_text(folder.path("a.params")), HasSubstr("\n1\t1\tRTL_ALT\t-20\t6\n"));
  for (const Words& words :
       {Words{"param", "get", "NONE"}, {"param", "set", "RTL_ALT", "16777217"}}) {
    const auto refused = run(words);
    EXPECT_EQ(refused.status, 1);
    EXPECT_EQ(refused.out, "");
  }
}

TEST_F(ServiceCommands, LoadShowsItsChangesAndListsWhatDidNotTake) {
  const std::string file = folder.write(
      "a.param", "FEATURE_RATE,5\nFEATURE,1\nGAIN,0.1\nFIXED,2\nRTL_ALT,0.5\nNONE,1\n");
  EXPECT_THAT(run({"param", "load", file, "--dry-run"}).out, HasSubstr("FEATURE: 0 -> 1\n"));
  EXPECT_EQ(on_vehicle([&] { return parameters.get("FEATURE")->number(); }), 0);

  const auto loaded = run({"param", "load", file});
  EXPECT_EQ(loaded.status, 1);
  EXPECT_EQ(loaded.out, "FEATURE: 0 -> 1\nFIXED: 1 -> 2\nFEATURE_RATE: 1 -> 5\n");
  for (const char* line :
       {"refused FIXED: read only", "RTL_ALT: 0.5 does not fit", "NONE: the vehicle has no such",
        "2 changed, 1 already set, 3 did not take"}) {
    EXPECT_THAT(loaded.err, HasSubstr(line));
  }
  EXPECT_THAT(run({"param", "load", folder.write("b.param", "GAIN,2\nRTL_ALT,x\n")}).err,
              HasSubstr("line 2"));
  EXPECT_EQ(on_vehicle([&] { return parameters.get("GAIN"); }), 0.1F);
}

constexpr std::string_view small_plan =
    R"({"mission": {"plannedHomePosition": [47.5, 8.5, 400], "items": [
    {"command": 16, "frame": 3, "params": [0, 0, 0, null, 47.3977631, 8.5456008, 20.1]}]},
  "geoFence": {"circles": [{"inclusion": false, "circle": {"center": [47.4, 8.6], "radius": 30}}]},
  "rallyPoints": {"points": [[47.3, 8.4, 25]]}})";

TEST_F(ServiceCommands, APlanGoesUpAndComesBackTheSame) {
  const std::string plan = folder.write("in.plan", small_plan);
  EXPECT_EQ(
      run({"mission", "upload", plan}).out,
      "mission: 1 items and home uploaded\nfence: 1 items uploaded\nrally: 1 items uploaded\n");
  EXPECT_EQ(on_vehicle([&] { return missions.items(MissionType::mission).size(); }), 2);
  ASSERT_EQ(run({"mission", "download", folder.path("back.plan")}).status, 0);
  ASSERT_EQ(test::run_mavloom({"mission", "convert", plan, folder.path("same.plan")}).status, 0);
  auto expected = nlohmann::json::parse(test::read_text(folder.path("same.plan")));
  expected["mission"]["firmwareType"] = 3;
  EXPECT_EQ(nlohmann::json::parse(test::read_text(folder.path("back.plan"))), expected);

  EXPECT_EQ(run({"mission", "set-current", "1"}).status, 0);
  EXPECT_EQ(run({"mission", "set-current", "2"}).status, 1);
  test::Program watch(linked({"mission", "watch"}));
  watch.await_output_line("current 1");
  on_vehicle([&] { missions.report_reached(1); });
  watch.await_output_line("reached 1");
  EXPECT_EQ(watch.stop(SIGINT).status, 0);

  EXPECT_EQ(run({"mission", "clear", "--type", "all"}).status, 0);
  EXPECT_EQ(run({"mission", "download", "--type", "fence"}).out, "QGC WPL 110\n");
}

TEST_F(ServiceCommands, ArmingAndModesAreCheckedAndExplained) {
  const auto refused = run({"command", "arm"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("PreArm: no GPS"));
  EXPECT_EQ(run({"command", "arm", "--force"}).out, "armed\n");
  EXPECT_EQ(run({"command", "mode", "alt-hold"}).out, "ALT_HOLD\n");
  EXPECT_THAT(run({"command", "mode", "warp"}).err, HasSubstr("STABILIZE, ACRO"));
  EXPECT_THAT(
      run({"discover", "--duration", "0", "--ping"}).out,
      testing::AllOf(HasSubstr("1/1 QUADROTOR, autopilot ARDUPILOTMEGA, armed, mode ALT_HOLD"),
                     HasSubstr("MAVLINK2"), HasSubstr(" ms\n")));
}

TEST_F(ServiceCommands, ACommandKeepsItsPosition) {
  on_vehicle([&] {
    beat.base_mode = msg::MavModeFlag::safety_armed;
    vehicle.publish(beat);
  });
  EXPECT_EQ(run({"command", "reposition", "-1", "0", "0", "nan", "-35.3632621", "149.1652374", "20",
                 "--frame", "global_relative_alt"})
                .out,
            "DO_REPOSITION accepted\n");
  EXPECT_EQ(on_vehicle([&] { return last_command.params[4]; }), -35.3632621);
  EXPECT_EQ(run({"command", "fly-away"}).status, 2);
}

TEST_F(ServiceCommands, AFarTargetNeedsForceAndAMalformedOneIsWrongUsage) {
  Words far{"command", "set_roi_location", "0", "0", "0", "0", "35.3632", "149.1652", "20"};
  const auto refused = run(far);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("7864 km away"), HasSubstr("--force")));
  EXPECT_EQ(run({"command", "set_home"}).status, 2);
  EXPECT_EQ(run({"command", "reposition", "-35.3632", "149.1652", "20"}).status, 2);
  EXPECT_EQ(on_vehicle([&] { return last_command.id; }), msg::MavCmd{});

  far.emplace_back("--force");
  EXPECT_EQ(run(far).status, 0);
  EXPECT_EQ(on_vehicle([&] { return last_command.frame; }), msg::MavFrame::global_relative_alt);
  EXPECT_EQ(on_vehicle([&] { return last_command.params[1]; }), 0);
}

TEST_F(ServiceCommands, CtrlCCancelsAndIsNoSuccess) {
  test::Program program(linked({"command", "preflight_calibration", "--target", "1/1"}));
  ASSERT_EQ(is_calibrating.get_future().wait_for(std::chrono::minutes(1)),
            std::future_status::ready);
  on_vehicle([&] {
    calibration->on_cancel([](auto& request) { request.answer(msg::MavResult::cancelled); });
  });
  const auto stopped = program.stop(SIGINT);
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.err, HasSubstr("PREFLIGHT_CALIBRATION: cancelled"));
}

TEST_F(ServiceCommands, RatesAreSetAndReadBack) {
  EXPECT_EQ(run({"rate", "attitude", "25"}).out, "ATTITUDE 25 Hz\n");
  EXPECT_THAT(run({"rate", "--measure", "0.5"}).out, HasSubstr("ATTITUDE "));
  EXPECT_EQ(run({"rate", "30", "off"}).out, "ATTITUDE off\n");
  EXPECT_EQ(run({"rate", "attitude", "fast"}).status, 2);
}

TEST_F(ServiceCommands, AChangeNeedsATargetAmongSeveralVehicles) {
  std::optional<Component> second;
  Subscription beating;
  on_vehicle([&] {
    second = hub.attach({2, 1}, {});
    beating = loop.every(std::chrono::milliseconds(100), [&] { second->send(served_beat); });
  });
  const auto refused = test::run_mavloom(linked({"param", "set", "GAIN", "3"}));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("1/1, 2/1; choose one with --target"));
  on_vehicle([&] {
    EXPECT_EQ(parameters.get("GAIN"), 0.1F);
    beating = {};
    second.reset();
  });
}

TEST(ServedFolder, KeepsParametersAndMissionsThroughAKill) {
  const test::TempFolder folder;
  folder.write("defaults.param", "GAIN,1\nMASK,16777217\nSR0_EXTRA1,4\n");
  for (const bool is_first_run : {true, false}) {
    test::Program vehicle({"vehicle", "udpin:127.0.0.1:0?name=air", "--folder", folder.path()});
    const std::string link = "udpout:127.0.0.1:" + std::to_string(vehicle.await_port("air"));
    const auto run = [&](Words words) {
      words.insert(words.end(), {"--link", link, "--target", "1"});
      return test::run_mavloom(words);
    };
    if (is_first_run) {
      EXPECT_EQ(run({"param", "set", "GAIN", "1.5"}).status, 0);
      EXPECT_EQ(
          run({"mission", "upload", folder.write("in.plan", small_plan), "--home", "first"}).status,
          0);
    } else {
      EXPECT_EQ(run({"mission", "set-current", "1"}).status, 0);
      test::Program watch({"mission", "watch", "--link", link});
      EXPECT_THAT(watch.await_output_line("current"), HasSubstr("current 1"));
      EXPECT_THAT(run({"param", "dump"}).out, HasSubstr("GAIN,1.5\nMASK,16777217\n"));
      EXPECT_THAT(run({"mission", "download"}).out, HasSubstr("47.3977631\t8.5456008\t20.1"));
    }
    vehicle.stop(SIGKILL);
  }
}

TEST(FileCommands, DiffSucceedsWhetherOrNotTheyDiffer) {
  const test::TempFolder folder;
  const std::string a = folder.write("a", "A_A,1\nB_B,0.3\nC_C,2\n");
  const std::string b = folder.write("b", "A_A 2\nB_B 0.300000\n");
  const auto differing = test::run_mavloom({"param", "diff", a, b});
  EXPECT_EQ(differing.status, 0);
  EXPECT_EQ(differing.out, "A_A: 1 -> 2\nC_C: 2 -> absent\n");
  EXPECT_EQ(test::run_mavloom({"param", "diff", a, b, "--json"}).out,
            R"({"differences":[{"name":"A_A","a":1.0,"b":2.0},{"name":"C_C","a":2.0,"b":null}]})"
            "\n");
  EXPECT_EQ(test::run_mavloom({"param", "diff", a, folder.path("none")}).status, 1);
}

TEST(FileCommands, ConvertSaysWhatItLeavesOutAndKeepsTheOutputOnFailure) {
  const test::TempFolder folder;
  const std::string out = folder.path("out.waypoints");
  const auto converted =
      test::run_mavloom({"mission", "convert", folder.write("in", small_plan), out});
  EXPECT_THAT(converted.err, HasSubstr("--type rally writes them"));
  EXPECT_EQ(test::run_mavloom({"mission", "convert", folder.write("bad", "{"), out}).status, 1);
  EXPECT_EQ(test::read_text(out),
            "QGC WPL 110\n0\t1\t0\t16\t0\t0\t0\t0\t47.5\t8.5\t400\t1\n"
            "1\t0\t3\t16\t0\t0\t0\tNaN\t47.3977631\t8.5456008\t20.1\t1\n");
  EXPECT_EQ(test::run_mavloom({"mission", "convert", out, folder.path("out.kml")}).status, 2);
}

TEST(FileCommands, SilenceIsAFailureThatNamesTheWait) {
  const auto silent =
      test::run_mavloom({"param", "dump", "--link", "udpin:127.0.0.1:0", "--timeout", "0.2"});
  EXPECT_EQ(silent.status, 1);
  EXPECT_THAT(silent.err, HasSubstr("no heartbeat from a vehicle in 0.2 s"));
}

}  // namespace
}  // namespace mavloom::node
