#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "dialect/fields_json.hpp"
#include "mavloom/dialect/dialect.hpp"

namespace mavloom::dialect {
namespace {

class Fields : public testing::Test {
 protected:
  static const Field& field(std::string_view message, std::string_view name) {
    return *Dialect::builtin().message(message)->field(name);
  }

  std::string shown(std::string_view message, std::string_view name, double value) {
    payload = {};
    EXPECT_TRUE(field(message, name).set_number(payload, value));
    return field(message, name).display(payload);
  }

  std::array<std::uint8_t, 255> payload{};
};

TEST_F(Fields, TrimmedBytesReadAsZero) {
  const std::array<std::uint8_t, 2> sent{0x34, 0x12};
  EXPECT_EQ(field("ATTITUDE", "time_boot_ms").integer(sent), 0x1234);
  EXPECT_EQ(field("ATTITUDE", "time_boot_ms").integer(sent, 1), 0);
  EXPECT_EQ(field("ATTITUDE", "yaw").number(sent), 0);
  EXPECT_EQ(field("STATUSTEXT", "text").text(sent), "\x12");
  EXPECT_EQ(field("PARAM_VALUE", "param_id").text(sent), "");
  EXPECT_EQ(field("ATTITUDE", "time_boot_ms").bits({}), 0U);
}

TEST_F(Fields, IntegersAreExactAtTheirLimits) {
  const Field& wide = field("TIMESYNC", "tc1");
  for (const std::int64_t value : {INT64_MIN, INT64_MAX - 1, std::int64_t{-1}}) {
    ASSERT_TRUE(wide.set_integer(payload, value));
    EXPECT_EQ(wide.integer(payload), value);
  }
  const Field& narrow = field("SYS_STATUS", "battery_remaining");
  ASSERT_TRUE(narrow.set_integer(payload, -128));
  EXPECT_EQ(narrow.number(payload), -128);
  EXPECT_EQ(narrow.bits(payload), 0x80U);
  ASSERT_TRUE(field("SYSTEM_TIME", "time_unix_usec").set_bits(payload, UINT64_MAX - 1));
  EXPECT_EQ(field("SYSTEM_TIME", "time_unix_usec").display(payload), "18446744073709551614 us");
}

TEST_F(Fields, WhatDoesNotFitIsRefusedAndNothingIsWritten) {
  const Field& small = field("SYS_STATUS", "battery_remaining");
  EXPECT_FALSE(small.set_integer(payload, 128));
  EXPECT_FALSE(small.set_integer(payload, -129));
  EXPECT_FALSE(small.set_integer(payload, 1, 1));
  EXPECT_FALSE(small.set_integer(std::span(payload).first(small.offset), 1));
  for (const double value : {0.5, 1e19, 1e300, std::nan(""), -HUGE_VAL}) {
    EXPECT_FALSE(small.set_number(payload, value)) << value;
  }
  EXPECT_FALSE(small.set_text(payload, "1"));
  EXPECT_FALSE(field("SYSTEM_TIME", "time_unix_usec").set_integer(payload, -1));
  EXPECT_FALSE(field("SYS_STATUS", "load").set_integer(payload, 65536));
  EXPECT_FALSE(field("ATTITUDE", "roll").set_number(payload, 1e300));
  EXPECT_FALSE(field("PARAM_VALUE", "param_id").set_text(payload, "SEVENTEEN_LETTERS"));
  EXPECT_EQ(payload, decltype(payload){});
}

TEST_F(Fields, TextMayFillItsFieldAndIsShownPrintable) {
  payload.fill('x');
  const Field& id = field("PARAM_VALUE", "param_id");
  EXPECT_EQ(id.text(payload), std::string(16, 'x'));
  ASSERT_TRUE(id.set_text(payload, "a\x01z"));
  EXPECT_EQ(id.display(payload), "a\\x01z");
  EXPECT_EQ(payload[id.offset + 15], 0);
  EXPECT_EQ(payload[id.offset + 16], 'x');
}

TEST_F(Fields, DisplayHasUnitsAndNames) {
  EXPECT_EQ(shown("ATTITUDE", "roll", 0.1), "0.1 rad");
  EXPECT_EQ(shown("HEARTBEAT", "type", 2), "QUADROTOR");
  EXPECT_EQ(shown("HEARTBEAT", "type", 250), "250");
  EXPECT_EQ(shown("HEARTBEAT", "base_mode", 0x81), "SAFETY_ARMED|CUSTOM_MODE_ENABLED");
  EXPECT_EQ(shown("HEARTBEAT", "base_mode", 0), "0");
  EXPECT_EQ(shown("ESTIMATOR_STATUS", "flags", 0x8001), "ATTITUDE|0x8000");
  EXPECT_EQ(shown("BATTERY_STATUS", "voltages_ext", 4200), "[4200, 0, 0, 0] mV");
}

TEST_F(Fields, ReservedValuesAreInvalid) {
  EXPECT_EQ(shown("SYS_STATUS", "voltage_battery", 65535), "65535 (invalid)");
  EXPECT_EQ(shown("SYS_STATUS", "voltage_battery", 65534), "65534 mV");
  EXPECT_EQ(shown("SYS_STATUS", "current_battery", -1), "-1 (invalid)");

  const Field& cells = field("BATTERY_STATUS", "voltages");
  ASSERT_TRUE(cells.set_integer(payload, 65535, 1));
  EXPECT_FALSE(cells.is_invalid(payload, 0));
  EXPECT_TRUE(cells.is_invalid(payload, 1));

  const Field& covariance = field("ODOMETRY", "pose_covariance");
  EXPECT_FALSE(covariance.is_invalid(payload, 5));
  ASSERT_TRUE(covariance.set_number(payload, std::nan("")));
  EXPECT_TRUE(covariance.is_invalid(payload, 5));
  EXPECT_EQ(covariance.integer(payload), 0);
}

TEST_F(Fields, JsonHoldsRawValuesInTheXmlsOrder) {
  const auto json_of = [&](std::string_view message) {
    std::string text;
    base::JsonWriter json(text);
    write_fields(json, *Dialect::builtin().message(message), payload);
    payload = {};
    return text;
  };
  ASSERT_TRUE(field("NAMED_VALUE_FLOAT", "name").set_text(payload, "a\"b"));
  ASSERT_TRUE(field("NAMED_VALUE_FLOAT", "value").set_number(payload, 0.1));
  EXPECT_EQ(json_of("NAMED_VALUE_FLOAT"), R"({"time_boot_ms":0,"name":"a\"b","value":0.1})");

  ASSERT_TRUE(field("TIMESYNC", "tc1").set_integer(payload, -5));
  EXPECT_EQ(json_of("TIMESYNC"), R"({"tc1":-5,"ts1":0,"target_system":0,"target_component":0})");

  ASSERT_TRUE(field("ARRAY_TEST_1", "ar_u32").set_integer(payload, UINT32_MAX, 3));
  EXPECT_EQ(json_of("ARRAY_TEST_1"), R"({"ar_u32":[0,0,0,4294967295]})");
}

}  // namespace
}  // namespace mavloom::dialect
