#include <gmock/gmock.h>

#include <bit>

#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/encapsulated_data.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/servo_output_raw.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/system_time.hpp"
#include "mavloom/wire/pack.hpp"
#include "reading.hpp"
#include "support/files.hpp"

namespace mavloom::log {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class TlogReader : public testing::Test {
 protected:
  template <class Message>
  void add(const Message& message, wire::Address source = {1, 1}) {
    append_tlog_record(content, wire::pack({source}, message).frame(),
                       WallTime(std::chrono::microseconds(now_us)));
    now_us += 100'000;
  }
  void add_attitude(std::uint32_t boot_ms, wire::Address source = {1, 1}) {
    add(msg::Attitude{.time_boot_ms = boot_ms}, source);
  }
  void add_heartbeat(msg::MavAutopilot autopilot, wire::Address source = {1, 1}) {
    add(msg::Heartbeat{.type = msg::MavType::fixed_wing, .autopilot = autopilot}, source);
  }

  static constexpr std::int64_t start_us = 1'700'000'000'000'000;
  std::int64_t now_us = start_us;
  std::string content;
};

TEST(LogReader, SaysWhyAFileIsNoLog) {
  const test::TempFolder folder;
  const auto error = [](const std::string& path) { return Reader::open(path).error().message; };
  EXPECT_THAT(error(folder.write("empty.bin", "")), HasSubstr("empty.bin: it is empty"));
  EXPECT_THAT(error(folder.write("notes.tlog", "FMT, as in format\nand more\n")),
              HasSubstr("not a flight log"));
  EXPECT_THAT(error(folder.write("zeros.ulg", std::string(5000, '\0'))),
              HasSubstr("not a flight log"));
  EXPECT_THAT(error(folder.write("packed.bin", "\x1F\x8B\x08 and so on")),
              HasSubstr("packed data is damaged"));
  EXPECT_THAT(error(folder.path()), HasSubstr("folder"));
  EXPECT_THAT(error(folder.path("absent")), HasSubstr("No such file"));
}

TEST_F(TlogReader, TracesAFieldToItsBytesEvenIfTrimmed) {
  add(msg::Attitude{.time_boot_ms = 7, .roll = 0.25F}, {3, 4});
  const Reading log(content);
  const Record& record = log.records.at(0);
  const RecordField& roll = *record.type->field("roll");
  EXPECT_EQ(record.source, (wire::Address{3, 4}));
  EXPECT_EQ(record.time_us, start_us);
  EXPECT_EQ(record.boot_us, 7000);
  EXPECT_EQ(record.number(roll), 0.25);
  EXPECT_EQ(roll.unit, "rad");
  EXPECT_EQ(record.position(roll), (ByteRange{22, 4}));
  EXPECT_EQ(record.position(*record.type->field("yaw")).length, 0);
  EXPECT_EQ(record.value("yaw")->number(), 0);
  EXPECT_EQ(record.frame()->as<msg::Attitude>()->roll, 0.25F);
}

TEST_F(TlogReader, EachSenderHasItsOwnEpochs) {
  add_attitude(500'000);
  add_attitude(9000, {2, 1});
  add_attitude(497'000);  // Late, by another link.
  add_attitude(2000);
  add_attitude(9300, {2, 1});
  add_attitude(2400, {2, 1});
  const Reading log(content);
  EXPECT_THAT(each(log.records, &Record::epoch), ElementsAre(0, 0, 0, 1, 0, 1));
  EXPECT_EQ(log.records[3].epoch_cause, EpochCause::reboot);
}

TEST_F(TlogReader, AShortCounterIsUnwrappedAndALongOneStartsAnEpoch) {
  add_attitude(4'294'900);
  add(msg::ServoOutputRaw{.time_usec = 4'294'960'000});
  add(msg::ServoOutputRaw{.time_usec = 100'000});
  add_attitude(0xFFFF'FFF0);
  add_attitude(84);
  const Reading log(content);
  EXPECT_EQ(log.records[2].boot_us, 4'295'067'296);
  EXPECT_THAT(each(log.records, &Record::epoch), ElementsAre(0, 0, 0, 0, 1));
  EXPECT_EQ(log.records[4].epoch_cause, EpochCause::wrap);
}

TEST_F(TlogReader, AStepOfTheReceiversClockIsNoPartOfTheDuration) {
  for (const std::int64_t step_us : {0LL, -60'000'000LL, 86'400'000'000LL}) {
    now_us += step_us;
    for (int i = 0; i < 3; ++i) add_heartbeat(msg::MavAutopilot::px4);
  }
  const Reading log(content);
  EXPECT_THAT(each(log.records, &Record::epoch), ElementsAre(0, 0, 0, 1, 1, 1, 2, 2, 2));
  const Summary summary = summarize(log.reader);
  EXPECT_EQ(summary.epochs.back().cause, EpochCause::clock_step);
  EXPECT_EQ(summary.duration_us, 600'000);
  EXPECT_TRUE(summary.gaps.empty());
}

TEST_F(TlogReader, UtcComesFromTheVehicleAndEndsWithItsEpoch) {
  add(msg::SystemTime{.time_unix_usec = 1'600'000'000'000'000, .time_boot_ms = 60'000});
  add_attitude(61'000);
  add_attitude(61'000, {2, 1});
  add_attitude(1000);
  EXPECT_THAT(
      each(Reading(content).records, &Record::utc_us),
      ElementsAre(1'600'000'000'000'000, 1'600'000'001'000'000, std::nullopt, std::nullopt));
}

TEST_F(TlogReader, ARateLeavesOutPausesAndAGapIsTheVehicles) {
  add_heartbeat(msg::MavAutopilot::ardupilotmega);
  for (std::uint32_t i = 1; i <= 60; ++i) {
    add_attitude(i * 100);
    for (int beat = 0; i == 30 && beat < 50; ++beat)
      add_heartbeat(msg::MavAutopilot::invalid, {255, 190});
  }
  const Summary summary = summarize(Reading(content).reader);
  EXPECT_EQ(summary.vehicle, "fixed wing");
  EXPECT_EQ(summary.vehicle_source, (wire::Address{1, 1}));
  EXPECT_EQ(summary.types.at(0).rate_hz, 10);
  ASSERT_EQ(summary.gaps.size(), 1);
  EXPECT_EQ(summary.gaps[0].duration_us, 5'100'000);
  EXPECT_THAT(each(summary.senders, &Summary::Sender::count), ElementsAre(61, 50));
}

TEST_F(TlogReader, ColumnsKeepSendersAndInstancesApart) {
  for (std::uint16_t i = 0; i < 1200; ++i) {
    msg::BatteryStatus battery{.id = static_cast<std::uint8_t>(i % 2),
                               .charge_state = msg::MavBatteryChargeState(i % 7)};
    battery.voltages[3] = i;
    add(battery, {i < 1100 ? 1U : 2U, 1});
    add_attitude(i + 1);
  }
  const Reading log(content);
  const auto series = or_throw(read_series(log.reader, "BATTERY_STATUS.voltages[3]"));
  EXPECT_THAT(each(series, [](const Series& one) { return one.values.size(); }),
              ElementsAre(550, 550, 50, 50));
  EXPECT_EQ(series[1].values[549], 1099);
  EXPECT_EQ(series[1].table.columns.size(), 1);
  EXPECT_EQ(series[3].table.source, (wire::Address{2, 1}));

  for (const Table& table : or_throw(read_tables(log.reader))) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const Record& record =
          *std::ranges::lower_bound(log.records, table.offsets[row], {}, &Record::offset);
      ASSERT_EQ(table.range(row), record.range());
      ASSERT_EQ(table.times_us[row], record.time_us);
      for (const Column& column : table.columns)
        ASSERT_EQ(column[row], record.number(*column.element.field, column.element.index));
    }
  }
  EXPECT_THAT(read_series(log.reader, "ATTITUDE.rol").error().message,
              HasSubstr("no ATTITUDE.rol"));
}

TEST_F(TlogReader, RefusesMoreTablesThanItsLimit) {
  for (std::uint32_t i = 0; i <= max_tables; ++i)
    add_attitude(1000, {1 + i / 255, static_cast<std::uint8_t>(1 + i % 255)});
  const Reader reader = or_throw(Reader::from_bytes(as_bytes(content)));
  EXPECT_THAT(read_tables(reader).error().message, HasSubstr("more than 65000 tables"));
}

TEST_F(TlogReader, RefusesMoreColumnsThanItsLimit) {
  constexpr std::uint32_t columns_each = 1 + sizeof msg::EncapsulatedData::data;
  for (std::uint32_t i = 0; i <= 2'000'000 / columns_each; ++i)
    add(msg::EncapsulatedData{}, {1 + i / 255, static_cast<std::uint8_t>(1 + i % 255)});
  const Reader reader = or_throw(Reader::from_bytes(as_bytes(content)));
  EXPECT_THAT(read_tables(reader).error().message, HasSubstr("2000000 columns"));
  EXPECT_TRUE(read_tables(reader, {.names = {"ENCAPSULATED_DATA.seqnr"}}));
}

TEST_F(TlogReader, AnOffsetFarIntoALogGivesWhatACursorDoes) {
  for (std::uint32_t i = 0; content.size() < 2'300'000; ++i) add_attitude(1 + i % 30'000 * 100);
  const Reading log(content);
  for (const std::size_t index :
       {log.records.size() - 1, std::size_t{5}, log.records.size() - 100}) {
    const Record& wanted = log.records[index];
    const Record found = log.reader.record_at(wanted.range().end() - 1).value();
    EXPECT_EQ(found.range(), wanted.range());
    EXPECT_EQ(found.epoch, index / 30'000);
  }
  EXPECT_FALSE(log.reader.entry_at(content.size()));
}

TEST_F(TlogReader, ParametersAreBytewiseOrCastAsTheirSenderHasIt) {
  const auto add_integer = [&](float carrier, wire::Address source) {
    add(
        msg::ParamValue{
            .param_id = "N", .param_value = carrier, .param_type = msg::MavParamType::int32},
        source);
  };
  add_integer(std::bit_cast<float>(-1), {1, 1});
  add_integer(std::bit_cast<float>(-1), {1, 1});
  add_integer(std::bit_cast<float>(0x4000'0000), {1, 1});
  add_integer(2, {2, 1});
  add_integer(std::bit_cast<float>(4001), {3, 1});
  add_integer(7, {4, 1});
  add_heartbeat(msg::MavAutopilot::px4);
  add_heartbeat(msg::MavAutopilot::ardupilotmega, {2, 1});
  const auto parameters = read_parameters(Reading(content).reader);
  EXPECT_THAT(each(parameters, &LoggedParameter::value), ElementsAre(-1, 0x4000'0000, 2, 4001, 7));
  EXPECT_EQ(parameters[1].previous, -1);
}

TEST_F(TlogReader, ChunksOfTextAreJoinedAndALostOneShows) {
  add(msg::Statustext{.text = "one ", .id = 5});
  add(msg::Statustext{.text = "other", .id = 5}, {2, 1});
  add(msg::Statustext{.text = "two ", .id = 5, .chunk_seq = 1});
  add(msg::Statustext{.text = " four", .id = 5, .chunk_seq = 3});
  add(msg::Statustext{.text = "alone"});
  add(msg::Statustext{.text = "end", .id = 6, .chunk_seq = 1});
  EXPECT_THAT(each(read_texts(Reading(content).reader), &Text::text),
              ElementsAre("one two [...] four", "other", "alone", "[...]end"));
}

TEST_F(TlogReader, ATrackPrefersTheEstimateAndHasNoPointWithoutAFix) {
  const msg::GpsRawInt fix{
      .fix_type = msg::GpsFixType::type_3d_fix, .lat = 10'000'000, .lon = 20'000'000};
  add(fix);
  add(msg::GlobalPositionInt{});
  add(msg::GlobalPositionInt{.lat = -353'632'621, .lon = 1'491'652'374, .alt = 584'090});
  add(msg::GpsRawInt{.lat = 5, .lon = 5}, {2, 1});
  add(fix, {2, 1});
  const auto track = read_track(Reading(content).reader);
  EXPECT_THAT(each(track, &TrackPoint::latitude), ElementsAre(-35.3632621, 1));
  EXPECT_EQ(track[0].altitude, 584.09);
  EXPECT_EQ(track[0].utc_us, start_us + 200'000);
}

}  // namespace
}  // namespace mavloom::log
