#include "mavloom/autopilot/parameters.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace mavloom::autopilot {
namespace {

TEST(KeptParameters, IncludeAllThatArduPilotDocumentsAsReadOnlyOrVolatile) {
  SKIP_WITHOUT_SHARED();
  const std::string xml = test::read_text(test::shared_path("ardupilot/apm.pdef.xml"));
  int checked = 0;
  for (const char* mark : {"<field name=\"ReadOnly\">", "<field name=\"Volatile\">"}) {
    for (std::size_t at = xml.find(mark); at != std::string::npos; at = xml.find(mark, at + 1)) {
      const std::size_t begin = xml.find(" name=\"", xml.rfind("<param ", at)) + 7;
      const std::string name = xml.substr(begin, xml.find('"', begin) - begin);
      EXPECT_TRUE(kept_parameter(Family::ardupilot, name)) << name;
      ++checked;
    }
  }
  EXPECT_GT(checked, 40);
}

TEST(KeptParameters, LeaveSettingsAndCalibrationsToTheUser) {
  for (const char* name : {"BATT_CAPACITY", "COMPASS_OFS_X", "COMPASS_PRIO1_ID", "INS_ACCOFFS_X",
                           "ARSPD_RATIO", "FENCE_ENABLE", "GPS1_CAN_OVRIDE"}) {
    EXPECT_FALSE(kept_parameter(Family::ardupilot, name)) << name;
  }
  for (const char* name : {"CAL_MAG0_XOFF", "CAL_ACC0_ID", "SYS_AUTOSTART", "FENCE_TOTAL"}) {
    EXPECT_FALSE(kept_parameter(Family::px4, name)) << name;
  }
  EXPECT_FALSE(kept_parameter(Family::other, "FENCE_TOTAL"));
}

TEST(KeptParameters, ThoseThatEraseSomethingAreDestructive) {
  EXPECT_TRUE(kept_parameter(Family::ardupilot, "rally_total").value().is_destructive);
  EXPECT_TRUE(kept_parameter(Family::ardupilot, "FORMAT_VERSION").value().is_destructive);
  EXPECT_TRUE(kept_parameter(Family::px4, "SYS_AUTOCONFIG").value().is_destructive);
  EXPECT_FALSE(kept_parameter(Family::px4, "COM_FLIGHT_UUID").value().is_destructive);
}

TEST(KeptParameters, AZeroThatIsNotMeasuredAtBootIsTheUsers) {
  const auto settings = [](const std::string& name) -> std::optional<double> {
    if (name == "ARSPD2_SKIP_CAL") return 1;
    return name == "INS_GYR_CAL" ? std::optional(0.0) : std::nullopt;
  };
  EXPECT_TRUE(kept_parameter(Family::ardupilot, "ARSPD_OFFSET", settings));
  EXPECT_FALSE(kept_parameter(Family::ardupilot, "ARSPD2_OFFSET", settings));
  EXPECT_TRUE(kept_parameter(Family::ardupilot, "INS_GYR2OFFS_X"));
  EXPECT_FALSE(kept_parameter(Family::ardupilot, "INS_GYR2OFFS_X", settings));
  EXPECT_TRUE(kept_parameter(Family::ardupilot, "INS_GYR2_ID", settings));
  EXPECT_TRUE(kept_parameter(Family::ardupilot, "COMPASS_DEC", settings));
  EXPECT_FALSE(
      kept_parameter(Family::ardupilot, "COMPASS_DEC", [](const std::string&) { return 0.0; }));
}

}  // namespace
}  // namespace mavloom::autopilot
