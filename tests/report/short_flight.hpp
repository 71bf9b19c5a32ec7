#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "mavloom/log/writers.hpp"

namespace mavloom::test {

/// A DataFlash log with POS and VIBE at 10 Hz from 1.0 to 20.9 s. The vehicle is armed from 2 to
/// 19 s, and moves north by 1e-5 degrees a step from 47.39, 8.54. VibeX is 5, but 25 at 10 s.
inline std::string short_flight_log() {
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto text = out.define({"MSG", "QZ", "TimeUS,Message"}).value();
  const auto parameter = out.define({"PARM", "QNf", "TimeUS,Name,Value"}).value();
  const auto event = out.define({"EV", "QB", "TimeUS,Id"}).value();
  const auto position = out.define({"POS", "QLLf", "TimeUS,Lat,Lng,Alt"}).value();
  const auto vibration = out.define({"VIBE", "Qfff", "TimeUS,VibeX,VibeY,VibeZ"}).value();
  const auto write = [&](log::DataflashWriter::Type type,
                         std::initializer_list<log::Value> values) {
    EXPECT_TRUE(out.write(type, values));
  };
  constexpr int armed_event = 10;
  constexpr int disarmed_event = 11;

  write(text, {1'000'000, "ArduCopter V4.5.0 (0123abcd)"});
  write(parameter, {1'000'000, "AHRS_ORIGIN_LAT", 47.39});
  write(parameter, {1'000'000, "RTL_ALT", 1500});
  for (int step = 0; step < 200; ++step) {
    const int time_us = 1'000'000 + step * 100'000;
    write(position, {time_us, 47.39 + step * 1e-5, 8.54, 400});
    write(vibration, {time_us, step == 90 ? 25 : 5, 1, 1});
    if (step == 10) write(event, {time_us, armed_event});
    if (step == 50) write(text, {time_us, "</script> home 47.39012"});
    if (step == 180) write(event, {time_us, disarmed_event});
  }
  return bytes;
}

}  // namespace mavloom::test
