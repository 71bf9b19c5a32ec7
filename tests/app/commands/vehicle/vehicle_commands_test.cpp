// `mavloom budget`, `mavloom vehicle` and `mavloom radio`, as users run them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/wire/parser.hpp"
#include "support/frames.hpp"
#include "support/program.hpp"
#include "support/pty.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

nlohmann::json budget_of(Words words) {
  words.insert(words.begin(), {"budget", "--json"});
  const Finished finished = run_mavloom(words);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return nlohmann::json::parse(finished.out);
}

TEST(BudgetCommand, CountsFramingSignaturesAndTheHeartbeat) {
  for (const auto& [flag, attitude, heartbeat] : std::vector<std::tuple<std::string, int, int>>{
           {"--baud=57600", 40, 21}, {"--signed", 53, 34}, {"--mavlink1", 36, 17}}) {
    const auto plan = budget_of({"ATTITUDE:50", "-r", "5760", flag});
    EXPECT_EQ(plan["streams"][0]["frame_bytes"], attitude);
    EXPECT_EQ(plan["total_bytes_per_s"], 50 * attitude + heartbeat);
    EXPECT_EQ(plan["capacity_bytes_per_s"], 5760);
    EXPECT_EQ(plan["fits"], true);
  }
}

TEST(BudgetCommand, OffersRatesThatFitWhenGivenBack) {
  for (const Words& asked : {Words{"--mode", "onboard"}, Words{"ALL:10", "EXTRA1:50"}}) {
    Words words = {"--air-rate", "64", "--ecc"};
    words.insert(words.end(), asked.begin(), asked.end());
    const auto plan = budget_of(words);
    EXPECT_EQ(plan["fits"], false);
    EXPECT_NEAR(plan["fitting_bytes_per_s"].get<double>(), 2530, 100);

    words.insert(words.begin(), "budget");
    const std::string text = run_mavloom(words).out;
    const std::size_t start = text.find("streams=") + 8;
    words.push_back(text.substr(start, text.find('\n', start) - start));
    EXPECT_THAT(run_mavloom(words).out, HasSubstr("It fits"));
  }
  EXPECT_TRUE(budget_of({"ATTITUDE:1", "-r", "10"})["fitting_bytes_per_s"].is_null());
}

TEST(BudgetCommand, CountsOfAGroupWhatAnOrdinaryVehicleSends) {
  const auto counts = [](Words words, std::string_view name) {
    words.insert(words.end(), {"-b", "57600"});
    const auto plan = budget_of(words);
    const bool is_counted = std::ranges::any_of(
        plan["streams"], [&](const auto& stream) { return stream["name"] == std::string(name); });
    EXPECT_EQ(plan["not_counted"].dump().find(name) == std::string::npos, is_counted) << name;
    return is_counted;
  };
  EXPECT_TRUE(counts({"ALL:4"}, "VFR_HUD"));
  EXPECT_FALSE(counts({"ALL:4"}, "EFI_STATUS"));
  EXPECT_TRUE(counts({"ALL:4", "--whole-groups"}, "EFI_STATUS"));
  EXPECT_TRUE(counts({"EFI_STATUS:1,ALL:4"}, "EFI_STATUS"));
  EXPECT_TRUE(counts({"--mode", "normal", "EXTRA1:4"}, "EFI_STATUS"));
  EXPECT_TRUE(counts({"ADSB:4"}, "ADSB_VEHICLE"));
  EXPECT_EQ(budget_of({"ALL:4", "-b", "57600"})["fits"], true) << "as stations ask by default";
}

TEST(BudgetCommand, GroupsCostALittleMoreThanArduPilotWasMeasuredToSend) {
  SKIP_WITHOUT_SHARED();
  const double measured =
      nlohmann::json::parse(read_text(shared_path("ardupilot/starved/light.json")))["Bps"];
  const double planned = budget_of({"ALL:2", "-b", "57600"})["total_bytes_per_s"];
  EXPECT_GT(planned, measured);
  EXPECT_LT(planned, 1.25 * measured);
}

TEST(BudgetCommand, SaysWhyANearlyFullLinkIsTooFullAndKeepsMinimumRates) {
  EXPECT_THAT(run_mavloom({"budget", "ATTITUDE:143", "-r", "5760"}).out, HasSubstr("the 99%"));
  const auto plan = budget_of({"--mode", "onboard", "-b", "57600"});
  for (const auto& stream : plan["streams"]) {
    if (stream["hz"].is_null()) continue;
    EXPECT_GE(stream["fitting_hz"].get<double>(), std::min(stream["hz"].get<double>(), 0.2));
  }
}

TEST(BudgetCommand, ReadsWhatAVehicleSentFromATlog) {
  SKIP_WITHOUT_SHARED();
  const auto plan = budget_of({"--tlog", shared_path("ardupilot/starved/mix.tlog"), "-b", "19200"});
  EXPECT_EQ(plan["fits"], false);
  for (const auto& stream : plan["streams"]) {
    EXPECT_EQ(stream["source"], "1/1");
    EXPECT_NE(stream["name"], "PARAM_VALUE");
    if (stream["name"] != "HEARTBEAT") continue;
    EXPECT_NEAR(stream["hz"].get<double>(), 1, 0.03);
    EXPECT_EQ(stream["hz"], stream["fitting_hz"]);
  }
}

TEST(SlowLinkCommands, RefuseWrongUsageWithTheCause) {
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"budget", "ATTITUDE:5"}, "--baud"},
           {{"budget", "-b", "57600"}, "--mode"},
           {{"budget", "-b", "57600", "ATITUDE:5"}, "'ATITUDE'"},
           {{"budget", "--air-rate", "60", "ATTITUDE:5"}, " 48 64 "},
           {{"vehicle", "udpin:127.0.0.1:0", "-m", "fast"}, "low_bandwidth"},
           {{"vehicle", "udpin:127.0.0.1:0", "-b", "9600"}, "need -d"},
           {{"vehicle", "-u", "0", "-n", "absent0"}, "'absent0'"},
           {{"radio", "udpin:127.0.0.1:0?budget=1", "udpin:127.0.0.1:0"}, "no options"}}) {
    const Finished finished = run_mavloom(words);
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
}

/// Reads until a `T` comes that `accepts`, or nothing more does.
template <class T, class Source>
std::optional<T> next_from(const Source& source, std::function<bool(const T&)> accepts = {}) {
  wire::Parser parser(wire::builtin_messages());
  std::optional<T> found;
  for (int reads = 0; !found && reads < 5000; ++reads) {
    const std::string bytes = source.receive(1);
    if (bytes.empty()) break;
    parser.feed(ByteVector(bytes.begin(), bytes.end()), [&](wire::Frame frame) {
      const auto message = frame.as<T>();
      if (!found && message && (!accepts || accepts(*message))) found = message;
    });
  }
  return found;
}

TEST(VehicleCommand, TakesPx4sFlagsForUdpAndServesAFolder) {
  const TempFolder folder;
  folder.write("hello.txt", "hello");
  const UdpSocket station;
  Program vehicle({"vehicle", "-u", "0", "-o", std::to_string(station.port()), "-t", "127.0.0.1",
                   "-m", "onboard", "-r", "40000", "-f", "-x", "-s", "--folder", folder.path()});
  const std::uint16_t port = vehicle.await_port("udp");
  EXPECT_TRUE(next_from<msg::Attitude>(station));

  msg::FileTransferProtocol list{.target_system = 1, .target_component = 1};
  list.payload[3] = 3;
  list.payload[4] = 1;
  list.payload[12] = '/';
  station.send_to(port, frame_of(list, {255, 190}).bytes());
  const auto listing = next_from<msg::FileTransferProtocol>(station);
  ASSERT_TRUE(listing);
  EXPECT_THAT(std::string(listing->payload.begin(), listing->payload.end()),
              HasSubstr("Fhello.txt\t5"));
  EXPECT_EQ(vehicle.stop().status, 0);
}

TEST(VehicleCommand, OnASerialPortItsPlaceholdersClaimNoFix) {
  const Pty line;
  Program vehicle({"vehicle", "-d", line.path(), "-b", "921600", "-Z"});
  const auto gps = next_from<msg::GpsRawInt>(line);
  ASSERT_TRUE(gps);
  EXPECT_EQ(gps->fix_type, msg::GpsFixType::no_gps);
  EXPECT_EQ(gps->satellites_visible, UINT8_MAX);
}

TEST(VehicleCommand, InIridiumModeReportsAtTheRateGiven) {
  Program vehicle({"vehicle", "tcpin:127.0.0.1:0?name=sat", "-m", "iridium", "-F", "50"});
  const Stream station = connect_tcp(vehicle.await_port("sat"));
  const auto first = next_from<msg::HighLatency2>(station);
  const auto second = next_from<msg::HighLatency2>(station);
  ASSERT_TRUE(first && second);
  EXPECT_EQ(second->battery, -1);
}

TEST(RadioCommand, CarriesFramesAndReportsToTheSender) {
  const UdpSocket air;
  const UdpSocket ground;
  Program radio({"radio", "udpin:127.0.0.1:0", "udpout:127.0.0.1:" + std::to_string(ground.port()),
                 "--ecc", "--rssi", "77"});
  const std::uint16_t port = radio.await_port("A");
  radio.await_error_line("B: up");
  const wire::FrameBuffer beat = frame_of(msg::Heartbeat{});
  air.send_to(port, beat.bytes());
  const std::string arrived = ground.receive_datagram().value().bytes;
  EXPECT_EQ(ByteVector(arrived.begin(), arrived.end()), bytes_of(beat));
  EXPECT_EQ(next_from<msg::RadioStatus>(air).value().rssi, 77);
  const Finished finished = radio.stop();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("From A: 21 bytes, 21 delivered"));
}

}  // namespace
}  // namespace mavloom::test
