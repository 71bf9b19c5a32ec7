#include "report/streams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "mavloom/export/values.hpp"
#include "mavloom/report/chart.hpp"
#include "report/expression/spelling.hpp"
#include "report/point.hpp"

namespace mavloom::reports {
namespace {

void sort_by_time(Stream& stream) {
  if (std::ranges::is_sorted(stream.times)) return;
  stream.sorted_rows.resize(stream.size());
  std::iota(stream.sorted_rows.begin(), stream.sorted_rows.end(), stream.first_row);
  std::ranges::stable_sort(stream.sorted_rows, {},
                           [&](std::size_t row) { return stream.times[row - stream.first_row]; });
  std::ranges::sort(stream.times);
}

Stream::Sender sender_of(const log::CompactTable& table, const SessionPart& part,
                         const analysis::Report& report) {
  using enum Stream::Sender;
  const std::optional<wire::Address>& vehicle = part.boot->source;
  if (!table.source) return on_board;
  if (table.source == vehicle) return autopilot;
  if (vehicle && table.source->system == vehicle->system) return same_system;
  const auto is_its_session = [&](const analysis::SessionReport& each) {
    return (each.file == part.file || each.joined_file == part.file) && each.source &&
           each.source->system == table.source->system;
  };
  return std::ranges::any_of(report.sessions, is_its_session) ? other_vehicle : bystander;
}

std::string instance_of(const log::CompactTable& table) {
  for (const log::CompactColumn& column : table.columns) {
    if (column.element.field == table.type->instance_field && column.element.field->is_text())
      return std::string(column.value(0).text());
  }
  return std::to_string(table.instance);
}

Stream timed_stream(const log::CompactTable& table, const SessionPart& part) {
  log::RowTimes times(*part.boot, table);
  Stream stream{.table = &table, .file = part.file, .first_row = times.first_row()};
  stream.times.reserve(times.end_row() - times.first_row());
  for (std::size_t row = times.first_row(); row < times.end_row(); ++row) {
    const log::RecordTime time = times.at(row);
    // As in the report, a record from before the log's first stamp is put where the boot begins.
    const bool has_time = time.basis != log::RecordTime::Basis::none;
    stream.times.push_back(has_time ? time.seconds : part.boot->begin_s);
  }
  sort_by_time(stream);
  return stream;
}

// Numbers with fewer digits come first, so that instance 2 precedes instance 10.
auto order_of(const Stream& stream) {
  return std::tuple(stream.type_name(), stream.table->source, stream.instance.size(),
                    std::string_view(stream.instance));
}

// A label says no more than is needed to tell the stream from the others of its name.
void add_labels(std::span<Stream> namesakes) {
  const bool has_instances = std::ranges::any_of(
      namesakes, [](const Stream& each) { return each.table->type->multi_id != 0; });
  const bool is_also_on_board = namesakes.front().sender == Stream::Sender::on_board;
  const Stream* previous = nullptr;
  for (Stream& stream : namesakes) {
    const log::CompactTable& table = *stream.table;
    if (previous != nullptr && order_of(*previous) == order_of(stream))
      stream.ordinal = previous->ordinal + 1;
    stream.label = spell_type(stream.type_name());
    if (has_instances || table.type->instance_field != nullptr)
      stream.label += fmt::format("[{}]", spell_instance(stream.instance));
    if (table.source && (is_also_on_board || stream.sender != Stream::Sender::autopilot))
      stream.label += fmt::format("@{}/{}", table.source->system, table.source->component);
    if (stream.ordinal > 1) stream.label += fmt::format("#{}", stream.ordinal);
    previous = &stream;
  }
}

// The value that all of a column's readings have, which is NaN if it has none. It is empty if they
// differ.
std::optional<double> constant_of(const Stream& stream, const log::CompactColumn& column) {
  double first = std::nan("");
  for (std::size_t i = 0; i < stream.size(); ++i) {
    const double value = stream.value(column, i);
    if (!std::isfinite(value) || value == first) continue;
    if (!std::isnan(first)) return std::nullopt;
    first = value;
  }
  return first;
}

}  // namespace

std::size_t Stream::first_from(double time) const {
  return std::ranges::lower_bound(times, time) - times.begin();
}

std::string_view Stream::type_name() const {
  return table->type->multi_id == 0 ? table->type->name : table->type->base_name();
}

std::vector<std::string> Stream::expressions() const {
  std::vector<std::string> all;
  std::map<std::string, std::size_t> counts;
  for (const log::CompactColumn& column : table->columns) {
    all.push_back(label + '.' + spell_field(column.element.name()));
    if (const std::size_t nth = ++counts[all.back()]; nth > 1)
      all.back() += fmt::format("#{}", nth);
  }
  return all;
}

std::vector<double> Stream::values(const log::CompactColumn& column) const {
  std::vector<double> all(size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = value(column, i);
  return all;
}

std::vector<Stream> streams_of(std::span<const SessionPart> parts, const analysis::Report& report) {
  std::vector<Stream> streams;
  for (const SessionPart& part : parts) {
    for (const log::CompactTable& table : part.tables) {
      Stream stream = timed_stream(table, part);
      if (stream.times.empty()) continue;
      stream.sender = sender_of(table, part, report);
      stream.instance = instance_of(table);
      streams.push_back(std::move(stream));
    }
  }
  std::ranges::stable_sort(streams, {}, order_of);
  for (auto begin = streams.begin(); begin != streams.end();) {
    const auto end = std::find_if(begin, streams.end(), [&](const Stream& each) {
      return each.type_name() != begin->type_name();
    });
    add_labels({begin, end});
    begin = end;
  }
  return streams;
}

void write_streams(base::JsonWriter& json, std::span<const Stream> streams) {
  json.begin_array();
  for (const Stream& stream : streams) {
    const log::CompactTable& table = *stream.table;
    json.begin_object().member("name", table.type->name);
    json.member("label", stream.label).member("file", stream.file);
    exports::write_source_json(json, "source", table.source);
    const log::RecordField* instance_field = table.type->instance_field;
    json.key("instance");
    instance_field != nullptr && !instance_field->is_text() ? json.value(table.instance)
                                                            : json.null();
    json.member("count", stream.size());
    json.member("begin_s", round_to_microseconds(stream.times.front()));
    json.member("end_s", round_to_microseconds(stream.times.back()));
    json.key("fields").begin_array();
    const std::vector<std::string> expressions = stream.expressions();
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const log::CompactColumn& column = table.columns[i];
      if (column.element.field->is_text()) continue;
      json.begin_object().member("name", column.element.name());
      json.member("unit", column.element.field->unit);
      json.member("expression", expressions[i]);
      if (const auto constant = constant_of(stream, column))
        write_reading(json.key("constant"), *constant);
      json.end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

}  // namespace mavloom::reports
