#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/shell/shell.hpp"
#include "node/hub/service_host.hpp"
#include "service/events/event_vehicle.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

// A vehicle that will not arm, on a thread and a port of its own.
class TalkingVehicle {
 public:
  explicit TalkingVehicle(msg::MavAutopilot autopilot) : autopilot_(autopilot) {
    EXPECT_TRUE(hub_.add_link("udpin:127.0.0.1:0"));
    while (port_.empty()) loop_.run_for(1ms);
    vehicle_.failures = {{"plan", msg::MavSeverity::error, {EventVehicle::mission}}, {"cell"}};
    vehicle_.commands.handle(msg::MavCmd::component_arm_disarm, [this](const auto& request) {
      vehicle_.say("denied");
      request.answer(msg::MavResult::temporarily_rejected);
    });
    thread_ = std::thread([this] { loop_.run(); });
  }
  TalkingVehicle(const TalkingVehicle&) = delete;
  TalkingVehicle& operator=(const TalkingVehicle&) = delete;
  ~TalkingVehicle() {
    loop_.stop();
    thread_.join();
  }

  std::vector<std::string> linked(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--link", "udpout:127.0.0.1:" + port_, "--target", "1"});
    return arguments;
  }

 private:
  void learn_port(const std::string& notice) {
    if (notice.find("listening") != std::string::npos)
      port_ = std::to_string(std::stoi(notice.substr(notice.rfind(':') + 1)));
  }

  void beat() {
    services_.host().send(service::Channel::any, msg::Heartbeat{.type = msg::MavType::quadrotor,
                                                                .autopilot = autopilot_,
                                                                .custom_mode = EventVehicle::hold});
    vehicle_.say("landed", msg::MavSeverity::info);
    shell_.write("more\n");
  }

  msg::MavAutopilot autopilot_;
  std::string port_;
  node::EventLoop loop_;
  node::Hub hub_{loop_,
                 {.on_notice = [this](const node::Notice& notice) { learn_port(notice.text); }}};
  node::ServiceHost services_{hub_, {1, 1}};
  EventVehicle vehicle_{services_.host()};
  service::ShellServer shell_{services_.host(), {[](std::string_view /*input*/) {}}};
  node::Subscription beating_ = loop_.every(200ms, [this] { beat(); });
  std::thread thread_;
};

TEST(EventsCommand, ShowsWordsAndKeepsTheMetadataInTheUsersCache) {
  const TalkingVehicle vehicle(msg::MavAutopilot::px4);
  const TempFolder cache;
  Program text(vehicle.linked({"events"}), "mavloom", {"XDG_CACHE_HOME=" + cache.path()});
  EXPECT_THAT(text.await_output_line("1/1"), HasSubstr("info      Has landed (at "));
  EXPECT_EQ(text.stop().status, 0);
  EXPECT_EQ(list_folder(cache.path("mavloom/metadata")).size(), 2U);

  Program as_json(vehicle.linked({"events", "--json"}));
  const auto event = nlohmann::json::parse(as_json.await_output_line("event"));
  EXPECT_EQ(event["id"], autopilot::px4_event_id("landed"));
  EXPECT_EQ(event["text"], "Has landed");
  EXPECT_EQ(event["name"], "landed");
}

TEST(EventsCommand, ARefusedArmSaysWhyThoughNoTextComes) {
  const TalkingVehicle vehicle(msg::MavAutopilot::px4);
  const Finished refused = run_mavloom(vehicle.linked({"command", "arm"}));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr(R"(it said "Will not arm"; it said "Weak cell")"));
  EXPECT_THAT(refused.err, Not(HasSubstr("No plan")));
}

TEST(SmallCommands, ATuneThatArduPilotWouldCutOrIgnoreFails) {
  const TalkingVehicle vehicle(msg::MavAutopilot::ardupilotmega);
  EXPECT_EQ(run_mavloom(vehicle.linked({"tune", std::string(99, 'C')})).status, 0);
  EXPECT_EQ(run_mavloom(vehicle.linked({"tune", std::string(100, 'C')})).status, 1);
  EXPECT_EQ(run_mavloom(vehicle.linked({"tune", "C", "--message", "PLAY_TUNE_V2"})).status, 1);
}

TEST(SmallCommands, AShellLineThatIsCutShortFails) {
  const TalkingVehicle vehicle(msg::MavAutopilot::px4);
  Program shell(vehicle.linked({"shell", "top"}));
  shell.await_output_line("more");
  EXPECT_EQ(shell.stop(SIGINT).status, 1);
}

// A flight as it is recorded with no station, and a cache with the metadata that the log names.
class FlightWithoutTexts : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_SHARED();
    std::vector<std::uint8_t> bytes;
    const auto append = [&](const std::string& name, auto is_wanted) {
      const log::Reader reader = log::Reader::open(shared_path(name)).value();
      for (const log::Record& record : reader.records()) {
        if (is_wanted(record.type->name))
          bytes.insert(bytes.end(), record.bytes.begin(), record.bytes.end());
      }
    };
    append("px4/flights/quad_rc_loss.tlog", [](const auto& type) { return type != "STATUSTEXT"; });
    append("px4/protocol/component_metadata.tlog",
           [](const auto& type) { return type == "COMPONENT_METADATA"; });
    log_path = folder.write("flight.tlog", bytes);
    folder.write("full/mavloom/metadata/383e9165",
                 read_bytes(shared_path("px4/protocol/metadata/component_general.json.xz")));
    folder.write("full/mavloom/metadata/46af6565",
                 read_bytes(shared_path("px4/protocol/metadata/all_events.json.xz")));
  }

  Finished run_with(const std::string& cache, const std::vector<std::string>& arguments) const {
    return Program(arguments, "mavloom", {"XDG_CACHE_HOME=" + folder.path(cache)}).finish();
  }

  TempFolder folder;
  std::string log_path;
};

TEST_F(FlightWithoutTexts, ItsMessagesAreWordedFromTheCache) {
  EXPECT_THAT(run_with("full", {"log", "messages", log_path}).out,
              HasSubstr("info: Manual control lost\n"));
  EXPECT_THAT(run_with("empty", {"log", "messages", log_path}).out,
              HasSubstr("event " + std::to_string(autopilot::px4_event_id("commander_rc_lost"))));
}

TEST_F(FlightWithoutTexts, ItsVerdictDoesNotDependOnTheCache) {
  const std::string worded = run_with("full", {"analyze", log_path, "--json"}).out;
  const std::string numbered = run_with("empty", {"analyze", log_path, "--json"}).out;
  EXPECT_THAT(worded, HasSubstr("Manual control lost"));
  EXPECT_THAT(numbered, Not(HasSubstr("Manual control lost")));
  const auto first = nlohmann::json::parse(worded);
  const auto second = nlohmann::json::parse(numbered);
  EXPECT_EQ(first.at("causes").at(0).at("kind"), "rc");
  EXPECT_EQ(first.at("causes"), second.at("causes"));
  EXPECT_EQ(first.at("rules"), second.at("rules"));
  const std::string report = folder.write("report.json", worded);
  EXPECT_EQ(run_with("empty", {"analyze", log_path, "--verify", report}).status, 0);
}

}  // namespace
}  // namespace mavloom::test
