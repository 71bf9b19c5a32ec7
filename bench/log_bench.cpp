// Reads logs from memory: every field into columns, beside a plain reader that appends value after
// value; and a summary, beside a copy of the same bytes.
//
//     log_bench [LOG...]
//
// Without arguments, it makes a log of each binary format.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "log/bytes.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/pack.hpp"
#include "must.hpp"

namespace mavloom::log {
namespace {

constexpr std::size_t made_log_size = 20'000'000;

std::string make_tlog() {
  std::string out;
  wire::Encoder vehicle({1, 1});
  for (std::uint32_t ms = 1; out.size() < made_log_size; ++ms) {
    const WallTime time(std::chrono::milliseconds(1'700'000'000'000 + ms));
    const msg::Attitude attitude{.time_boot_ms = ms, .roll = 0.1F, .yawspeed = 0.2F};
    append_tlog_record(out, vehicle.pack(attitude).frame(), time);
    if (ms % 7 == 0) append_tlog_record(out, vehicle.pack(msg::Heartbeat{}).frame(), time);
  }
  return out;
}

std::string make_dataflash() {
  std::string out;
  DataflashWriter writer(out);
  const auto imu = *writer.define({"IMU", "QBffffff", "TimeUS,I,GX,GY,GZ,AX,AY,AZ", "s#EEEooo"});
  for (std::uint64_t i = 0; out.size() < made_log_size; ++i) {
    must(writer.write(imu, {i * 1000, i % 3, 0.1, 0.2, 0.3, 0.4, 0.5, -9.8}));
  }
  return out;
}

std::string make_ulog() {
  std::string out;
  UlogWriter writer(out, 0);
  must(
      writer.define("sensor", "uint64_t timestamp;float[3] gyro;float[3] accel;uint8_t clipping;"));
  const auto sensor = *writer.subscribe("sensor");
  for (std::uint64_t i = 0; out.size() < made_log_size; ++i) {
    must(writer.write(sensor, {i * 1000, 0.1, 0.2, 0.3, 0.4, 0.5, -9.8, 0}));
  }
  return out;
}

void into_columns(const Reader& reader) { benchmark::DoNotOptimize(read_tables(reader)); }

void value_by_value(const Reader& reader) {
  std::vector<std::vector<std::vector<double>>> types;
  for (const Record& record : reader.records()) {
    if (record.type->index >= types.size()) types.resize(record.type->index + 1);
    auto& columns = types[record.type->index];
    columns.resize(record.type->fields.size());
    auto column = columns.begin();
    for (const RecordField& field : record.type->fields) {
      for (std::size_t i = 0; i < field.elements(); ++i) column->push_back(record.number(field, i));
      ++column;
    }
  }
  benchmark::DoNotOptimize(types);
}

void into_summary(const Reader& reader) { benchmark::DoNotOptimize(summarize(reader)); }

void copy_bytes(const Reader& reader) {
  std::vector<std::uint8_t> block(std::size_t{1} << 17U);
  for (std::uint64_t at = 0; at < reader.size(); at += block.size()) {
    block.resize(std::min<std::uint64_t>(block.size(), reader.size() - at));
    must(reader.source().read(at, block));
    benchmark::DoNotOptimize(block);
  }
}

// Opening is part of each run, as it is of a real one.
void add_benchmarks(const std::string& name, const std::function<Result<Reader>()>& open) {
  using Job = std::pair<const char*, void (*)(const Reader&)>;
  for (const auto& [job_name, job] :
       {Job{"columns", into_columns}, Job{"value_by_value", value_by_value},
        Job{"summary", into_summary}, Job{"copy", copy_bytes}}) {
    const auto run = [open, job = job](benchmark::State& state) {
      std::size_t bytes = 0;
      for ([[maybe_unused]] auto round : state) {
        const Result<Reader> reader = open();
        if (!reader) return state.SkipWithError(reader.error().message.c_str());
        job(*reader);
        bytes += reader->size();
      }
      state.counters["s_per_100MB"] =
          benchmark::Counter(static_cast<double>(bytes) / 1e8,
                             benchmark::Counter::kIsRate | benchmark::Counter::kInvert);
    };
    benchmark::RegisterBenchmark(fmt::format("{}/{}", job_name, name).c_str(), run)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  }
}

}  // namespace
}  // namespace mavloom::log

int main(int argc, char** argv) try {
  using namespace mavloom::log;
  benchmark::Initialize(&argc, argv);
  for (const std::string& path : std::vector<std::string>(argv + 1, argv + argc)) {
    add_benchmarks(path.substr(path.rfind('/') + 1), [path] { return Reader::open(path); });
  }
  std::deque<std::string> made;
  if (argc == 1) made = {make_tlog(), make_dataflash(), make_ulog()};
  for (const std::string& log : made) {
    const auto open = [&log] { return Reader::from_bytes(as_bytes(log)); };
    add_benchmarks(std::string(name_of(open()->format())), open);
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
