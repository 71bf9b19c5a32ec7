#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/logs/open_log.hpp"
#include "bindings/logs/parts.hpp"
#include "bindings/module.hpp"
#include "bindings/text.hpp"
#include "mavloom/export/contents.hpp"
#include "mavloom/export/summary.hpp"
#include "mavloom/log/events.hpp"
#include "mavloom/log/parameter_selection.hpp"
#include "mavloom/log/type_tables.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;

using SenderIds = std::pair<std::uint32_t, std::uint8_t>;

log::TypeTableQuery make_log_query(std::vector<std::string> types,
                                   std::vector<std::string> excluded,
                                   const std::vector<SenderIds>& sources,
                                   std::optional<std::int64_t> start_us,
                                   std::optional<std::int64_t> end_us, bool is_absolute,
                                   std::optional<std::uint32_t> epoch,
                                   const std::vector<std::string>& conditions, bool session_time) {
  log::Selection selection{
      .types = std::move(types), .excluded_types = std::move(excluded), .epoch = epoch};
  for (const auto& [system, component] : sources) selection.sources.push_back({system, component});
  if (start_us) selection.from = {*start_us, is_absolute};
  if (end_us) selection.to = {*end_us, is_absolute};
  for (const std::string& text : conditions)
    selection.conditions.push_back(value_of(log::Condition::parse(text)));
  if (selection.is_backwards())
    raise_error({ErrorCode::invalid_argument, "start is later than end"});
  return {std::move(selection), session_time};
}

template <class Item>
std::string json_list_of(const std::vector<Item>& items) {
  std::string list = "[";
  for (const Item& item : items) list += (list.size() > 1 ? "," : "") + exports::to_json(item);
  return list + ']';
}

// JSON would shorten a float's digits, and the records give them all.
nb::object logged_parameter_value(std::optional<double> value, bool is_integer) {
  if (!value) return nb::none();
  return is_integer ? nb::cast(static_cast<std::int64_t>(*value)) : nb::cast(*value);
}

nb::dict logged_parameters(OpenLog& open, std::uint8_t values, std::optional<SenderIds> source) {
  log::ParameterSelection selection{static_cast<log::ParameterSelection::Values>(values)};
  if (source) selection.source = {source->first, source->second};
  const log::SelectedParameters found =
      open.read([&](const auto& reader) { return log::select_parameters(reader, selection); });
  nb::list rows;
  for (const log::LoggedParameter& one : found.parameters) {
    rows.append(nb::make_tuple(text_of(one.name), logged_parameter_value(one.value, one.is_integer),
                               logged_parameter_value(one.previous, one.is_integer),
                               logged_parameter_value(one.default_value, one.is_integer),
                               one.place.range.offset, one.place.range.length, one.place.time_us,
                               one.place.epoch));
  }
  nb::list others;
  for (const wire::Address other : found.other_sources) others.append(wire::to_text(other));
  nb::dict result;
  result["rows"] = rows;
  result["source"] = found.source ? nb::cast(wire::to_text(*found.source)) : nb::none();
  result["other_sources"] = others;
  result["is_partial"] = found.is_partial();
  result["logged_count"] = found.logged_count;
  result["announced_count"] = found.announced_count;
  return result;
}

void bind_log_contents(nb::class_<OpenLog>& open_log) {
  open_log
      .def("summary_json_and_text",
           [](OpenLog& open) {
             return open.read([](const log::Reader& reader) {
               const log::Summary summary = log::summarize(reader);
               return std::pair(exports::summary_json(reader, summary),
                                exports::summary_text(reader, summary));
             });
           })
      .def("texts_json",
           [](OpenLog& open) {
             return open.read([](const log::Reader& reader) {
               return json_list_of(log::read_texts_and_events(reader, node::find_cached_metadata));
             });
           })
      .def("information_json",
           [](OpenLog& open) {
             return open.read(
                 [](const auto& reader) { return json_list_of(log::read_information(reader)); });
           })
      .def("parameters", logged_parameters, nb::arg("values"), nb::arg("source").none());
}

}  // namespace

void bind_logs(nb::module_& module) {
  const nb::class_<log::Reader> reader(module, "Reader");
  nb::class_<log::TypeTableQuery>(module, "LogQuery")
      .def_static("make", make_log_query, nb::arg("types"), nb::arg("excluded"), nb::arg("sources"),
                  nb::arg("start_us").none(), nb::arg("end_us").none(), nb::arg("is_absolute"),
                  nb::arg("epoch").none(), nb::arg("conditions"), nb::arg("session_time"));

  nb::class_<OpenLog> open_log(module, "OpenLog");
  open_log.def_static("from_path", OpenLog::from_path, nb::arg("path"), nb::arg("dialect"))
      .def_static(
          "from_bytes",
          [](const nb::bytes& bytes, const std::filesystem::path& name,
             const dialect::Dialect& dialect) {
            return OpenLog::from_bytes(
                {static_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, name.string(),
                dialect);
          },
          nb::arg("content"), nb::arg("name"), nb::arg("dialect"))
      .def("take_reader", &OpenLog::take_reader)
      .def_prop_ro("format", [](const OpenLog& open) { return log::name_of(open.format()); })
      .def_prop_ro("size", [](const OpenLog& open) { return open.bytes().size(); })
      .def_prop_ro("is_cut_short", [](const OpenLog& open) {
        return open.bytes().packing() != nullptr && open.bytes().packing()->is_cut_short;
      });
  bind_log_contents(open_log);
  bind_log_tables(module, open_log);
  bind_log_records(module, open_log);
}

}  // namespace mavloom::python
