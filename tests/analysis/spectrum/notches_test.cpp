#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mavloom/analysis/analyze.hpp"
#include "vibrating_log.hpp"

namespace mavloom::analysis::vibrating {
namespace {

using testing::DoubleNear;
using testing::Pair;
using testing::UnorderedElementsAre;

// The motors turn at 90 Hz in the hover, and the frame rings at 310 Hz.
Craft climbing(double esc_hz, std::map<std::string_view, double> parameters) {
  return {.tones = {{90, 0.3, true}, {180, 0.15, true}, {310, 0.08}},
          .swing = 0.15,
          .esc_hz = esc_hz,
          .flight_s = 16,
          .parameters = std::move(parameters)};
}

void expect_named(const SpectrumReport& report) {
  std::set<PeakKind> kinds;
  for (const SpectrumPeak& peak : report.peaks) {
    SCOPED_TRACE(peak.hz);
    EXPECT_EQ(name_of(peak.kind), peak.hz < 120   ? "motor"
                                  : peak.hz < 250 ? "harmonic"
                                                  : "resonance");
    EXPECT_EQ(peak.order, peak.hz < 120 ? 1 : peak.hz < 250 ? 2 : 0);
    kinds.insert(peak.kind);
  }
  EXPECT_EQ(kinds.size(), 3);
  EXPECT_THAT(report.doubtful_peaks, testing::IsEmpty());
}

// Where ArduPilot puts a notch that follows the throttle, in the hover.
double notch_in_hover(const std::map<std::string, double>& values) {
  return values.at("INS_HNTCH_FREQ") *
         std::sqrt(hover_throttle_percent / 100 / values.at("INS_HNTCH_REF"));
}

TEST(SpectrumNotches, ArduPilotFollowsItsEscsAndFixesASecondNotchOnTheResonance) {
  const SpectrumReport report = spectra_of(
      dataflash_log(climbing(90, {{"INS_HNTCH_ENABLE", 0}, {"INS_HNTC2_ENABLE", 0}}), {{"ISBD"}}));
  expect_named(report);
  EXPECT_THAT(
      proposed(report),
      UnorderedElementsAre(
          Pair("INS_HNTCH_ENABLE", 1), Pair("INS_HNTCH_MODE", 3), Pair("INS_HNTCH_REF", 1),
          Pair("INS_HNTCH_FREQ", DoubleNear(69, 2)), Pair("INS_HNTCH_BW", DoubleNear(35, 1)),
          Pair("INS_HNTCH_HMNCS", 3), Pair("INS_HNTC2_ENABLE", 1), Pair("INS_HNTC2_MODE", 0),
          Pair("INS_HNTC2_FREQ", 310), Pair("INS_HNTC2_BW", 39), Pair("INS_HNTC2_HMNCS", 1)));
  EXPECT_EQ(report.notches.at(0).settings.at(0).present, 0);
  EXPECT_EQ(report.notches.at(0).settings.at(1).present, std::nullopt);
}

TEST(SpectrumNotches, ArduPilotFollowsTheThrottleInTheTermsOfItsVersion) {
  Craft craft = climbing(0, {{"INS_HNTCH_ENABLE", 0}});
  const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
  expect_named(report);
  const auto recent = proposed(report);
  EXPECT_EQ(recent.at("INS_HNTCH_MODE"), 1);
  EXPECT_NEAR(notch_in_hover(recent), 90, 1.5);
  EXPECT_NEAR(recent.at("INS_HNTCH_FREQ"), 90, 3);
  EXPECT_NEAR(recent.at("INS_HNTCH_FREQ") * recent.at("INS_HNTCH_FM_RAT"), 69, 3);
  EXPECT_THAT(report.no_notch_reason, testing::HasSubstr("in use"));

  craft.banner = "ArduCopter V4.0.7 (0bb18a15)";
  craft.parameters["INS_NOTCH_ENABLE"] = 0;
  const auto old = proposed(spectra_of(dataflash_log(craft, {{"ISBD"}})));
  EXPECT_FALSE(old.contains("INS_HNTCH_FM_RAT"));
  EXPECT_NEAR(notch_in_hover(old), 90, 1.5);
  EXPECT_NEAR(old.at("INS_HNTCH_FREQ"), 69, 3);
  EXPECT_EQ(old.at("INS_NOTCH_FREQ"), 310);
}

TEST(SpectrumNotches, Px4FollowsItsEscsOrItsFftAndKeepsANotchThatIsInUse) {
  const std::map<std::string_view, double> parameters = {
      {"IMU_GYRO_DNF_EN", 0}, {"IMU_GYRO_DNF_HMC", 3},  {"IMU_GYRO_DNF_MIN", 25},
      {"IMU_GYRO_FFT_EN", 0}, {"IMU_GYRO_NF0_FRQ", 45}, {"IMU_GYRO_NF1_FRQ", 0}};
  const SpectrumReport report =
      spectra_of(ulog_log(climbing(90, parameters), {{"sensor_gyro_fifo"}}));
  expect_named(report);
  EXPECT_THAT(proposed(report),
              UnorderedElementsAre(Pair("IMU_GYRO_DNF_EN", 1), Pair("IMU_GYRO_DNF_HMC", 2),
                                   Pair("IMU_GYRO_DNF_MIN", DoubleNear(69, 2)),
                                   Pair("IMU_GYRO_NF1_FRQ", 310), Pair("IMU_GYRO_NF1_BW", 39)));
  const auto by_fft =
      proposed(spectra_of(ulog_log(climbing(0, parameters), {{"sensor_gyro_fifo"}})));
  EXPECT_EQ(by_fft.at("IMU_GYRO_DNF_EN"), 2);
  EXPECT_EQ(by_fft.at("IMU_GYRO_FFT_EN"), 1);
  EXPECT_LT(by_fft.at("IMU_GYRO_FFT_MIN"), 90 * 0.85);
  EXPECT_GT(by_fft.at("IMU_GYRO_FFT_MAX"), 180 * 1.15);
}

TEST(SpectrumNotches, ASteadyHoverNamesNoMotorAndGetsOnlyAFixedNotch) {
  Craft craft{.tones = {{90, 0.3, true}, {180, 0.15, true}},
              .flight_s = 4,
              .parameters = {{"INS_HNTCH_ENABLE", 0}}};
  const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
  EXPECT_EQ(gyro_x(report.peaks).at(0).kind, PeakKind::unidentified);
  EXPECT_EQ(gyro_x(report.peaks).at(1).kind, PeakKind::harmonic);
  EXPECT_THAT(proposed(report),
              UnorderedElementsAre(Pair("INS_HNTCH_ENABLE", 1), Pair("INS_HNTCH_MODE", 0),
                                   Pair("INS_HNTCH_FREQ", 90), Pair("INS_HNTCH_BW", 45),
                                   Pair("INS_HNTCH_HMNCS", 3)));
}

TEST(SpectrumNotches, AFixedNotchTakesTheWholeSeriesWhereTheFirmwareCan) {
  const Craft craft{.tones = {{90, 0.1}, {180, 0.3}, {233, 0.1}, {360, 0.1}},
                    .flight_s = 4,
                    .parameters = {{"INS_HNTCH_ENABLE", 0}, {"IMU_GYRO_NF0_FRQ", 0}}};
  const auto harmonic = proposed(spectra_of(dataflash_log(craft, {{"ISBD"}})));
  EXPECT_EQ(harmonic.at("INS_HNTCH_FREQ"), 90);
  EXPECT_EQ(harmonic.at("INS_HNTCH_BW"), 45);
  EXPECT_EQ(harmonic.at("INS_HNTCH_HMNCS"), 0b1011);
  EXPECT_EQ(proposed(spectra_of(ulog_log(craft, {{"sensor_gyro_fifo"}}))).at("IMU_GYRO_NF0_FRQ"),
            180);
}

TEST(SpectrumNotches, FourUnlikeMotorsInAGentleHoverKeepTheirFundamental) {
  Craft craft{.swing = 0.04, .flight_s = 24, .parameters = {{"INS_HNTCH_ENABLE", 0}}};
  for (const double hz : {85.3, 87.9, 91.1, 93.6}) {
    for (const double order : {1, 2, 3}) craft.tones.push_back({order * hz, 0.1 / order, true});
  }
  const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
  EXPECT_NEAR(report.peaks.at(0).hz, 89.5, 3);
  for (const SpectrumPeak& peak : report.peaks) EXPECT_EQ(peak.order, std::lround(peak.hz / 89.5));
  EXPECT_NEAR(notch_in_hover(proposed(report)), 89.5, 3);
}

TEST(SpectrumNotches, ASlowPeakIsAnOscillationOnlyIfTheAnalyserFoundOne) {
  const std::string bytes = dataflash_log(
      {.tones = {{12, 0.5}}, .flight_s = 3, .parameters = {{"INS_HNTCH_ENABLE", 0}}}, {{"ISBD"}});
  const log::Reader reader = reader_of(bytes);
  Report report = analyze({reader, "log"}).value();
  EXPECT_EQ(SpectrumData::read(reader, report)->analyze()->peaks.at(0).kind,
            PeakKind::unidentified);
  report.flights.at(0).warnings.push_back({.kind = CauseKind::tuning});
  const SpectrumReport found = SpectrumData::read(reader, report)->analyze().value();
  EXPECT_EQ(found.peaks.at(0).kind, PeakKind::oscillation);
  EXPECT_THAT(found.notches, testing::IsEmpty());
}

TEST(SpectrumNotches, MotorsThatLeaveOnlyAPlateauAreStillFound) {
  const Craft craft{.tones = {{120, 0.3, true}},
                    .noise = 0.25,
                    .swing = 0.45,
                    .flight_s = 16,
                    .parameters = {{"INS_HNTCH_ENABLE", 0}}};
  const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
  EXPECT_EQ(report.peaks.at(0).kind, PeakKind::motor);
  EXPECT_NEAR(notch_in_hover(proposed(report)), 120, 4);
}

TEST(SpectrumNotches, NoneIsProposedWithoutGrounds) {
  const auto reason = [](double amplitude, std::map<std::string_view, double> parameters) {
    const Craft craft{.tones = {{90, amplitude}},
                      .noise = 0.001,
                      .flight_s = 3,
                      .parameters = std::move(parameters)};
    const SpectrumReport report = spectra_of(dataflash_log(craft, {{"ISBD"}}));
    EXPECT_FALSE(report.peaks.empty());
    EXPECT_THAT(report.notches, testing::IsEmpty());
    return report.no_notch_reason;
  };
  EXPECT_THAT(reason(0.003, {{"INS_HNTCH_ENABLE", 0}}), testing::HasSubstr("too weak"));
  EXPECT_THAT(reason(0.3, {}), testing::HasSubstr("no notch parameters"));
  EXPECT_THAT(reason(0.3, {{"INS_HNTCH_ENABLE", 1}, {"INS_LOG_BAT_OPT", 2}}),
              testing::HasSubstr("before the filters"));
  EXPECT_THAT(reason(0.3, {{"INS_HNTCH_ENABLE", 1},
                           {"INS_HNTCH_MODE", 4},
                           {"INS_HNTCH_REF", 1},
                           {"INS_HNTC2_ENABLE", 0}}),
              testing::HasSubstr("in use"));
}

TEST(Spectrograms, TheRidgeLiesAtTheMotorsSpeedOnEveryBasis) {
  const SpectrumData data = data_of(dataflash_log(climbing(90, {}), {{"ISBD"}}));
  for (const auto basis :
       {SpectrogramBasis::time, SpectrogramBasis::throttle, SpectrogramBasis::motor_speed}) {
    const Spectrogram picture = data.spectrogram({}, {.basis = basis, .top_hz = 130}).value();
    EXPECT_GE(picture.columns.size(), 7);
    for (const Spectrogram::Column& column : picture.columns) {
      const auto row = std::ranges::max_element(column.density) - column.density.begin();
      const double middle = (column.from + column.to) / 2;
      const double expected = basis == SpectrogramBasis::time ? column.motor_hz.value()
                              : basis == SpectrogramBasis::throttle
                                  ? 90 * std::sqrt(middle / hover_throttle_percent)
                                  : middle;
      EXPECT_NEAR(picture.first_row_hz + static_cast<double>(row) * picture.row_hz, expected, 3);
    }
  }
  EXPECT_FALSE(data.spectrogram({}, {.spectrum = 1}));
  EXPECT_FALSE(data.spectrogram({}, {.axis = 3}));
  EXPECT_FALSE(data.spectrogram({}, {.top_hz = 0}));
}

}  // namespace
}  // namespace mavloom::analysis::vibrating
