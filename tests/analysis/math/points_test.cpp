#include "mavloom/analysis/points.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "analysis/scripted_flight.hpp"

namespace mavloom::analysis {
namespace {

using StoredAs = PackedColumn::Type;

// Packs the values, and expects each of them back bit for bit.
StoredAs packed_type(const std::vector<double>& values, ColumnScale scale = {}) {
  const PackedColumn column = PackedColumn::pack(values, scale);
  EXPECT_EQ(column.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) {
      EXPECT_TRUE(std::isnan(column[i])) << i;
    } else {
      EXPECT_EQ(std::bit_cast<std::uint64_t>(column[i]), std::bit_cast<std::uint64_t>(values[i]))
          << values[i];
    }
  }
  return column.type();
}

TEST(PackedColumn, TakesTheNarrowestTypeThatLosesNothing) {
  EXPECT_EQ(packed_type({0, 1, NAN, 254}), StoredAs::uint8);
  EXPECT_EQ(packed_type({255, NAN}), StoredAs::int16);
  EXPECT_EQ(packed_type({-32768, 1950}), StoredAs::int16);
  EXPECT_EQ(packed_type({0, 65534}), StoredAs::uint16);
  EXPECT_EQ(packed_type({65535, 4e9 + 1}), StoredAs::uint32);
  EXPECT_EQ(packed_type({-70'000, 123'456'789}), StoredAs::int32);
  EXPECT_EQ(packed_type({0.5, 12.17F, NAN}), StoredAs::float32);
  EXPECT_EQ(packed_type({0, -0.0}), StoredAs::float32);
  EXPECT_EQ(packed_type({0.1}), StoredAs::float64);
  EXPECT_EQ(packed_type({1, INFINITY, 1e300}), StoredAs::float64);
  EXPECT_EQ(packed_type({5e9 + 1}), StoredAs::float64);
}

TEST(PackedColumn, UsesAScaleOnlyWhereItGivesTheSameBits) {
  EXPECT_EQ(packed_type({12'170 * 1e-3, 16'799 * 1e-3, NAN}, {1, 1e-3}), StoredAs::int16);
  EXPECT_EQ(packed_type({473'977'419 / 1e7, -85'455'938 / 1e7}, {1e7, 1}), StoredAs::int32);
  EXPECT_EQ(packed_type({double{0.3F} * 57.3, double{-1.1F} * 57.3}, {1, 57.3}), StoredAs::float32);
  EXPECT_EQ(packed_type({12.170513}, {1, 1e-3}), StoredAs::float64);
  EXPECT_EQ(packed_type({1, 2}, {0, 0}), StoredAs::float64);

  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const double whole = static_cast<std::int32_t>(random()) >> (round % 32);
    packed_type({whole / 100 * 0.1, whole * 1e-3}, {100, 0.1});
    packed_type({std::bit_cast<double>(random())}, {1, -0.01});
  }
}

TEST(PackedColumn, DescribesItsStorage) {
  const PackedColumn part = PackedColumn::pack({10, 10.25, NAN, -3}, {100, 1}).slice(1, 3);
  ASSERT_EQ(part.type(), StoredAs::int16);
  EXPECT_EQ(part.size_in_bytes(), 4U);
  EXPECT_EQ(part.scale().divisor, 100);
  EXPECT_EQ(part.missing(), 32767);
  const auto* stored = static_cast<const std::int16_t*>(part.data());
  EXPECT_THAT(std::vector(stored, stored + 2), testing::ElementsAre(1025, 32767));
  EXPECT_EQ(part.with_multiplier(2)[0], 20.5);
}

TEST(Points, ASliceSharesItsStorageAndKeepsItAlive) {
  Points part;
  {
    const Points whole(
        std::vector<Point>{{1, 10, 100, 20}, {2, 11, 5'000'000'001, 300}, {3, 12, 140, 20}});
    part = whole.slice(1, 3);
    EXPECT_EQ(part.times().data(), whole.times().data() + 1);
  }
  ASSERT_EQ(part.size(), 2U);
  EXPECT_EQ(part.front().time, 2);
  EXPECT_EQ(part.front().offset, 5'000'000'001U);
  EXPECT_EQ(part.lengths()[0], 300);
  EXPECT_EQ(part.offsets()[1], 140);
  EXPECT_EQ(part.to_vector().at(1).value, 12);
  EXPECT_EQ(part.with_values(PackedColumn::pack({7, 8})).back().value, 8);
  EXPECT_TRUE(Points().slice(0, 0).to_vector().empty());
}

TEST(Points, SignalsFromTheSameRecordsShareTheirTimes) {
  for (const Dress dress : all_dresses) {
    const Flight flight = report_of(log_of(dress)).flights.at(0);
    const auto times_of = [&](std::string_view id) {
      return flight.signal(id)->points.times().data();
    };
    for (const std::string_view id : {"pitch", "tilt", "attitude.tilt"})
      EXPECT_EQ(times_of(id), times_of("roll")) << id;
    for (const std::string_view id : {"motor.4", "motor.highest", "thrust.step"})
      EXPECT_EQ(times_of(id), times_of("motor.1")) << id;
    EXPECT_EQ(flight.signal("attitude.tilt")->points.values().data(),
              flight.signal("tilt")->points.values().data());
  }
}

TEST(Points, LoggedValuesTakeNoMoreRoomThanInTheLog) {
  const Flight flight = report_of(log_of(Dress::tlog)).flights.at(0);
  const auto bytes_per_value = [&](std::string_view id) {
    const PackedColumn& values = flight.signal(id)->points.values();
    return values.size_in_bytes() / values.size();
  };
  EXPECT_EQ(bytes_per_value("roll"), 4U);
  EXPECT_EQ(bytes_per_value("battery.voltage"), 2U);
  EXPECT_EQ(bytes_per_value("motor.1"), 2U);
  EXPECT_EQ(bytes_per_value("gps.fix"), 1U);
  EXPECT_EQ(flight.signal("roll")->points.offsets().type(), StoredAs::uint32);
  EXPECT_EQ(flight.signal("roll")->points.lengths().type(), StoredAs::uint8);
}

}  // namespace
}  // namespace mavloom::analysis
