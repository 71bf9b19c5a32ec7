// log_bench MAVLOOM LOG...: every field into columns, beside a plain reader that appends value
// after value; and the program's commands, beside `cat` and the log's size.

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <vector>

#include "mavloom/log/columns.hpp"
#include "must.hpp"
#include "run_program.hpp"
#include "table.hpp"
#include "timing.hpp"

namespace mavloom::bench {
namespace {

constexpr int rounds = 3;

void read_value_by_value(const log::Reader& reader) {
  std::vector<std::vector<std::vector<double>>> types;
  for (const log::Record& record : reader.records()) {
    if (record.type->index >= types.size()) types.resize(record.type->index + 1);
    auto& columns = types[record.type->index];
    columns.resize(record.type->fields.size());
    auto column = columns.begin();
    for (const log::RecordField& field : record.type->fields) {
      for (std::size_t i = 0; i < field.elements(); ++i) column->push_back(record.number(field, i));
      ++column;
    }
  }
  must(reader.check());
}

std::string title(std::string_view work, const std::filesystem::path& log) {
  return fmt::format("{}, {} of {} MB", work, log.filename().string(),
                     std::filesystem::file_size(log) / 1'000'000);
}

void measure_columns(const std::string& log) {
  const auto seconds =
      least_seconds(rounds, {[&] { must(log::read_tables(must(log::Reader::open(log)))); },
                             [&] { read_value_by_value(must(log::Reader::open(log))); }});
  print_row(title("Every field into columns", log), seconds[0], "s",
            {"value by value", seconds[1]});
}

void measure_commands(const std::string& program, const std::string& log) {
  const auto beside_cat = [&](std::string_view work, const std::vector<std::string>& command) {
    const auto seconds =
        least_seconds(rounds, {[&] { run_program(command); }, [&] { run_program({"cat", log}); }});
    print_row(title(work, log), seconds[0], "s", {"cat", seconds[1]});
  };
  beside_cat("log summary", {program, "log", "summary", log});
  beside_cat("log dump as JSON", {program, "log", "dump", log, "--format", "jsonl"});
  print_row(title("Peak memory of analyze", log),
            run_program({program, "analyze", log, "--json"}) / 1e6, "MB",
            {"the log's size", static_cast<double>(std::filesystem::file_size(log)) / 1e6});
}

}  // namespace
}  // namespace mavloom::bench

int main(int argc, char** argv) try {
  using namespace mavloom::bench;
  if (argc < 3) throw std::runtime_error("usage: log_bench MAVLOOM LOG...");
  const std::vector<std::string> logs(argv + 2, argv + argc);
  // A child's peak of memory begins at its parent's, so the commands run while that is small.
  for (const std::string& log : logs) measure_commands(argv[1], log);
  for (const std::string& log : logs) measure_columns(log);
} catch (const std::exception& error) {
  std::fprintf(stderr, "log_bench: %s\n", error.what());
  return 1;
}
