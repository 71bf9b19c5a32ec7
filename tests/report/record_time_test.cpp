// A record has one time: as a raw field, in the analyser's signal, in a selection and in
// an export.

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "mavloom/export/records.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/report/flight_data.hpp"
#include "mavloom/wire/pack.hpp"
#include "support/files.hpp"

namespace mavloom::reports {
namespace {

using TimesByOffset = std::map<std::uint64_t, double>;

// Twenty armed seconds over a radio that delays each frame by up to 0.24 s.
std::string jittery_tlog() {
  std::string bytes;
  std::int64_t received_us = 0;
  for (std::uint32_t step = 0; step < 200; ++step) {
    received_us = std::max<std::int64_t>(received_us, step * 100'000 + step * 7 % 13 * 20'000);
    const auto add = [&](const auto& message) {
      received_us += 3000;
      log::append_tlog_record(
          bytes, wire::pack({{1, 1}}, message).frame(),
          WallTime(std::chrono::microseconds(1'700'000'000'000'000 + received_us)));
    };
    add(msg::Heartbeat{.type = msg::MavType::quadrotor,
                       .autopilot = msg::MavAutopilot::ardupilotmega,
                       .base_mode = msg::MavModeFlag::safety_armed});
    add(msg::Attitude{.time_boot_ms = 60'000 + step * 100});
    add(msg::SysStatus{.voltage_battery = static_cast<std::uint16_t>(12'000 - step)});
  }
  return bytes;
}

TimesByOffset plotted_times(FlightData& data, std::string_view question, QueryValues values) {
  const analysis::Span span = data.report().flights.at(0).armed;
  values.insert({{"from", std::to_string(span.begin)},
                 {"to", std::to_string(span.end)},
                 {"buckets", "2000"}});
  const auto curve = nlohmann::json::parse(data.answer(question, values).value());
  TimesByOffset times;
  for (std::size_t i = 0; i < curve["times"].size(); ++i)
    times[curve["offsets"][i]] = curve["times"][i];
  return times;
}

std::set<std::uint64_t> exported_offsets(const log::Reader& reader, double from_s, double to_s) {
  const auto since_boot = [](double seconds) {
    return log::TimeBound{std::llround(seconds * 1e6), true};
  };
  std::stringstream lines;
  const auto sink = [&](std::string_view text) {
    lines << text;
    return Result<>();
  };
  EXPECT_TRUE(exports::write_records(
      reader, sink,
      {.format = exports::RecordFormat::json_lines,
       .selection = {
           .types = {"SYS_STATUS"}, .from = since_boot(from_s), .to = since_boot(to_s)}}));
  std::set<std::uint64_t> offsets;
  for (std::string line; std::getline(lines, line);)
    offsets.insert(nlohmann::json::parse(line)["offset"].get<std::uint64_t>());
  return offsets;
}

void expect_one_time_for_voltage(const std::string& path) {
  const log::Reader reader = log::Reader::open(path).value();
  FlightData data = FlightData::read({reader, "a.tlog"}).value();
  const std::string session = std::to_string(data.report().flights.at(0).session);
  const auto streams =
      nlohmann::json::parse(data.answer("streams", {{"session", session}}).value());
  std::size_t stream = 0;
  while (streams.at(stream)["name"] != "SYS_STATUS") ++stream;

  const TimesByOffset field = plotted_times(
      data, "field",
      {{"session", session}, {"stream", std::to_string(stream)}, {"name", "voltage_battery"}});
  const TimesByOffset signal =
      plotted_times(data, "signal", {{"flight", "0"}, {"id", "battery.voltage"}});
  ASSERT_GE(signal.size(), 10U);
  for (const auto& [offset, time] : signal) EXPECT_EQ(field.at(offset), time) << offset;

  const auto first = std::next(signal.begin(), 3);
  const auto second = std::next(first);
  std::set<std::uint64_t> exported = exported_offsets(reader, first->second, second->second);
  // Each of the log's other boots may have records at these times too.
  const log::BootSession& boot = data.report().sessions[data.report().flights[0].session].logged;
  std::erase_if(exported, [&](std::uint64_t offset) { return !boot.holds(offset); });
  EXPECT_EQ(exported, (std::set{first->first, second->first}));
}

TEST(RecordTime, IsTheSameEverywhereDespiteALinksJitter) {
  const test::TempFolder folder;
  expect_one_time_for_voltage(folder.write("a.tlog", jittery_tlog()));
}

TEST(RecordTime, IsTheSameEverywhereInARealRadioLog) {
  SKIP_WITHOUT_SHARED();
  expect_one_time_for_voltage(
      test::shared_path("corpus/tlog/mavproxy-2015-copter-sik-battery.tlog"));
}

}  // namespace
}  // namespace mavloom::reports
