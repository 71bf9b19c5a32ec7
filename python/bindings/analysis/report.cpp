#include "mavloom/analysis/report.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "bindings/analysis/parts.hpp"
#include "bindings/errors.hpp"
#include "bindings/logs/pass.hpp"
#include "bindings/text.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/analysis/thresholds.hpp"
#include "mavloom/analysis/verdict_text.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/os/output_file.hpp"
#include "mavloom/report/html.hpp"

namespace mavloom::python {
namespace {

using analysis::Report;

// A rule's id, its threshold and its hold time.
using RuleChange = std::tuple<std::string, std::optional<double>, std::optional<double>>;
using ReportColumns = nanobind::typed<nanobind::dict, nanobind::str, nanobind::any>;

std::vector<RuleChange> read_rule_changes(const std::filesystem::path& path) {
  const WithoutGil released;
  std::vector<RuleChange> changes;
  for (const analysis::RuleOverride& each : value_of(analysis::read_thresholds(path.string())))
    changes.emplace_back(each.rule, each.threshold, each.hold);
  return changes;
}

Report analyze_readers(const NamedReader& first, const std::optional<NamedReader>& second,
                       const std::vector<RuleChange>& changes, bool use_threads) {
  analysis::Options options{.use_threads = use_threads};
  for (const auto& [rule, threshold, hold] : changes)
    options.overrides.push_back({rule, threshold, hold});
  Report report;
  run_interruptibly([&] {
    report = value_of(
        second ? analysis::analyze_joined(analysis_input(first), analysis_input(*second), options)
               : analysis::analyze(analysis_input(first), options));
  });
  return report;
}

// A reader serves one thread, and fails for good once it is interrupted. So each page has its own.
log::Reader independent_reader(const log::Reader& reader) {
  const std::shared_ptr<log::ByteSource> bytes(std::make_shared<log::Reader>(reader),
                                               &reader.source());
  return value_of(log::Reader::from_source(interruptible(bytes), reader.dialect()));
}

nanobind::str report_page(const Report& report, const std::vector<log::Reader>& readers,
                          bool with_location) {
  std::string page;
  run_interruptibly([&] {
    std::vector<analysis::Input> logs;
    for (std::size_t i = 0; i < readers.size(); ++i) {
      const analysis::ReportFile& file = report.files.at(i);
      logs.push_back(analysis_input({independent_reader(readers[i]), file.name}));
      if (analysis::sha256_of(logs.back().reader) != file.sha256)
        raise_error({ErrorCode::changed, file.name + " has changed since it was analysed"});
    }
    page = value_of(reports::html_report(
        report, logs,
        with_location ? reports::ReportLocation::included : reports::ReportLocation::left_out));
  });
  return text_of(page);
}

template <class Write>
nanobind::str written_without_gil(Write write) {
  std::string text;
  {
    const WithoutGil released;
    text = write();
  }
  return text_of(text);
}

ReportColumns parameter_columns_of(const Report& report) {
  nanobind::list names;
  std::vector<std::int32_t> sessions;
  std::vector<std::int32_t> files;
  std::vector<double> values;
  std::vector<double> defaults;
  std::vector<double> times;
  std::vector<std::int64_t> offsets;
  std::vector<std::uint32_t> lengths;
  std::vector<std::uint8_t> are_first;
  std::vector<std::uint8_t> are_last;
  for (std::size_t session = 0; session < report.sessions.size(); ++session) {
    for (const analysis::SessionParameter& parameter : report.sessions[session].parameters) {
      const nanobind::str name = text_of(parameter.name);
      for (const analysis::ParameterValue& each : parameter.history) {
        names.append(name);
        sessions.push_back(static_cast<std::int32_t>(session));
        files.push_back(static_cast<std::int32_t>(each.file));
        values.push_back(each.value);
        defaults.push_back(
            parameter.default_value.value_or(std::numeric_limits<double>::quiet_NaN()));
        times.push_back(each.time);
        offsets.push_back(static_cast<std::int64_t>(each.offset));
        lengths.push_back(static_cast<std::uint32_t>(each.length));
        are_first.push_back(&each == &parameter.history.front() ? 1 : 0);
        are_last.push_back(&each == &parameter.history.back() ? 1 : 0);
      }
    }
  }
  nanobind::dict columns;
  columns["name"] = names;
  columns["session"] = numpy_array_of(std::move(sessions));
  columns["value"] = numpy_array_of(std::move(values));
  columns["default"] = numpy_array_of(std::move(defaults));
  columns["time_s"] = numpy_array_of(std::move(times));
  columns["file"] = numpy_array_of(std::move(files));
  columns["offset"] = numpy_array_of(std::move(offsets));
  columns["length"] = numpy_array_of(std::move(lengths));
  columns["is_first"] = numpy_array_of(std::move(are_first)).attr("view")("bool");
  columns["is_last"] = numpy_array_of(std::move(are_last)).attr("view")("bool");
  return columns;
}

template <class Number, class Column>
nanobind::object unpacked_array(const Column& column) {
  std::vector<Number> numbers(column.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<Number>(column[i]);
  return numpy_array_of(std::move(numbers));
}

ReportColumns signal_columns_of(const Report& report, std::size_t flight, std::size_t index) {
  const analysis::Signal& signal = report.flights.at(flight).signal_list.at(index);
  const analysis::Points& points = signal.points;
  nanobind::dict columns;
  columns["flight"] = flight;
  columns["id"] = text_of(signal.id);
  columns["instance"] = signal.instance;
  columns["unit"] = text_of(signal.unit);
  columns["file"] = signal.origin.file;
  columns["message"] = text_of(signal.origin.message);
  columns["time_s"] = unpacked_array<double>(points.times());
  columns["value"] = unpacked_array<double>(points.values());
  columns["offset"] = unpacked_array<std::int64_t>(points.offsets());
  columns["length"] = unpacked_array<std::uint32_t>(points.lengths());
  return columns;
}

std::vector<std::size_t> signal_counts_of(const Report& report) {
  std::vector<std::size_t> counts;
  counts.reserve(report.flights.size());
  for (const analysis::Flight& flight : report.flights) counts.push_back(flight.signal_list.size());
  return counts;
}

void write_page(const std::filesystem::path& path, const std::string& page, bool replaces) {
  const WithoutGil released;
  value_of(os::write_file(path.string(), page,
                          {.if_exists = replaces ? os::IfExists::replace : os::IfExists::refuse}));
}

}  // namespace

void bind_report(nanobind::module_& module) {
  using nanobind::arg;
  nanobind::class_<Report>(module, "Report")
      .def(
          "to_json",
          [](const Report& report, bool with_points) {
            return written_without_gil([&] { return analysis::to_json(report, {with_points}); });
          },
          arg("with_points"))
      .def(
          "to_text",
          [](const Report& report, bool lists_every_rule) {
            return written_without_gil([&] {
              return analysis::verdict_text(report,
                                            {lists_every_rule, " (to_text(rules=True) says why)"});
            });
          },
          arg("lists_every_rule"))
      .def("page", &report_page, arg("readers"), arg("with_location"))
      .def("parameter_columns", &parameter_columns_of)
      .def("signal_counts", &signal_counts_of)
      .def("signal_columns", &signal_columns_of, arg("flight"), arg("index"));
  module.def("analyze", &analyze_readers, arg("first"), arg("second").none(), arg("changes"),
             arg("use_threads"));
  module.def("read_thresholds", &read_rule_changes, arg("path"));
  module.def("write_page", &write_page, arg("path"), arg("page"), arg("replaces"));
  module.def(
      "is_html_report",
      [](const nanobind::bytes& start) {
        return reports::is_html_report({start.c_str(), start.size()});
      },
      arg("start"));
  module.def(
      "file_behind",
      [](const std::filesystem::path& path) {
        return name_of_file(log::file_behind(path.string()));
      },
      arg("path"));
}

}  // namespace mavloom::python
