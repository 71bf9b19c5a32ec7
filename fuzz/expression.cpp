#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "mavloom/base/text.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/report/flight_data.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {
namespace {

// An armed copter with two IMUs and a quaternion. IMU has a gap, and one roll is no number.
std::string log_for_expressions() {
  constexpr int armed_event = 10;
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto text = *out.define({"MSG", "QZ", "TimeUS,Message"});
  const auto event = *out.define({"EV", "QB", "TimeUS,Id"});
  const auto attitude = *out.define({"ATT", "Qff", "TimeUS,Roll,Pitch", "sdd", "F00"});
  const auto imu = *out.define({"IMU", "QBf", "TimeUS,I,GyrX", "s#E", "F-0"});
  const auto quaternion = *out.define({"XKQ", "Qffff", "TimeUS,Q1,Q2,Q3,Q4"});
  const auto write = [&](log::DataflashWriter::Type type,
                         std::initializer_list<log::Value> values) {
    require(out.write(type, values).has_value(), "the log can be written");
  };
  write(text, {1'000'000, "ArduCopter V4.5.0 (0123abcd)"});
  write(event, {1'000'000, armed_event});
  for (int step = 0; step < 40; ++step) {
    const int time_us = 1'000'000 + step * 100'000;
    write(attitude, {time_us, step == 5 ? std::nan("") : step, -step});
    if (step / 20 == 0 || step > 35) write(imu, {time_us, step % 2, step * 1e30});
    write(quaternion, {time_us, step % 3, 0, step % 2, 0});
  }
  return bytes;
}

reports::FlightData& data_for_expressions() {
  static const std::string bytes = log_for_expressions();
  static const wire::Bytes view{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  static auto data = reports::FlightData::read({*log::Reader::from_bytes(view), "a.bin"});
  require(data.has_value(), "the log can be read");
  return *data;
}

}  // namespace

void expression(wire::Bytes input) {
  const std::string text(text_of(input));
  const auto ask = [](const std::string& written) {
    return data_for_expressions().answer(
        "curve",
        {{"session", "0"}, {"expression", written}, {"from", "0"}, {"to", "9"}, {"buckets", "20"}});
  };
  const Result<std::string> answer = ask(text);
  if (!answer) {
    const auto& [code, message] = answer.error();
    require(code == ErrorCode::invalid_argument, "a wrong expression is no fault of the log");
    require(message.starts_with("at character "), "a refusal says where");
    return require(base::printable(message) == message, "a refusal is plain text");
  }
  const Result<std::string> bracketed = ask("( " + text + " )");
  require(bracketed ? *bracketed == *answer
                    : bracketed.error().message.find("at most") != std::string::npos,
          "parentheses change nothing, within the limits");
}

}  // namespace mavloom::fuzz
