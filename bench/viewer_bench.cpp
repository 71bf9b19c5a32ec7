// Opens logs as the viewer does, and answers what a page asks while its charts are panned.
//
//     viewer_bench [LOG...]
//
// Without arguments, it makes a log with two million records of RATE. A log that is given needs
// ArduPilot's RATE and ATT, and a flight.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "log/bytes.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/report/flight_data.hpp"
#include "must.hpp"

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

FlightData open_or_throw(const log::Reader& reader) {
  auto data = FlightData::read({reader, "log"});
  if (!data) throw std::runtime_error(data.error().message);
  return std::move(*data);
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

void measure_opening(benchmark::State& state, const log::Reader& reader) {
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(open_or_throw(reader));
}

void measure_first_frame(benchmark::State& state, const log::Reader& reader) {
  std::optional<FlightData> data;
  for ([[maybe_unused]] auto round : state) {
    state.PauseTiming();
    data.reset();
    data = open_or_throw(reader);
    state.ResumeTiming();
    answer_frame(*data, 1, 0);
  }
}

void measure_panned_frame(benchmark::State& state, const log::Reader& reader) {
  FlightData data = open_or_throw(reader);
  answer_frame(data, 1, 0);
  const double share = static_cast<double>(state.range(0)) / 100;
  int frame = 0;
  for ([[maybe_unused]] auto round : state) answer_frame(data, share, frame++ % frames_in_pan);
}

void add_viewer_benchmarks(const std::string& name, const Result<log::Reader>& reader) {
  if (!reader) throw std::runtime_error(reader.error().message);
  const auto add = [&](const char* job, auto measure, int iterations) {
    return benchmark::RegisterBenchmark(fmt::format("{}/{}", job, name).c_str(), measure, *reader)
        ->Unit(benchmark::kMillisecond)
        ->Iterations(iterations);
  };
  add("open", measure_opening, 1);
  add("first_frame", measure_first_frame, 1);
  add("panned_frame", measure_panned_frame, frames_in_pan)->ArgName("percent")->Arg(90)->Arg(1);
}

}  // namespace
}  // namespace mavloom::reports

int main(int argc, char** argv) try {
  using namespace mavloom;
  benchmark::Initialize(&argc, argv);
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc))
    reports::add_viewer_benchmarks(path.substr(path.rfind('/') + 1), log::Reader::open(path));
  const std::string made = argc == 1 ? reports::make_long_flight() : "";
  if (argc == 1)
    reports::add_viewer_benchmarks("made", log::Reader::from_bytes(log::as_bytes(made)));
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
