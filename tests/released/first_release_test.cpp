// What users stored with the release eee533a opens whole: each of its formats, at version 1.
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/raw_imu.hpp"
#include "mavloom/messages/scaled_imu2.hpp"
#include "mavloom/node/router_config.hpp"
#include "mavloom/signing/key.hpp"
#include "mavloom/signing/key_file.hpp"
#include "mavloom/wire/pack.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class FirstRelease : public testing::Test {
 protected:
  // The tests work on a copy, since opening some of these files also writes them.
  void SetUp() override {
    SKIP_WITHOUT_SHARED();
    const std::filesystem::path stored = shared_path("released/eee533a");
    for (const auto& entry : std::filesystem::recursive_directory_iterator(stored)) {
      if (!entry.is_regular_file()) continue;
      copy.write(entry.path().lexically_relative(stored).string(), read_text(entry.path()));
    }
  }

  static std::string output_of(const Words& words) {
    const Finished finished = run_mavloom(words);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out;
  }

  TempFolder copy;
  std::string analysed_log = shared_path("ardupilot/flights/motor_failure.bin");
};

TEST_F(FirstRelease, ItsConfigurationKeepsEveryKey) {
  base::IniDocument document;
  node::RouterConfig config(node::Defaults::mavloom);
  ASSERT_TRUE(document.add(read_text(copy.path("main.conf")), "main.conf"));
  ASSERT_TRUE(node::apply(config, document));
  EXPECT_THAT(config.warnings, testing::IsEmpty());

  const node::HubConfig hub = config.to_hub_config().value();
  EXPECT_EQ(hub.recording.value().folder, "recordings");
  EXPECT_FALSE(hub.recording->while_armed);
  ASSERT_EQ(hub.links.size(), 2);
  const node::LinkConfig& vehicle = hub.links[0];
  EXPECT_EQ(vehicle.name, "vehicle");
  EXPECT_EQ(link::to_string(vehicle.transport), "udpin:127.0.0.1:0");
  EXPECT_EQ(vehicle.signing.key_file, "test.key");
  const node::LinkConfig& station = hub.links[1];
  EXPECT_EQ(station.name, "station");
  EXPECT_EQ(link::to_string(station.transport), "udpout:127.0.0.1:14550");
  EXPECT_EQ(station.shaping.budget, 5760);
  EXPECT_THAT(station.policy.out.messages.block,
              testing::UnorderedElementsAre(msg::RawImu::message_spec.id,
                                            msg::ScaledImu2::message_spec.id));
}

TEST_F(FirstRelease, ItsRecordingHasEveryRecord) {
  const std::string recording = list_folder(copy.path("recordings")).at(0);
  const auto summary = nlohmann::json::parse(output_of({"log", "summary", recording, "--json"}));
  EXPECT_EQ(summary["records"], 153);
  EXPECT_EQ(summary["bytes"]["records"], read_text(recording).size());
  EXPECT_EQ(summary["first_time_us"], 1798699310831272);
}

TEST_F(FirstRelease, ItsVehicleServesTheStoredParametersAndMission) {
  Program vehicle({"vehicle", "udpin:127.0.0.1:0?name=air", "--folder", copy.path("vehicle")});
  const std::string link = "udpout:127.0.0.1:" + std::to_string(vehicle.await_port("air"));
  EXPECT_THAT(output_of({"param", "dump", "--link", link}),
              AllOf(HasSubstr("\nRTL_ALT,2750\n"), HasSubstr("\nSERIAL_NO,16777219\n"),
                    HasSubstr("\nWPNAV_SPEED,500\n")));
  output_of({"mission", "download", copy.path("stored.waypoints"), "--link", link});
  EXPECT_THAT(read_text(copy.path("stored.waypoints")),
              testing::EndsWith("\n1\t0\t3\t22\t0\t0\t0\t0\t47.397742\t8.545594\t15\t1\n"
                                "2\t0\t3\t16\t0\t0\t0\t0\t47.398742\t8.545594\t25\t1\n"
                                "3\t0\t3\t21\t0\t0\t0\t0\t47.397742\t8.546594\t0\t1\n"));
}

TEST_F(FirstRelease, SigningGoesOnFromItsTimestamp) {
  constexpr WallTime unset_clock{};
  signing::KeyFile key =
      signing::KeyFile::open(copy.path("test.key"), {.clock = [] { return WallTime{}; }}).value();
  EXPECT_TRUE(key.holds(signing::key_from_passphrase("mavloom")));
  const wire::FrameBuffer heartbeat = wire::pack({}, msg::Heartbeat{});
  EXPECT_EQ(wire::signature_timestamp(key.sign(heartbeat.frame(), 0, unset_clock).frame()),
            37862892130703 + 1);
}

TEST_F(FirstRelease, ItsModeFileGivesTheSameRates) {
  node::StreamMode expected = node::find_mode("minimal").value();
  expected.streams[msg::Attitude::message_spec.id] = {.hz = 25, .priority = 2, .min_hz = 5};
  expected.streams[msg::GpsRawInt::message_spec.id] = {.hz = 5, .constant = true};
  EXPECT_EQ(node::find_mode(copy.path("slow.mode")).value().streams, expected.streams);
}

TEST_F(FirstRelease, ItsThresholdsReachTheirRules) {
  const auto report = nlohmann::json::parse(
      output_of({"analyze", analysed_log, "--json", "--thresholds", copy.path("thresholds.ini")}));
  std::map<std::string, nlohmann::json> rules;
  for (const auto& rule : report["rules"]) rules[rule["id"]] = rule;
  EXPECT_EQ(rules["vibration.high"]["threshold"], 40);
  EXPECT_EQ(rules["vibration.high"]["hold_s"], 3);
  EXPECT_EQ(rules["battery.low"]["threshold"], 14.2);
}

TEST_F(FirstRelease, ItsReportVerifiesAgainstItsLog) {
  EXPECT_THAT(
      output_of({"analyze", "--verify", copy.path("motor_failure.report.json"), analysed_log}),
      HasSubstr("SHA-256 matches; 317 of 317 quoted values confirmed"));
}

}  // namespace
}  // namespace mavloom::test
