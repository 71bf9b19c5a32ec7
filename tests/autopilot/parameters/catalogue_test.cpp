#include <gmock/gmock.h>

#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "support/files.hpp"

namespace mavloom::autopilot {
namespace {

std::string small_pdef() { return test::read_text(test::source_path("fuzz/inputs/pdef_xml/seed")); }

std::vector<ParameterDescription> described_in_pdef(std::string_view file) {
  const ParameterCatalogue catalogue = ParameterCatalogue::read_pdef(file).value().at(0);
  return {catalogue.all().begin(), catalogue.all().end()};
}

TEST(ParameterCatalogue, ReadsArduCoptersFile) {
  SKIP_WITHOUT_SHARED();
  const auto read =
      ParameterCatalogue::read_pdef(test::read_text(test::shared_path("ardupilot/apm.pdef.xml")));
  ASSERT_EQ(read.value().size(), 1);
  const ParameterCatalogue& copter = read->front();
  EXPECT_EQ(copter.firmware(), Firmware::copter);
  EXPECT_EQ(copter.all().size(), 4996);
  EXPECT_EQ(copter.find("RTL_ALT")->range_text(), "30 to 300000 cm");
  EXPECT_FALSE(copter.find("RTL_ALT")->needs_reboot);
  EXPECT_TRUE(copter.find("FRAME_CLASS")->needs_reboot);
  EXPECT_EQ(copter.find("FRAME_CLASS")->value_named("hexa"), 2);
  EXPECT_EQ(copter.find("AHRS_TRIM_X")->max, 0.1745);
  EXPECT_EQ(copter.find("ARMING_CHECK")->meaning_of(10), "Barometer|GPS lock");
  // The multicopter's range is 0.01 to 0.5, and the helicopter's 0 to 0.35.
  EXPECT_EQ(copter.find("ATC_RAT_RLL_P")->range_text(), "0 to 0.5");
  // This 0 is outside the range, and has a name.
  EXPECT_TRUE(copter.find("RTL_CONE_SLOPE")->allows(0));
  EXPECT_FALSE(copter.find("RTL_CONE_SLOPE")->allows(0.2));
}

TEST(ParameterCatalogue, ReadsPx4sMetadata) {
  SKIP_WITHOUT_SHARED();
  const ParameterCatalogue px4 =
      ParameterCatalogue::read_metadata(
          test::read_text(test::shared_path("px4/protocol/metadata/parameters.json.xz")))
          .value();
  EXPECT_EQ(px4.all().size(), 1397);
  EXPECT_EQ(px4.find("MPC_XY_CRUISE")->range_text(), "3 to 20 m/s");
  EXPECT_EQ(px4.find("MPC_XY_CRUISE")->default_value, 5);
  EXPECT_TRUE(px4.find("SYS_AUTOSTART")->needs_reboot);
  EXPECT_EQ(px4.find("EKF2_GPS_CTRL")->value_named("lon/lat, 3d_velocity"), 5);
  EXPECT_EQ(px4.find("NAV_RCL_ACT")->value_named("hold-mode"), 1);
  EXPECT_FALSE(px4.find("NAV_RCL_ACT")->allows(4));
}

TEST(ParameterCatalogue, MetadataReadsBackAsItWasWritten) {
  const ParameterCatalogue first =
      ParameterCatalogue::read_metadata(
          test::read_text(test::source_path("fuzz/inputs/parameter_metadata/seed")))
          .value();
  const std::string integers[] = {"ACTION", "SENSORS"};
  const auto again = ParameterCatalogue::read_metadata(first.write_metadata(integers));
  EXPECT_EQ(first.all().size(), 3);
  EXPECT_TRUE(std::ranges::equal(first.all(), again.value().all()));
}

TEST(ParameterCatalogue, AFileReadsTheSameHoweverItWasSaved) {
  const std::string clean = small_pdef();
  std::string windows = "\xEF\xBB\xBF";
  std::string wide = "\xFF\xFE";
  for (const char letter : clean) {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    // The only letter beyond ASCII is the degree sign, whose second byte is its code.
    if (letter != '\xC2') wide += {letter, '\0'};
  }
  EXPECT_EQ(described_in_pdef(clean).size(), 5);
  EXPECT_EQ(described_in_pdef(windows), described_in_pdef(clean));
  EXPECT_EQ(described_in_pdef(wide), described_in_pdef(clean));
}

TEST(ParameterCatalogue, AnOldFileGivesEachFirmwareItsOwnRanges) {
  const auto read = ParameterCatalogue::read_pdef(R"(<paramfile><vehicles>
    <parameters name="ArduCopter"><param name="ArduCopter:A"><field name="Range">1 2</field></param>
    </parameters>
    <parameters name="APMrover2"><param name="APMrover2:A"><field name="Range">3 4</field></param>
    </parameters></vehicles>
    <libraries><parameters name="B"><param name="B"/></parameters></libraries></paramfile>)");
  ASSERT_EQ(read.value().size(), 2);
  EXPECT_EQ(read->at(0).find("A")->range_text(), "1 to 2");
  EXPECT_EQ(read->at(1).firmware(), Firmware::rover);
  EXPECT_EQ(read->at(1).find("A")->range_text(), "3 to 4");
  EXPECT_NE(read->at(1).find("B"), nullptr);
}

TEST(ParameterCatalogue, ABadFileIsRefusedWithItsCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"<paramfile>\n<vehicles>\n</paramfile>", "line 3: malformed XML"},
      {"<mavlink/>", "the root element is <mavlink>"},
      {"<paramfile><vehicles><parameters name='AP_Periph'/></vehicles></paramfile>", "names none"},
      {"", "malformed XML"}};
  for (const auto& [file, cause] : cases)
    EXPECT_THAT(ParameterCatalogue::read_pdef(file).error().message, testing::HasSubstr(cause));
  EXPECT_THAT(ParameterCatalogue::read_metadata("{}").error().message,
              testing::HasSubstr("no list 'parameters'"));
}

TEST(ParameterDescription, ARangeIncludesItsEndsAsFloatsAndTheDefault) {
  const ParameterDescription gain{.min = 0.1, .max = 0.3, .default_value = -1};
  for (const double value : {0.1, 0.3, double{0.1F}, double{0.3F}, -1.0})
    EXPECT_TRUE(gain.allows(value)) << value;
  for (const double value : {0.0999, 0.3001, 0.0, 1e300}) EXPECT_FALSE(gain.allows(value)) << value;
  EXPECT_FALSE((ParameterDescription{.max = 16777216}).allows(16777217));
}

TEST(ParameterDescription, ANameMustStandForOneValue) {
  const ParameterDescription turn{
      .values = {{1, "Yaw-45"}, {2, "Yaw 45"}, {3, "Spare"}, {4, "Spare"}}};
  EXPECT_EQ(turn.value_named("yaw-45"), 1);
  EXPECT_EQ(turn.value_named("YAW 45"), 2);
  EXPECT_THAT(turn.value_named("yaw45").error().message, testing::HasSubstr("both 1 and 2"));
  EXPECT_THAT(turn.value_named("spare").error().message, testing::HasSubstr("both 3 and 4"));
  EXPECT_THAT(turn.value_named("yaw").error().message, testing::HasSubstr("Yaw-45, Yaw 45"));
}

}  // namespace
}  // namespace mavloom::autopilot
