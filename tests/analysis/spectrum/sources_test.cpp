#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "mavloom/analysis/analyze.hpp"
#include "vibrating_log.hpp"

namespace mavloom::analysis::vibrating {
namespace {

Craft humming(std::map<std::string_view, double> parameters = {}) {
  return {.tones = {{123.4, 0.2}}, .flight_s = 4, .parameters = std::move(parameters)};
}

void expect_only_the_hum(const SpectrumReport& report, double tolerance_hz = 0.1) {
  const std::vector<SpectrumPeak> peaks = gyro_x(report.peaks);
  ASSERT_EQ(peaks.size(), 1);
  EXPECT_NEAR(peaks[0].hz, 123.4, tolerance_hz);
  EXPECT_NEAR(peaks[0].amplitude, 0.2, 0.012);
}

std::string stages_in(const SpectrumReport& report) {
  std::string stages;
  for (const Spectrum& each : report.spectra)
    stages += std::to_string(each.instance).append(name_of(each.stage)).append(" ");
  return stages;
}

TEST(SpectrumSources, EachFastSourceGivesTheToneAndItsAmplitude) {
  for (const std::string_view message : {"ISBD", "GYR", "GYR1"}) {
    SCOPED_TRACE(message);
    const SpectrumReport report = spectra_of(dataflash_log(humming(), {{message}}));
    expect_only_the_hum(report);
    EXPECT_EQ(stages_in(report), "0before ");
    EXPECT_EQ(report.spectra.at(0).message, message);
    EXPECT_EQ(report.limitation, "");
  }
  for (const auto& [message, stages] : {std::pair("sensor_gyro_fifo", "0before "),
                                        {"sensor_combined", "0before "},
                                        {"vehicle_angular_velocity", "0after "}}) {
    SCOPED_TRACE(message);
    const SpectrumReport report = spectra_of(ulog_log(humming(), {{message, 800}}));
    expect_only_the_hum(report);
    EXPECT_EQ(stages_in(report), stages);
  }
}

TEST(SpectrumSources, ATextLogGivesItsBatches) {
  std::string text =
      "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n"
      "FMT, 1, 31, ISBH, QHBBHHQf, TimeUS,N,type,instance,mul,smp_cnt,SampleUS,smp_rate\n"
      "FMT, 2, 207, ISBD, QHHaaa, TimeUS,N,seqno,x,y,z\n"
      "FMT, 3, 15, ATT, Qf, TimeUS,Roll\n"
      "ATT, 10000000, 0\n"
      "ISBH, 10040000, 0, 1, 0, 1000, 512, 10000000, 1000\n";
  for (int part = 0; part < 16; ++part) {
    std::string samples;
    for (int i = 32 * part; i < 32 * (part + 1); ++i)
      samples +=
          std::to_string(std::lround(200 * std::sin(2 * std::numbers::pi * 0.1234 * i))) + " ";
    text += fmt::format("ISBD, {0}, 0, {1}, [{2}], [{2}], [{2}]\n", 10'040'000 + 32'000 * part,
                        part, samples);
  }
  const SpectrumReport report = spectra_of(text);
  expect_only_the_hum(report);
  EXPECT_EQ(stages_in(report), "0unknown ");
}

TEST(SpectrumSources, AJoinedLogGivesTheSameAsAlone) {
  const std::string bytes = dataflash_log(humming(), {{"ISBD"}});
  const log::Reader reader = reader_of(bytes);
  Report report = analyze({reader, "log"}).value();
  const log::BootSession boot = report.sessions.at(0).logged;
  EXPECT_FALSE(SpectrumData::read_joined(reader, report, 0, boot));
  report.sessions[0].joined_file = std::exchange(report.sessions[0].file, 1);
  report.sessions[0].logged = {};
  expect_only_the_hum(SpectrumData::read_joined(reader, report, 0, boot)->analyze().value());
}

TEST(SpectrumSources, NoiseHasItsPowerAndNoPeak) {
  const SpectrumData data = data_of(dataflash_log({.noise = 0.1, .flight_s = 12}, {{"ISBD"}}));
  const SpectrumReport report = data.analyze().value();
  const Spectrum& mean = report.spectra.at(0);
  const double power = std::accumulate(mean.density[2].begin(), mean.density[2].end(), 0.0);
  EXPECT_NEAR(std::sqrt(power * mean.resolution_hz), 0.1, 0.003);
  EXPECT_THAT(report.peaks, testing::IsEmpty());
  // The fewer the segments, the wilder the noise.
  for (int second = 10; second < 23; ++second) {
    const SpectrumReport brief = data.analyze({.span = Span{1.0 * second, second + 1.2}}).value();
    EXPECT_EQ(brief.spectra.size(), 1);
    EXPECT_THAT(brief.peaks, testing::IsEmpty());
  }
}

TEST(SpectrumSources, TheOptionsTellWhichSamplesAreFiltered) {
  const auto stages = [](std::string_view option, double value, const std::vector<Sampling>& all) {
    Craft craft{.flight_s = 1.5, .parameters = {{option, value}}};
    return stages_in(spectra_of(dataflash_log(craft, all), {.span = Span{0, 20}}));
  };
  const Sampling second_batch{.message = "ISBD", .instance = 1};
  EXPECT_EQ(stages("INS_LOG_BAT_OPT", 2, {{"ISBD"}}), "0after ");
  EXPECT_EQ(stages("INS_LOG_BAT_OPT", 4, {{"ISBD"}, second_batch}), "0before 0after ");
  EXPECT_EQ(stages("INS_LOG_BAT_OPT", 0, {{"ISBD"}, second_batch}), "0before 1before ");
  EXPECT_EQ(
      stages("INS_LOG_BAT_OPT", 3, {{.message = "ISBD", .rate_hz = 4000, .claimed_hz = 1000}}),
      "0before ");
  EXPECT_EQ(stages("INS_LOG_BAT_OPT", 3, {{"ISBD"}}), "0unknown ");
  EXPECT_EQ(stages("INS_RAW_LOG_OPT", 5, {{"GYR", 400}}), "0after ");
  EXPECT_EQ(stages("INS_RAW_LOG_OPT", 9, {{"GYR", 400}, {"GYR", 400, 1}}), "0before 0after ");
}

TEST(SpectrumSources, ALostPartOrHeaderOfABatchLeavesNoSeam) {
  const auto is_lost = [](std::size_t record) { return record % 23 == 17 || record == 68; };
  expect_only_the_hum(
      spectra_of(dataflash_log(humming(), {{.message = "ISBD", .is_lost = is_lost}})), 0.3);
}

TEST(SpectrumSources, BunchedStampsAndDropoutsDoNotMoveThePeak) {
  const SpectrumReport report = spectra_of(dataflash_log(
      humming(),
      {{.message = "GYR",
        .rate_hz = 1013,
        .is_lost = [](std::size_t i) { return i % 700 == 5 || (i > 3500 && i < 3777); },
        .lateness_s = [](std::size_t i) { return static_cast<double>(3 - i % 4) / 1020; }}}));
  expect_only_the_hum(report);
  EXPECT_NEAR(report.spectra.at(0).rate_hz, 1013, 0.5);
}

TEST(SpectrumSources, AFifosRateComesFromItsStamps) {
  const SpectrumReport report = spectra_of(
      ulog_log(humming(), {{.message = "sensor_gyro_fifo",
                            .rate_hz = 2050,
                            .claimed_hz = 2000,
                            .is_lost = [](std::size_t i) { return i % 150 == 77; },
                            .lateness_s = [](std::size_t i) { return i % 10 == 3 ? 0.005 : 0; }}}));
  expect_only_the_hum(report);
  EXPECT_NEAR(report.spectra.at(0).rate_hz, 2050, 1);
}

TEST(SpectrumSources, SamplesThatAreTooSlowOrBrokenAreRefusedWithAdvice) {
  const SpectrumReport slow = spectra_of(dataflash_log(humming(), {{"IMU", 50}}));
  EXPECT_THAT(slow.spectra, testing::IsEmpty());
  EXPECT_THAT(slow.limitation, testing::HasSubstr("IMU, at 50 Hz"));
  EXPECT_THAT(slow.advice, testing::HasSubstr("INS_LOG_BAT_MASK to 1 and INS_LOG_BAT_OPT to 4"));

  const SpectrumReport broken = spectra_of(ulog_log(
      humming({{"SDLOG_PROFILE", 3}}),
      {{.message = "sensor_gyro_fifo", .is_lost = [](std::size_t i) { return i % 3 == 0; }}}));
  EXPECT_THAT(broken.spectra, testing::IsEmpty());
  EXPECT_THAT(broken.limitation, testing::HasSubstr("too few in a row"));
  EXPECT_THAT(broken.advice, testing::HasSubstr("SDLOG_PROFILE to 787"));
}

TEST(SpectrumSources, TimeOnTheGroundCountsOnlyIfItIsChosen) {
  Craft craft = humming({{"INS_HNTCH_ENABLE", 0}});
  craft.ground_tones = {{60, 0.5}};
  const SpectrumData data = data_of(dataflash_log(craft, {{"ISBD"}}));
  const SpectrumReport flying = data.analyze().value();
  EXPECT_EQ(flying.period, SpectrumPeriod::flying);
  expect_only_the_hum(flying);
  EXPECT_EQ(flying.notches.size(), 1);

  const SpectrumReport ground = data.analyze({.span = Span{0, liftoff_s}}).value();
  EXPECT_NEAR(ground.peaks.at(0).hz, 60, 0.1);
  EXPECT_THAT(ground.notches, testing::IsEmpty());
  EXPECT_THAT(data.analyze({.span = Span{100, 200}})->limitation,
              testing::HasSubstr("no whole segment"));
  EXPECT_FALSE(data.analyze({.span = Span{5, 5}}));
  EXPECT_FALSE(data.analyze({.flight = 1}));
}

TEST(SpectrumSources, BootsAreNeverMixedAndTheLongestIsChosen) {
  const SpectrumData data =
      data_of(dataflash_log({.tones = {{70, 0.4}}, .flight_s = 3}, {{"ISBD"}}) +
              dataflash_log(humming(), {{"ISBD"}}));
  EXPECT_EQ(data.analyze()->session, 1);
  expect_only_the_hum(data.analyze().value());
  EXPECT_NEAR(data.analyze({.flight = 0})->peaks.at(0).hz, 70, 0.1);
}

TEST(SpectrumSources, APeakNamesARecordOfItsSamples) {
  const std::string bytes = dataflash_log(humming(), {{"ISBD"}});
  const log::ByteRange range = spectra_of(bytes).peaks.at(0).record.range;
  const log::Reader reader = reader_of(bytes);
  std::string type;
  for (const log::Record& record : reader.records()) {
    if (record.range() == range) type = record.type->name;
  }
  EXPECT_EQ(type, "ISBD");
}

}  // namespace
}  // namespace mavloom::analysis::vibrating
