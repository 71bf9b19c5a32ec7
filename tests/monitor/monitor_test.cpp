#include "mavloom/monitor/monitor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/encapsulated_data.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/named_value_float.hpp"
#include "mavloom/messages/radio.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/messages/setup_signing.hpp"
#include "mavloom/messages/statustext.hpp"
#include "support/frames.hpp"

namespace mavloom::monitor {
namespace {

using namespace std::chrono_literals;

constexpr wire::Address sik{51, 68};
constexpr msg::Attitude full_attitude{.roll = 0.25F, .yawspeed = 1};  // 40 bytes as a frame.

class Monitoring : public testing::Test {
 protected:
  template <class T>
  void hear(const T& message, wire::Address from = {1, 1}) {
    monitor.observe(test::frame_of(message, from, sequence++).frame(), now);
  }
  void stream(int frames, Duration interval) {
    for (int i = 0; i < frames; ++i) {
      now += interval;
      hear(full_attitude);
    }
  }
  Snapshot look(Duration later = 0s) { return monitor.snapshot(totals, now += later); }
  nlohmann::json look_at_json() { return nlohmann::json::parse(to_json(look())); }
  std::optional<double> errors_after(Duration later, std::uint16_t errors,
                                     wire::Address from = sik) {
    now += later;
    hear(msg::RadioStatus{.rxerrors = errors}, from);
    return look().radio.value().rx_errors_per_s;
  }

  Monitor monitor{dialect::Dialect::builtin()};
  LinkTotals totals{.tx_bytes = 0};
  Instant now{1h};
  std::uint8_t sequence = 0;
};

TEST_F(Monitoring, LinkRatesAreDifferencesOverAtLeastASecond) {
  totals = {5000, 700, 30};
  EXPECT_EQ(look().rx_bytes_per_s, std::nullopt) << "the first is only a baseline";
  totals = {6000, 700, 31};
  EXPECT_EQ(look(999ms).rx_bytes_per_s, std::nullopt);
  totals = {7000, 721, 34};
  const Snapshot snapshot = look(1ms);
  EXPECT_EQ(snapshot.rx_bytes_per_s, 2000);
  EXPECT_EQ(snapshot.tx_bytes_per_s, 21);
  EXPECT_EQ(snapshot.parse_errors_per_s, 4);
  EXPECT_EQ(look(2s).rx_bytes_per_s, 1000 / 2.001);
  EXPECT_EQ(look(2s).rx_bytes_per_s, 0);
}

TEST_F(Monitoring, AFallingTotalIsANewBaseline) {
  totals.rx_bytes = 5000;
  look();
  totals.rx_bytes = 10;
  EXPECT_EQ(look(2s).rx_bytes_per_s, std::nullopt);
}

TEST_F(Monitoring, ARowHasItsCountRatesJitterAndAge) {
  stream(5, 100ms);
  EXPECT_EQ(look().rows.at(0).hz, std::nullopt) << "less than a second was measured";
  for (int i = 0; i < 50; ++i) {
    stream(1, 80ms);
    stream(1, 120ms);
  }
  const Row row = look(30ms).rows.at(0);
  EXPECT_EQ(row.name, "ATTITUDE");
  EXPECT_EQ(row.count, 105);
  EXPECT_NEAR(row.hz.value(), 10, 0.1);
  EXPECT_NEAR(row.bytes_per_s.value(), 400, 4);
  EXPECT_NEAR(to_seconds(row.jitter.value()), 0.020, 0.001);
  EXPECT_EQ(row.age, 30ms);
  EXPECT_EQ(row.share, 1);
}

TEST_F(Monitoring, SlowStreamsReadSteadily) {
  for (const Duration interval : {1s, 10s}) {
    monitor.restart();
    stream(2, interval);
    for (int i = 0; i < 20; ++i) {
      EXPECT_DOUBLE_EQ(look(interval / 4).rows.at(0).hz.value(), 1 / to_seconds(interval));
      if (i % 4 == 3) hear(full_attitude);
    }
  }
}

TEST_F(Monitoring, TheRateFollowsAChangeAndIgnoresBursts) {
  stream(100, 20ms);
  for (int burst = 0; burst < 20; ++burst) {
    stream(1, 250ms);
    stream(4, 0ms);
  }
  EXPECT_NEAR(look().rows.at(0).hz.value(), 20, 0.01);
}

TEST_F(Monitoring, BytesIncludeTheSignature) {
  test::ByteVector bytes = test::bytes_of(test::frame_of(full_attitude));
  bytes[2] = wire::signed_flag;
  bytes.resize(bytes.size() + wire::signature_size);
  for (int i = 0; i < 3; ++i) {
    monitor.observe({bytes.data(), &msg::Attitude::message_spec}, now += 1s);
  }
  EXPECT_EQ(look().rows.at(0).bytes_per_s, 53);
}

TEST_F(Monitoring, AStaleRowKeepsItsFieldsAndCount) {
  stream(20, 100ms);
  for (const Duration age : {2s, 4s}) {
    const Row row = look(2s).rows.at(0);
    EXPECT_TRUE(row.is_stale);
    EXPECT_EQ(row.hz, 0);
    EXPECT_EQ(row.bytes_per_s, 0);
    EXPECT_EQ(row.age, age);
    EXPECT_EQ(row.count, 20);
    EXPECT_EQ(row.fields().at(1).text, "0.25 rad");
  }
}

TEST_F(Monitoring, EachSourceMessageAndInstanceHasARow) {
  hear(msg::BatteryStatus{.id = 1});
  hear(msg::BatteryStatus{.id = 0});
  hear(msg::BatteryStatus{.id = 1});
  hear(msg::BatteryStatus{.id = 1}, {2, 1});
  hear(msg::NamedValueFloat{.name = "Depth"}, {2, 1});
  std::string rows;
  for (const Row& row : look().rows) {
    rows += std::to_string(row.source.system) + ":" + row.instance.value() + "x" +
            std::to_string(row.count) + " ";
  }
  EXPECT_EQ(rows, "1:0x1 1:1x2 2:1x1 2:Depthx1 ");
}

TEST_F(Monitoring, ASnapshotDoesNotChange) {
  hear(full_attitude);
  const Snapshot before = look();
  const std::string json = to_json(before);
  hear(msg::Attitude{.roll = 2});
  monitor = Monitor(dialect::Dialect::builtin());
  EXPECT_EQ(to_json(before), json);
}

TEST_F(Monitoring, TheTableIsBoundedAndSaysWhenItCut) {
  for (std::uint8_t system = 1; system <= 200; ++system) {
    for (std::uint8_t component = 1; component <= 3; ++component) {
      hear(msg::Heartbeat{}, {system, component});
    }
  }
  hear(msg::Heartbeat{});
  const Snapshot snapshot = look();
  EXPECT_EQ(snapshot.rows.size(), 512);
  EXPECT_EQ(snapshot.frames_without_row, 88);
  EXPECT_EQ(snapshot.rows[0].count, 2);
}

TEST_F(Monitoring, InventedRowsGiveWayOnceSilentAndALiveOneStays) {
  hear(full_attitude);
  for (unsigned i = 1; i < max_rows; ++i) hear(full_attitude, {2 + i / 200, std::uint8_t(i % 200)});
  stream(9, 1s);
  hear(full_attitude, {200, 1});
  EXPECT_EQ(look().frames_without_row, 1);
  stream(1, 1s);
  hear(full_attitude, {200, 1});
  const Snapshot snapshot = look();
  EXPECT_EQ(snapshot.rows.size(), max_rows);
  EXPECT_EQ(snapshot.rows.front().count, 11);
  EXPECT_EQ(snapshot.rows.back().source.system, 200);
  EXPECT_EQ(snapshot.frames_without_row, 2);
}

TEST_F(Monitoring, UnknownIdsCannotCrowdOutMessages) {
  for (int i = 0; i < 600; ++i) {
    const test::ByteVector bytes = test::unknown_frame({1U + i / 200, std::uint8_t(1 + i % 200)});
    monitor.observe({bytes.data(), nullptr}, now);
  }
  hear(full_attitude, {9, 9});
  const Snapshot snapshot = look();
  EXPECT_EQ(snapshot.rows.front().name, "UNKNOWN_703710");
  EXPECT_TRUE(snapshot.rows.front().fields().empty());
  EXPECT_EQ(snapshot.rows.back().name, "ATTITUDE");
  EXPECT_EQ(snapshot.loss.size(), 1);
}

TEST_F(Monitoring, ALongFieldIsCutAndSaysSo) {
  msg::EncapsulatedData data;
  data.data.fill(200);
  hear(data);
  const FieldText field = look().rows.at(0).fields().at(1);
  EXPECT_TRUE(field.is_cut);
  EXPECT_EQ(field.text.substr(511), "…");
  EXPECT_EQ(look_at_json()["messages"][0]["display"]["data"]["cut"], true);
}

TEST_F(Monitoring, ASigningKeyIsNotKept) {
  msg::SetupSigning setup{.target_system = 7};
  setup.secret_key.fill(0xAB);
  hear(setup);
  EXPECT_EQ(std::ranges::count(look().rows.at(0).payload, 0xAB), 0);
  const nlohmann::json fields = look_at_json()["messages"][0]["fields"];
  EXPECT_TRUE(fields.at("secret_key").is_null());
  EXPECT_EQ(fields["target_system"], 7);
}

TEST_F(Monitoring, LossComesFromSequenceNumbers) {
  hear(full_attitude);
  sequence += 3;
  hear(full_attitude);
  monitor.observe_unreadable(test::frame_of(full_attitude, {1, 1}, sequence++).frame(), now);
  hear(full_attitude);
  EXPECT_EQ(look_at_json()["loss"].dump(), R"([{"lost":3,"received":4,"source":"1/1"}])");
}

TEST_F(Monitoring, RadioReadingsAreRawFromAnySourceAndEitherMessage) {
  hear(msg::Radio{.rssi = 190, .remrssi = 254, .txbuf = 100, .noise = 0, .fixed = 3}, {7, 9});
  const nlohmann::json radio = look_at_json()["radio"];
  EXPECT_EQ(radio["source"], "7/9");
  EXPECT_EQ(radio["rssi"], 190);
  EXPECT_EQ(radio["remrssi"], 254);
  EXPECT_EQ(radio["txbuf"], 100);
  EXPECT_EQ(radio["noise"], 0) << "zero is a reading";
  EXPECT_EQ(radio["fixed"], 3);
}

TEST_F(Monitoring, UnavailableRadioReadingsAreNull) {
  hear(msg::RadioStatus{.rssi = 255, .remrssi = 255, .txbuf = 101, .noise = 255, .remnoise = 255});
  const nlohmann::json radio = look_at_json()["radio"];
  for (const char* key :
       {"rssi", "remrssi", "txbuf", "noise", "remnoise", "rx_errors_per_s", "tx_errors_per_s"}) {
    EXPECT_TRUE(radio.at(key).is_null()) << key;
  }
  EXPECT_TRUE(look(3s).radio);
  EXPECT_FALSE(look(1ms).radio);
  EXPECT_TRUE(look_at_json().at("radio").is_null());
}

TEST_F(Monitoring, ARadioThatSendsBothIsCountedOnce) {
  for (const bool legacy_first : {true, false}) {
    monitor = Monitor(dialect::Dialect::builtin());
    for (std::uint16_t errors = 0; errors < 50; errors += 10) {
      now += 970ms;
      if (legacy_first) hear(msg::Radio{.rxerrors = errors}, sik);
      now += 15ms;
      hear(msg::RadioStatus{.rxerrors = errors}, sik);
      now += 15ms;
      if (!legacy_first) hear(msg::Radio{.rxerrors = errors}, sik);
    }
    EXPECT_EQ(look().radio.value().reports, 5);
    EXPECT_EQ(look().radio.value().rx_errors_per_s, 10);
  }
}

TEST_F(Monitoring, RadioErrorsAreADifferenceOverTheTimeBetweenReports) {
  EXPECT_EQ(errors_after(0s, 100), std::nullopt);
  EXPECT_EQ(errors_after(2s, 110), 5);
  EXPECT_EQ(errors_after(0s, 111), 5) << "delivered together";
  EXPECT_EQ(errors_after(1s, 112), 2);
  EXPECT_EQ(errors_after(1s, 112), 0);
  EXPECT_EQ(errors_after(1s, 4), std::nullopt) << "a falling counter";
  EXPECT_EQ(errors_after(500ms, 5), 2);
  EXPECT_EQ(errors_after(4s, 50), std::nullopt) << "a stale interval";
  EXPECT_EQ(errors_after(1s, 53), 3);
  EXPECT_EQ(errors_after(1s, 60, {52, 68}), std::nullopt) << "a new source";
  EXPECT_EQ(errors_after(1s, 67, {52, 68}), 7);
}

TEST_F(Monitoring, RestartingClearsTheBaselines) {
  look();
  stream(20, 100ms);
  errors_after(0s, 10);
  monitor.restart();
  sequence += 9;
  totals.rx_bytes = 99999;
  EXPECT_EQ(errors_after(1s, 90), std::nullopt);
  stream(1, 100ms);
  const Snapshot snapshot = look();
  EXPECT_EQ(snapshot.rx_bytes_per_s, std::nullopt);
  EXPECT_EQ(snapshot.rows.at(0).hz, std::nullopt);
  EXPECT_EQ(snapshot.rows.at(0).count, 21);
  EXPECT_EQ(snapshot.loss.at(0).lost, 0);
}

TEST_F(Monitoring, AReadErrorClearsLiveReadingsSaysSoAndRecovers) {
  look();
  stream(20, 100ms);
  errors_after(0s, 10);
  monitor.fail("Input/output error");
  look();
  const Snapshot failed = look(5s);
  EXPECT_EQ(failed.error, "Input/output error");
  EXPECT_FALSE(failed.rx_bytes_per_s || failed.radio || failed.rows.at(0).hz);
  EXPECT_EQ(failed.rows.at(0).count, 20);

  monitor.restart();
  look();
  stream(20, 100ms);
  const Snapshot recovered = look();
  EXPECT_FALSE(recovered.error);
  EXPECT_EQ(recovered.rx_bytes_per_s, 0);
  EXPECT_NEAR(recovered.rows.at(0).hz.value(), 10, 0.01);
}

TEST_F(Monitoring, JsonHasRawFieldsUnitsEnumNamesAndStrictText) {
  hear(msg::Heartbeat{.type = msg::MavType::quadrotor});
  hear(full_attitude);
  hear(msg::Statustext{.text = "\x1b[2J\xff"});
  const nlohmann::json rows = look_at_json()["messages"];
  EXPECT_EQ(rows[0]["source"], "1/1");
  EXPECT_EQ(rows[0]["fields"]["type"], 2);
  EXPECT_EQ(rows[0]["display"]["type"].dump(), R"({"enum":"MAV_TYPE","text":"QUADROTOR"})");
  EXPECT_EQ(rows[1]["fields"]["roll"], 0.25);
  EXPECT_EQ(rows[1]["display"]["roll"]["units"], "rad");
  EXPECT_EQ(rows[2]["fields"]["text"], "\x1b[2J\uFFFD");
  EXPECT_EQ(rows[2]["display"]["text"]["text"].get<std::string>().find('\x1b'), std::string::npos);
}

}  // namespace
}  // namespace mavloom::monitor
