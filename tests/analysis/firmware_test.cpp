#include <gmock/gmock.h>

#include <string>

#include "scripted_flight.hpp"

namespace mavloom::analysis {
namespace {

constexpr int two_rotor_mav_type = 19;

// The flight is in mode 5, which a copter calls LOITER and a plane FLY_BY_WIRE_A.
Session session_announcing(const std::string& banner, int mav_type) {
  const Script script = [&](Moment& moment) {
    if (moment.is_in(11, 11.5)) moment.text = banner;
  };
  return report_of(log_of(Dress::tlog, script, {.mav_type = mav_type})).sessions.at(0);
}

TEST(LoggedFirmware, MakesABicoptersTlogACopters) {
  const Session session = session_announcing("ArduCopter V4.5.7 (2a3dc4b7)", two_rotor_mav_type);
  EXPECT_EQ(session.vehicle, VehicleKind::helicopter);
  EXPECT_EQ(session.modes.at(0).name, "LOITER");
}

TEST(LoggedFirmware, MakesAQuadplanesTlogAPlanesWhateverTypeItClaims) {
  for (const int mav_type : {two_rotor_mav_type, 2}) {
    const Session session = session_announcing("ArduPlane V4.5.7 (2a3dc4b7)", mav_type);
    EXPECT_EQ(session.vehicle, VehicleKind::plane);
    EXPECT_EQ(session.modes.at(0).name, "FLY_BY_WIRE_A");
  }
}

}  // namespace
}  // namespace mavloom::analysis
