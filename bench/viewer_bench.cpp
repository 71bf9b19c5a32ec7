// Opens logs as the viewer does, and answers what a page asks while its charts are panned.
//
//     viewer_bench [LOG...]
//
// Without arguments, it makes a log with two million records of RATE. A log that is given needs
// ArduPilot's RATE and ATT, and a flight.

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "log/bytes.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/report/flight_data.hpp"
#include "must.hpp"
#include "table.hpp"
#include "timing.hpp"

namespace mavloom::reports {
namespace {

constexpr int made_rate_records = 2'000'000;
constexpr int chart_width_px = 1400;
constexpr int frames_in_pan = 100;

// These are the lines of ten charts: fields, signals and expressions.
constexpr std::array charted{"RATE.R",
                             "RATE.RDes",
                             "RATE.P",
                             "ATT.Roll",
                             "roll",
                             "pitch",
                             "RATE.RDes - RATE.R",
                             "hypot(RATE.R, RATE.P)",
                             "RATE.R - deriv(ATT.Roll)",
                             "smooth(abs(RATE.P), 0.5)"};

std::string make_long_flight() {
  constexpr int armed_event = 10;
  std::string out;
  log::DataflashWriter writer(out);
  const auto text = *writer.define({"MSG", "QZ", "TimeUS,Message"});
  const auto event = *writer.define({"EV", "QB", "TimeUS,Id"});
  const auto rate = *writer.define({"RATE", "Qffff", "TimeUS,RDes,R,PDes,P"});
  const auto attitude = *writer.define({"ATT", "Qfff", "TimeUS,Roll,Pitch,Yaw"});
  must(writer.write(text, {1'000'000, "ArduCopter V4.5.0 (0123abcd)"}));
  must(writer.write(event, {1'000'000, armed_event}));
  for (int i = 0; i < made_rate_records; ++i) {
    const std::int64_t time_us = 1'000'000 + std::int64_t{i} * 2500;
    const double swing = std::sin(i * 0.001);
    const double noise = std::sin(i * 1.7);
    must(writer.write(rate, {time_us, swing, swing + noise, -swing, noise - swing}));
    if (i % 4 == 0) must(writer.write(attitude, {time_us, swing, -swing, 0}));
  }
  return out;
}

// The window is `share` of the session, and moves from its start to its end over the frames.
void answer_frame(FlightData& data, double share, int frame) {
  const analysis::Span span = data.report().sessions.front().span;
  const double from = span.begin + span.length() * (1 - share) * frame / frames_in_pan;
  for (const char* expression : charted) {
    const auto answer = data.answer("curve", {{"session", "0"},
                                              {"expression", expression},
                                              {"from", std::to_string(from)},
                                              {"to", std::to_string(from + span.length() * share)},
                                              {"buckets", std::to_string(chart_width_px)}});
    if (!answer) throw std::runtime_error(answer.error().message);
  }
}

void measure(const std::string& name, const log::Reader& reader) {
  const auto print = [&](std::string_view work, int count, const std::function<void()>& job) {
    bench::print_row(fmt::format("The viewer {}, {}", work, name),
                     1e3 * bench::wall_seconds(job) / count, "ms");
  };
  std::unique_ptr<FlightData> data;
  print("opens", 1,
        [&] { data = std::make_unique<FlightData>(must(FlightData::read({reader, "log"}))); });
  print("answers ten lines", 1, [&] { answer_frame(*data, 1, 0); });
  for (const int percent : {90, 1}) {
    print(fmt::format("pans them with {}% in view", percent), frames_in_pan, [&] {
      for (int frame = 0; frame < frames_in_pan; ++frame)
        answer_frame(*data, percent / 100.0, frame);
    });
  }
}

}  // namespace
}  // namespace mavloom::reports

int main(int argc, char** argv) try {
  using namespace mavloom;
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc))
    reports::measure(path.substr(path.rfind('/') + 1), must(log::Reader::open(path)));
  if (argc > 1) return 0;
  const std::string made = reports::make_long_flight();
  reports::measure("a long flight", must(log::Reader::from_bytes(log::as_bytes(made))));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
