#include <gmock/gmock.h>

#include <string>

#include "analysis/scripted_flight.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/message_table.hpp"
#include "mavloom/wire/pack.hpp"
#include "support/files.hpp"

namespace mavloom::analysis {
namespace {

constexpr int two_rotor_mav_type = 19;

// The flight is in mode 5, which a copter calls LOITER and a plane FLY_BY_WIRE_A.
SessionReport session_announcing(const std::string& banner, int mav_type) {
  const Script script = [&](Moment& moment) {
    if (moment.is_in(11, 11.5)) moment.text = banner;
  };
  return report_of(log_of(Dress::tlog, script, {.mav_type = mav_type})).sessions.at(0);
}

TEST(LoggedFirmware, MakesABicoptersTlogACopters) {
  const SessionReport session =
      session_announcing("ArduCopter V4.5.7 (2a3dc4b7)", two_rotor_mav_type);
  EXPECT_EQ(session.vehicle, autopilot::VehicleKind::helicopter);
  EXPECT_EQ(session.modes.at(0).name, "LOITER");
}

TEST(LoggedFirmware, IsToldByArduCoptersStreamsInATlogWithoutABanner) {
  SKIP_WITHOUT_SHARED();
  constexpr std::size_t stamp_size = 8;
  const auto bytes = test::read_bytes(test::shared_path("ardupilot/flights/healthy.tlog"));
  std::string bicopter;
  for (std::size_t at = stamp_size; at < bytes.size();) {
    const wire::Frame unknown(&bytes[at], nullptr);
    const wire::Frame frame(&bytes[at], wire::builtin_messages().find(unknown.id()));
    wire::FrameBuffer kept(frame);
    if (auto beat = frame.as<msg::Heartbeat>(); beat && beat->type == msg::MavType::quadrotor) {
      beat->type = msg::MavType::vtol_tailsitter_duorotor;
      kept = wire::pack({frame.source(), frame.sequence()}, *beat);
    }
    bicopter.append(&bytes[at - stamp_size], &bytes[at]);
    bicopter.append(kept.frame().bytes().begin(), kept.frame().bytes().end());
    at += frame.size() + stamp_size;
  }
  const SessionReport session = report_of(bicopter).sessions.at(0);
  EXPECT_EQ(session.vehicle, autopilot::VehicleKind::helicopter);
  EXPECT_THAT(session.modes, testing::Contains(testing::Field(&ModeChange::name, "AUTO")));
}

TEST(LoggedFirmware, MakesAQuadplanesTlogAVtolsWhateverTypeItClaims) {
  for (const int mav_type : {two_rotor_mav_type, 2}) {
    const SessionReport session = session_announcing("ArduPlane V4.5.7 (2a3dc4b7)", mav_type);
    EXPECT_EQ(session.vehicle, autopilot::VehicleKind::vtol);
    EXPECT_EQ(session.modes.at(0).name, "FLY_BY_WIRE_A");
  }
}

}  // namespace
}  // namespace mavloom::analysis
