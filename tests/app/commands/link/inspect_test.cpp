#include <gmock/gmock.h>
#include <termios.h>

#include <map>
#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/program.hpp"
#include "support/pty.hpp"
#include "support/sockets.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr std::size_t heartbeat_size = 21;

json printed_json(const std::vector<std::string>& arguments) {
  const Finished run = run_mavloom(arguments);
  EXPECT_EQ(run.status, 0) << run.err;
  return json::parse(run.out);
}

// Ten heartbeats a second.
TlogBuilder beating_log(int frames) {
  TlogBuilder log;
  for (int i = 0; i < frames; ++i) log.add({.sequence = static_cast<std::uint8_t>(i)});
  return log;
}

TEST(Inspect, ALogGivesOneSnapshotAtItsEnd) {
  const TempFolder folder;
  const std::string path = folder.write("no extension", beating_log(50).bytes);
  const json snapshot = printed_json({"inspect", path, "--json"});
  EXPECT_NEAR(snapshot["rx_bytes_per_s"].get<double>(), 210, 15);
  EXPECT_TRUE(snapshot.at("tx_bytes_per_s").is_null());
  EXPECT_EQ(snapshot["parse_errors_per_s"], 0);
  EXPECT_TRUE(snapshot.at("radio").is_null());
  const json& row = snapshot["messages"].at(0);
  EXPECT_EQ(row["source"], "1/1");
  EXPECT_EQ(row["name"], "HEARTBEAT");
  EXPECT_EQ(row["count"], 50);
  EXPECT_EQ(row["hz"], 10);
  EXPECT_EQ(row["fields"]["custom_mode"], 5);

  EXPECT_EQ(printed_json({"inspect", path, "--json", "--duration", "2"})["messages"][0]["count"],
            21);
  EXPECT_THAT(run_mavloom({"inspect", path}).out, testing::ContainsRegex("HEARTBEAT +50 +10.00"));
}

TEST(Inspect, AClockThatIsSetBackDoesNotSpoilRates) {
  TlogBuilder log = beating_log(30);
  log.time_us -= 3'600'000'000;
  for (int i = 0; i < 60; ++i) log.add();
  const TempFolder folder;
  const json snapshot = printed_json({"inspect", folder.write("a.tlog", log.bytes), "--json"});
  EXPECT_EQ(snapshot["messages"][0]["hz"], 10);
}

TEST(Inspect, CountsWhatTheCorpusHolds) {
  SKIP_WITHOUT_SHARED();
  const std::string path = shared_path("corpus/tlog/mavproxy-2022-px4-plane-sik.tlog");
  const json snapshot = printed_json({"inspect", path, "--json"});
  std::map<std::string, int> counts;
  for (const json& row : snapshot["messages"]) counts[row["name"]] += row["count"].get<int>();
  const json expected = json::parse(read_text(path + ".expected.json"));
  EXPECT_EQ(counts.size(), expected["types"].size());
  for (const auto& [name, type] : expected["types"].items()) {
    EXPECT_EQ(counts[name], type["count"]) << name;
  }
  EXPECT_EQ(snapshot["radio"]["reports"], 51);
}

// Its station, 255/230, numbers its frames with three counters, and none has a gap.
TEST(Inspect, FindsNoLossInInterleavedCounters) {
  SKIP_WITHOUT_SHARED();
  const json snapshot =
      printed_json({"inspect", shared_path("corpus/tlog/mavproxy-2021-sub-short.tlog"), "--json"});
  ASSERT_EQ(snapshot["loss"].size(), 2);
  for (const json& source : snapshot["loss"]) EXPECT_EQ(source["lost"], 0) << source;
}

TEST(Inspect, RefusesWhatItCannotRead) {
  const TempFolder folder;
  const std::string text = folder.write("notes.tlog", "hello\n");
  struct Case {
    std::vector<std::string> arguments;
    int status;
    const char* words;
  };
  for (const Case& c : std::vector<Case>{
           {{"inspect", folder.path("absent.tlog")}, 1, "No such file"},
           {{"inspect", text}, 1, "not a tlog"},
           {{"inspect", text, "udpin:127.0.0.1:0"}, 2, "one log"},
           {{"inspect", "udp:127.0.0.1:14550"}, 2, "udpin:"},
           {{"inspect", "udpin:127.0.0.1:0", "--sysid", "0"}, 2, "sysid"},
           {{"doctor"}, 2, "LINK|FILE"},
           {{"doctor", text}, 1, "not a tlog"},
           {{"doctor", text, "--rate", "ATTITUDE"}, 2, "NAME=HZ"},
           {{"doctor", text, "--rate", "ALTITUDO=5"}, 2, "ALTITUDO"},
           {{"doctor", "serial:" + folder.path("tty") + ":57600", "--duration", "0.1"},
            1,
            "No such"},
       }) {
    const Finished run = run_mavloom(c.arguments);
    EXPECT_EQ(run.status, c.status) << c.words;
    EXPECT_THAT(run.err, HasSubstr(c.words));
    EXPECT_EQ(run.out, "");
  }
}

TEST(Inspect, FailsIfNoLinkCouldBeReadInItsTime) {
  const TempFolder folder;
  const std::string absent = "serial:" + folder.path("tty") + ":57600";
  const Finished run = run_mavloom({"inspect", absent, "--duration", "0.1", "--json"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(json::parse(run.out).at("error").get<std::string>(), HasSubstr("No such"));
  EXPECT_EQ(run_mavloom({"inspect", absent, "udpin:127.0.0.1:0", "--duration", "0.1"}).status, 0);

  Program interrupted({"inspect", absent, "--duration", "100", "--json"});
  interrupted.await_error_line("No such");
  EXPECT_EQ(interrupted.stop(SIGINT).status, 1);
}

TEST(Inspect, ListsSerialPortsWhenNoLinkIsNamed) {
  const json listing = printed_json({"inspect", "--json"});
  const Finished run = run_mavloom({"inspect"});
  EXPECT_THAT(run.err, HasSubstr("mavloom inspect "));
  ASSERT_TRUE(listing.at("ports").is_array());
  for (const json& port : listing["ports"]) EXPECT_THAT(run.out, HasSubstr(port["device"]));
}

TEST(Inspect, SendsAHeartbeatAndSaysSo) {
  for (const bool has_own_id : {false, true}) {
    const UdpSocket vehicle;
    std::vector<std::string> arguments{"inspect", "--json",
                                       "udpout:127.0.0.1:" + std::to_string(vehicle.port())};
    if (has_own_id) arguments.insert(arguments.end(), {"--sysid", "7", "--compid", "8"});
    Program inspect(arguments);
    EXPECT_THAT(inspect.await_error_line("heartbeat"), HasSubstr("not a ground station's"));
    const std::string frame = vehicle.receive(heartbeat_size);
    EXPECT_THAT(frame.substr(5, 2), testing::StartsWith(has_own_id ? "\x07\x08" : "\xFE"));
    EXPECT_EQ(frame.substr(7, 3), std::string(3, '\0'));
    const Finished run = inspect.stop(SIGINT);
    EXPECT_EQ(run.status, 0);
    EXPECT_TRUE(json::parse(run.out).at("messages").empty());
  }
}

TEST(Inspect, PassiveSendsNothingForwardsNothingAndPrintsPlainLines) {
  const UdpSocket vehicle;
  const UdpSocket bystander;
  Program inspect({"inspect", "--passive", "udpin:127.0.0.1:0?name=in",
                   "udpout:127.0.0.1:" + std::to_string(bystander.port())});
  const std::uint16_t port = inspect.await_port("in");
  vehicle.send_to(port, RawFrame{}.bytes());
  vehicle.send_to(port, raw_status_text("\x1b]0;owned\x07<b>").bytes());
  EXPECT_THAT(inspect.await_output_line("STATUSTEXT"), HasSubstr("]0;owned"));
  const Finished run = inspect.stop();
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("type=QUADROTOR"));
  EXPECT_THAT(run.out, Not(HasSubstr("\x1b")));
  EXPECT_FALSE(vehicle.receive_datagram(no_wait) || bystander.receive_datagram(no_wait));
}

TEST(Inspect, EndsWithAReplay) {
  const TempFolder folder;
  const std::string path = folder.write("a.tlog", beating_log(500).bytes);
  const json snapshot = printed_json({"inspect", "file:" + path + "?speed=max", "--json"});
  EXPECT_EQ(snapshot["messages"][0]["count"], 500);
}

TEST(Inspect, StopsThoughASerialWriteHasStalled) {
  const Pty radio;
  Program inspect({"inspect", "--json", "serial:" + radio.path() + ":57600"});
  ASSERT_EQ(radio.receive(heartbeat_size).size(), heartbeat_size);
  ASSERT_EQ(tcflow(radio.device_descriptor(), TCOOFF), 0);
  EXPECT_EQ(radio.receive(1, Wait(1200)), "") << "the next heartbeat is now stuck";
  EXPECT_EQ(inspect.stop().status, 0);

  tcflow(radio.device_descriptor(), TCOON);
  run_mavloom({"inspect", "--passive", "--duration", "0.1", "serial:" + radio.path() + ":57600"});
  EXPECT_EQ(radio.receive_some(no_wait), "");
}

// The verdict, then each fault.
std::string faults_in(const json& diagnosis) {
  std::string text = diagnosis["verdict"];
  for (const json& finding : diagnosis["findings"]) {
    if (finding["fault"]) text += " " + finding["cause"].get<std::string>();
  }
  return text;
}

TEST(DoctorCommand, ToldOnlyTheBaudRateFindsArduPilotStarved) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [name, expected] :
       std::map<std::string, std::string>{{"all10", "saturated serial_full"},
                                          {"all50", "saturated serial_full"},
                                          {"mix", "saturated serial_full silent_stream"},
                                          {"light", "healthy"}}) {
    const std::string stem = shared_path("ardupilot/starved/" + name);
    const json diagnosis = printed_json({"doctor", stem + ".tlog", "--baud", "57600", "--json"});
    EXPECT_EQ(faults_in(diagnosis), expected) << name;
    const double measured = json::parse(read_text(stem + ".json"))["achieved_hz"]["ATTITUDE"];
    const json& streams = diagnosis["streams"];
    const auto attitude = std::find_if(streams.begin(), streams.end(),
                                       [](const json& each) { return each["name"] == "ATTITUDE"; });
    ASSERT_NE(attitude, streams.end());
    EXPECT_NEAR(attitude->at("achieved_hz").get<double>(), measured, 0.05 * measured) << name;
  }
  EXPECT_THAT(
      run_mavloom({"doctor", shared_path("ardupilot/starved/mix.tlog"), "--baud", "57600"}).out,
      HasSubstr("BATTERY_STATUS (asked for at 2 Hz) is silent"));
}

TEST(DoctorCommand, JudgesRealLogs) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [name, expected] : std::map<std::string, std::string>{
           // RSSI sinks to the noise far from home, and errors mount.
           {"corpus/tlog/mp-2012-plane-sik.tlog", "faulty weak_signal"},
           // Its rates sink only while it is armed, on a radio that had carried twice as much.
           {"corpus/tlog/mp-2013-copter-sik-cut.tlog", "faulty slow_streams"},
           // 4 Hz is asked for and 2.7 arrives, without loss.
           {"corpus/tlog/mavproxy-2015-copter-sik-battery.tlog",
            "saturated radio_throttling dialect_difference"},
           {"corpus/tlog/mavproxy-2016-copter-misnamed.log", "saturated radio_throttling transfer"},
           // Its station asks in a way that PX4 ignores.
           {"corpus/tlog/mavproxy-2022-px4-plane-sik.tlog", "unknown"},
           // One sender's heartbeat changes type, and components share a counter.
           {"corpus/tlog/autotest-2025-rover-sitl-noise.tlog", "healthy"},
           {"corpus/tlog/qgc-2023-sub-bad-crc.tlog", "healthy"},
           {"corpus/tlog/mavproxy-2022-copter-multi.tlog", "healthy"},
           {"ardupilot/flights/motor_failure.tlog", "healthy"}}) {
    EXPECT_EQ(faults_in(printed_json({"doctor", shared_path(name), "--json"})), expected) << name;
  }
}

TEST(DoctorCommand, ComparesWithTheRatesThatItIsGiven) {
  const TempFolder folder;
  const std::string path = folder.write("a.tlog", beating_log(200).bytes);
  const json streams =
      printed_json({"doctor", "--rate", "heartbeat=50,WIND:2", path, "--json"})["streams"];
  EXPECT_EQ(streams.at(0)["requested_hz"], 50);
  EXPECT_EQ(streams.at(0)["achieved_hz"], 10);
  EXPECT_EQ(streams.at(1)["name"], "WIND");
  EXPECT_EQ(streams.at(1)["achieved_hz"], 0);
}

TEST(DoctorCommand, MissesNoOptionalMessageOfAGroupThatItIsGiven) {
  SKIP_WITHOUT_SHARED();
  const std::string light = shared_path("ardupilot/starved/light.tlog");
  for (const auto& [rates, expected] : std::map<std::string, std::string>{
           {"ALL=2", "healthy"}, {"ALL=2,extra1=10", "faulty slow_streams"}}) {
    EXPECT_EQ(faults_in(printed_json({"doctor", light, "--rate", rates, "--json"})), expected);
  }
}

TEST(DoctorCommand, FindsAWrongBaudRateOnALiveLine) {
  const Pty line;
  Program doctor({"doctor", "serial:" + line.path() + ":115200", "--duration", "1.5"});
  line.receive(heartbeat_size);
  line.send(std::string(500, '\xE0'));
  const Finished run = doctor.finish();
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("faulty: wrong baud"));
  EXPECT_THAT(run.out, HasSubstr("115200)"));
}

}  // namespace
}  // namespace mavloom::test
