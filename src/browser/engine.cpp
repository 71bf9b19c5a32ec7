#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/log/log_files.hpp"
#include "mavloom/report/flight_data.hpp"
#include "mavloom/report/html.hpp"
#include "os/browser/host.hpp"

// What the web app's worker calls. It passes each text by `add_argument`, then makes the call,
// which takes them all and ends with one `host::reply`. A worker opens logs only once.

namespace mavloom::browser {
namespace {

// This was measured on logs of 100 MB.
constexpr std::uint64_t memory_per_log_byte = 3;
// The allocator cannot ask for 2 GiB at once.
constexpr std::uint64_t max_growth_bytes = 2'000'000'000;

// A WebAssembly instance is the object that these belong to.
std::vector<std::string> next_arguments;
std::vector<analysis::Input> open_logs;
std::optional<reports::FlightData> flight_data;

void reply(const Result<std::string>& result) {
  const std::string& text = result ? *result : result.error().message;
  os::host::reply(result.has_value(), text.data(), text.size());
}

// Each growth of the memory costs the browser a collection of its garbage, so one large step saves
// a fifth of the time. A browser that refuses it may still grant the smaller steps.
void grow_memory_for(std::uint64_t log_bytes) {
  const std::uint64_t wanted = std::min(log_bytes * memory_per_log_byte, max_growth_bytes);
  void* volatile room = std::malloc(wanted);
  std::free(room);
}

Result<std::string> open_readers(const std::vector<std::string>& names) {
  std::uint64_t size = 0;
  for (const std::string& path : log::expand_archives(names, dialect::Dialect::builtin().table())) {
    auto reader = log::Reader::open(path);
    if (!reader) return fail(reader.error());
    size += reader->size();
    open_logs.push_back({std::move(*reader), path});
  }
  grow_memory_for(size);
  return std::to_string(size);
}

}  // namespace

/// Returns where to write the next argument's `size` bytes.
MAVLOOM_EXPORT("addArgument") char* add_argument(std::size_t size) {
  return next_arguments.emplace_back(size, '\0').data();
}

/// Takes the names of the files, unpacks them, and replies with the size of their logs.
MAVLOOM_EXPORT("open") void open() { reply(open_readers(std::exchange(next_arguments, {}))); }

MAVLOOM_EXPORT("analyze") void analyze() {
  auto data = reports::FlightData::read(open_logs, {.use_threads = false});
  if (!data) return reply(fail(data.error()));
  flight_data = std::move(*data);
  reply(std::string());
}

/// Takes a question of `reports::FlightData`, then the name and the text of each of its values.
MAVLOOM_EXPORT("answer") void answer() {
  const std::vector<std::string> texts = std::exchange(next_arguments, {});
  reports::QueryValues values;
  for (std::size_t at = 1; at + 1 < texts.size(); at += 2) values[texts[at]] = texts[at + 1];
  reply(flight_data.value().answer(texts.at(0), values));
}

MAVLOOM_EXPORT("saveReport") void save_report(bool with_location) {
  using enum reports::ReportLocation;
  const auto logs = flight_data.value().logs();
  const auto html_of = [&](const analysis::Report& report) {
    return reports::html_report(report, logs, with_location ? included : left_out);
  };
  // The page gives a log without a vehicle bare sessions, which are no part of its report.
  const analysis::Report& shown = flight_data->report();
  const bool may_be_bare = shown.flights.empty() && logs.size() == 1;
  reply(may_be_bare ? analysis::analyze(logs.front()).and_then(html_of) : html_of(shown));
}

}  // namespace mavloom::browser
