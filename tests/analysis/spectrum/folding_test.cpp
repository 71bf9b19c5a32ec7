#include <gmock/gmock.h>

#include <tuple>

#include "vibrating_log.hpp"

namespace mavloom::analysis::vibrating {
namespace {

Craft shaking(std::vector<Tone> tones, double flight_s = 4) {
  return {.tones = std::move(tones),
          .flight_s = flight_s,
          .parameters = {{"INS_HNTCH_ENABLE", 0}, {"IMU_GYRO_NF0_FRQ", 0}}};
}

void expect_only_doubt(const SpectrumReport& report, double hz, double tolerance_hz = 1) {
  EXPECT_THAT(report.peaks, testing::IsEmpty());
  EXPECT_THAT(report.notches, testing::IsEmpty());
  ASSERT_FALSE(report.doubtful_peaks.empty());
  EXPECT_NEAR(report.doubtful_peaks[0].hz, hz, tolerance_hz);
}

TEST(SpectrumFolding, AToneThatFoldsIntoThinnedSamplesIsNoPeak) {
  for (const std::string_view message : {"sensor_combined", "vehicle_angular_velocity"}) {
    const SpectrumReport report = spectra_of(ulog_log(shaking({{170, 0.2}}), {{message, 250}}));
    expect_only_doubt(report, 80);
    EXPECT_THAT(report.limitation, testing::HasSubstr("above 125 Hz"));
    EXPECT_THAT(report.advice, testing::HasSubstr("SDLOG_PROFILE"));
    EXPECT_THAT(to_text(report), testing::Not(testing::HasSubstr("80.0")));
  }
  // The filter at 20 Hz leaves this much of a vibration of 3 rad/s.
  expect_only_doubt(spectra_of(dataflash_log(shaking({{320, 0.012}}), {{"IMU", 400}})), 80);
}

TEST(SpectrumFolding, FastSamplesAreDoubtedIfTheLoggerSkippedSome) {
  expect_only_doubt(
      spectra_of(dataflash_log(shaking({{900, 0.2}}), {{.message = "GYR", .claimed_hz = 2000}})),
      100);
  expect_only_doubt(spectra_of(ulog_log(shaking({{900, 0.2}}),
                                        {{.message = "sensor_combined", .claimed_hz = 2000}})),
                    100);
  // Losing every fifth sample makes images of a tone.
  const auto is_lost = [](std::size_t i) { return i % 5 == 0; };
  EXPECT_THAT(spectra_of(ulog_log(shaking({{120, 0.2}}),
                                  {{.message = "vehicle_angular_velocity", .is_lost = is_lost}}))
                  .peaks,
              testing::IsEmpty());
}

TEST(SpectrumFolding, APeakThatNoVibrationCouldPushThroughTheFilterIsReal) {
  Craft craft = shaking({{9, 0.3}});
  const SpectrumReport filtered = spectra_of(dataflash_log(craft, {{"IMU", 400}}));
  EXPECT_NEAR(filtered.peaks.at(0).hz, 9, 0.1);
  EXPECT_THAT(filtered.notches, testing::IsEmpty());
  EXPECT_THAT(filtered.no_notch_reason, testing::HasSubstr("below 30 Hz"));

  craft.parameters["INS_GYRO_FILTER"] = 0;
  expect_only_doubt(spectra_of(dataflash_log(craft, {{"IMU", 400}})), 9);
}

TEST(SpectrumFolding, MotorsAboveHalfABatchsRateLeaveNoPeak) {
  Craft craft = shaking({{620, 0.2, true}});
  craft.esc_hz = 620;
  const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
  expect_only_doubt(report, 380);
  EXPECT_THAT(report.limitation, testing::HasSubstr("The motors reach 620 Hz"));
  EXPECT_THAT(report.advice, testing::HasSubstr("INS_GYRO_RATE"));
}

TEST(SpectrumFolding, AHarmonicAboveHalfTheRateIsNoPeak) {
  for (const double esc_hz : {0, 290}) {
    Craft craft = shaking({{290, 0.1, true}, {580, 0.2, true}});
    craft.esc_hz = esc_hz;
    const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
    ASSERT_EQ(gyro_x(report.peaks).size(), 1);
    EXPECT_NEAR(report.peaks[0].hz, 290, 0.1);
    EXPECT_NEAR(report.doubtful_peaks.at(0).hz, 420, 0.1);
  }
}

// In each pair, four times the one frequency folds down to the other.
TEST(SpectrumFolding, APeakIsNoImageOfAFaintOneOrOfOneOnAnotherAxis) {
  for (const std::vector<Tone>& tones :
       {std::vector<Tone>{{80, 0.2}, {230, 0.008}},
        std::vector<Tone>{{80, 0.2}, {.hz = 230, .amplitude = 0.15, .is_on_z = true}}}) {
    const SpectrumReport report = spectra_of(dataflash_log(shaking(tones), {{"ISBD"}}));
    EXPECT_THAT(report.doubtful_peaks, testing::IsEmpty());
    EXPECT_NEAR(report.peaks.at(0).hz, 80, 0.1);
    EXPECT_EQ(proposed(report).at("INS_HNTCH_FREQ"), 80);
  }
}

TEST(SpectrumFolding, AnImageThatCrossesALineOrTurnsBackIsNoPeak) {
  for (const auto& [hz, order, swing] :
       {std::tuple(221.0, 3, 0.17), {567, 2, 0.1}, {769, 2, 0.19}}) {
    Craft craft = shaking({{hz, 0.2, true}, {order * hz, 0.2, true}}, 24);
    craft.swing = swing;
    const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
    EXPECT_FALSE(report.doubtful_peaks.empty());
    EXPECT_EQ(report.peaks.empty(), hz > 500);
    for (const SpectrumPeak& peak : report.peaks) EXPECT_NEAR(peak.hz, hz, swing * hz + 2);
  }
}

TEST(SpectrumFolding, APeakThatFallsAsTheThrottleRisesIsNoPeak) {
  Craft craft = shaking({{800, 0.2, true}}, 16);
  craft.swing = 0.04;
  expect_only_doubt(spectra_of(dataflash_log(craft, {{"ISBD"}})), 200, 35);
}

}  // namespace
}  // namespace mavloom::analysis::vibrating
