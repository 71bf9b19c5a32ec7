#include <gmock/gmock.h>

#include <array>
#include <string>

#include "analysis/scripted_flight.hpp"
#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/wire/pack.hpp"
#include "support/files.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::string_view stm32_board_id = "003E00263033510B35303731";

std::string board_id_after_text(Dress dress, const std::string& text) {
  const Script script = [&](Moment& now) {
    if (now.is_in(11, 11.05)) now.text = text;
  };
  return report_of(log_of(dress, script)).sessions.at(0).identity.board_id;
}

// The version is put into the middle of a short tlog.
std::string board_id_after_version(const msg::AutopilotVersion& version,
                                   wire::Address sender = {1, 1}) {
  constexpr std::size_t stamp_bytes = 8;
  std::string bytes = log_of(Dress::tlog, [](Moment& now) { now.is_logged = now.time < 13; });
  const std::size_t middle = input_of(bytes).reader.record_at(bytes.size() / 2).value().offset;
  const wire::FrameBuffer packed = wire::pack({sender, 0}, version);
  const wire::Bytes frame = packed.frame().bytes();
  bytes.insert(middle, bytes.substr(middle, stamp_bytes) + std::string(frame.begin(), frame.end()));
  return report_of(bytes).sessions.at(0).identity.board_id;
}

AircraftIdentity identity_of_shared(const std::string& path) {
  return report_of(test::read_text(test::shared_path(path))).sessions.at(0).identity;
}

TEST(Identity, IsAlikeHoweverABoardSpellsIt) {
  for (const Dress dress : {Dress::tlog, Dress::dataflash})
    EXPECT_EQ(board_id_after_text(dress, "Pixhawk6X 003E0026 3033510B 35303731"), stm32_board_id);
  const msg::AutopilotVersion ardupilot{
      .uid2 = {0x26, 0, 0x3E, 0, 0x0B, 0x51, 0x33, 0x30, 0x31, 0x37, 0x30, 0x35}};
  EXPECT_EQ(board_id_after_version(ardupilot), stm32_board_id);
  const msg::AutopilotVersion px4{
      .uid = 0x3033510B35303731,
      .uid2 = {0, 6, 0, 0, 0, 0, 0x35, 0x30, 0x37, 0x31, 0x30, 0x33, 0x51, 0x0B, 0, 0x3E, 0, 0x26}};
  EXPECT_EQ(board_id_after_version(px4), stm32_board_id);
  EXPECT_EQ(board_id_after_version(px4, {1, 154}), "") << "A gimbal is not the aircraft.";
}

TEST(Identity, IsNoneForZerosAndSimulators) {
  EXPECT_EQ(board_id_after_text(Dress::dataflash, "sitl 00000000 00000000 00000000"), "");
  EXPECT_EQ(board_id_after_text(Dress::dataflash, "IOMCU: 410 2003 411FC231"), "");
  EXPECT_EQ(board_id_after_version({}), "");
  EXPECT_EQ(board_id_after_version({.uid = 1}), "");
  EXPECT_EQ(board_id_after_version({.uid = 5'283'920'058'631'409'231}), "") << "PX4's simulator";
  EXPECT_EQ(board_id_after_version({.uid2 = {'h', 'o', 's', 't', '-', '1'}}), "");
}

TEST(Identity, HasTheSerialNumberAndSystemId) {
  const Staging staging{.system = 7,
                        .parameters = {{"BRD_SERIAL_NUM", 1234}, {"SYSID_THISMAV", 7}}};
  for (const Dress dress : {Dress::tlog, Dress::dataflash}) {
    const AircraftIdentity identity = report_of(log_of(dress, {}, staging)).sessions.at(0).identity;
    EXPECT_EQ(identity.serial_number, 1234);
    EXPECT_EQ(identity.system_id, 7);
  }
  const Report unset =
      report_of(log_of(Dress::dataflash, {}, {.parameters = {{"BRD_SERIAL_NUM", 0}}}));
  EXPECT_EQ(unset.sessions.at(0).identity.serial_number, std::nullopt);
}

TEST(Identity, IsReadFromRealLogs) {
  SKIP_WITHOUT_SHARED();
  EXPECT_EQ(identity_of_shared("real-flights/quiver-121-ok.bin").board_id, stm32_board_id);
  EXPECT_EQ(identity_of_shared("real-flights/mercy-24-ok.ulg").board_id,
            "003800413036510731353833");
  EXPECT_EQ(identity_of_shared("corpus/ulog/appended-hardfault.ulg").board_id,
            "0035002B3434511732343031");
  for (const char* simulated : {"px4/protocol/boot.tlog", "ardupilot/flights/motor_failure.tlog"})
    EXPECT_EQ(identity_of_shared(simulated).board_id, "") << simulated;
}

}  // namespace
}  // namespace mavloom::analysis
