// A number too large for any sensor is no reading. It would swallow what is added to it.

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "analysis/faults.hpp"

namespace mavloom::analysis {
namespace {

TEST(WildValues, HeightsAtTheEndDoNotClearAnImpact) {
  const Script crash = [](Moment& now) { now.fall_from(fault_time); };
  ASSERT_EQ(rule_in(report_of(log_of(Dress::ulog, crash)), "crash.impact").state,
            RuleState::triggered);
  for (const double height : {1e30, -1e30}) {
    const Report report = report_of(log_of(Dress::ulog, [&](Moment& now) {
      crash(now);
      if (now.time >= fault_time) now.height = height;
    }));
    EXPECT_EQ(rule_in(report, "crash.impact").state, RuleState::unassessable) << height;
  }
}

TEST(WildValues, OneVoltageLeavesNoTraceInLaterMeans) {
  for (const Dress dress : {Dress::dataflash, Dress::ulog}) {
    for (const bool collapses : {false, true}) {
      const Report report = report_of(log_of(dress, [&](Moment& now) {
        if (collapses && now.time >= fault_time + 10) now.voltage -= 3.4;
        if (now.is_in(21.99, 22.01)) now.voltage = 1e30;
      }));
      EXPECT_EQ(rule_in(report, "battery.sag").state,
                collapses ? RuleState::triggered : RuleState::clear);
    }
  }
}

// A quarter of the log's float fields each hold one extreme number, from some time on.
std::string with_wild_floats(const std::string& sound, std::uint32_t seed) {
  constexpr float extremes[] = {3e38F, -3e38F, 1e17F, -1e17F, 9e12F, -9e12F, 5e9F, 1e-40F};
  std::string bytes = sound;
  const Input input = input_of(sound);
  for (const log::Record& record : input.reader.records()) {
    if (record.time_origin != log::TimeOrigin::own) continue;
    const double time = filter_time(record.time_us.value_or(0));
    std::minstd_rand random(1 + seed * 1000 + record.type->index);
    random.discard(2);
    const std::size_t payload = record.offset + (record.payload.data() - record.bytes.data());
    for (const log::RecordField& field : record.type->fields) {
      const bool is_chosen = random() % 4 == 0;
      const bool has_begun = time >= static_cast<double>(random() % 70);
      const float value = extremes[random() % std::size(extremes)];
      if (!is_chosen || !has_begun) continue;
      const auto put = [&](auto number) {
        std::memcpy(&bytes.at(payload + field.offset), &number, sizeof number);
      };
      if (field.type == log::StoredType::float32) put(value);
      if (field.type == log::StoredType::float64) put(double{value});
    }
  }
  return bytes;
}

TEST(WildValues, LoseNoFlight) {
  const std::uint32_t seeds = 6 * rounds_asked_for().value_or(1);
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    const Dress dress = seed % 2 == 0 ? Dress::ulog : Dress::dataflash;
    const std::string sound =
        log_of(dress, scripted_faults()[seed / 2 % scripted_faults().size()].script);
    const std::string spoilt = with_wild_floats(sound, seed);
    ASSERT_TRUE(spoilt != sound) << "seed " << seed;
    EXPECT_FALSE(report_of(spoilt).flights.empty()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace mavloom::analysis
