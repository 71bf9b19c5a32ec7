#include "report/streams.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include "mavloom/export/values.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t values_in_preview = 8;

Stream stream_of(const log::Table& table, const analysis::SessionReport& session) {
  log::RowTimes times(session.logged, table);
  Stream stream{&table};
  stream.ticks.reserve(times.end_row() - times.first_row());
  for (std::size_t row = times.first_row(); row < times.end_row(); ++row) {
    const log::RecordTime time = times.at(row);
    // As in the report, a record from before the log's first stamp is put where the span begins.
    const bool has_time = time.basis != log::RecordTime::Basis::none;
    stream.ticks.push_back({has_time ? time.seconds : session.span.begin, row});
  }
  if (!std::ranges::is_sorted(stream.ticks, {}, &Stream::Tick::time))
    std::ranges::stable_sort(stream.ticks, {}, &Stream::Tick::time);
  return stream;
}

std::size_t first_tick_from(const Stream& stream, double time) {
  return std::ranges::lower_bound(stream.ticks, time, {}, &Stream::Tick::time) -
         stream.ticks.begin();
}

bool is_plottable(const log::Column& column) { return !column.element.field->is_text(); }

std::string preview_of(const log::Table& table, std::size_t row) {
  std::string text;
  for (const log::Column& column :
       std::span(table.columns).first(std::min(table.columns.size(), values_in_preview))) {
    text.append(text.empty() ? "" : "  ").append(column.element.name()).append(" ");
    const log::Value value = column.value(row);
    text += value.is_text() ? std::string(value.text()) : exports::number_text(value);
  }
  return text;
}

}  // namespace

std::vector<Point> Stream::points(const log::Column& column) const {
  const log::RecordField& field = *column.element.field;
  const double multiplier = field.unit.empty() ? 1 : field.multiplier;
  const double none = std::nan("");
  const double invalid =
      field.definition != nullptr ? field.definition->invalid.value_or(none) : none;
  std::vector<Point> all;
  all.reserve(ticks.size());
  for (const auto [time, row] : ticks) {
    const double value = column[row];
    all.push_back({time, value == invalid ? none : value * multiplier, table->offsets[row],
                   table->lengths[row]});
  }
  return all;
}

std::vector<Stream> streams_of(std::span<const log::Table> tables,
                               const analysis::SessionReport& session) {
  std::vector<Stream> streams;
  for (const log::Table& table : tables) {
    Stream stream = stream_of(table, session);
    if (!stream.ticks.empty()) streams.push_back(std::move(stream));
  }
  std::ranges::stable_sort(streams, {}, [](const Stream& stream) {
    return std::tie(stream.table->type->name, stream.table->source, stream.table->instance);
  });
  return streams;
}

void write_streams(base::JsonWriter& json, std::span<const Stream> streams) {
  json.begin_array();
  for (const Stream& stream : streams) {
    const log::Table& table = *stream.table;
    json.begin_object().member("name", table.type->name);
    exports::write_source_json(json, "source", table.source);
    const log::RecordField* instance_field = table.type->instance_field;
    json.key("instance");
    instance_field != nullptr && !instance_field->is_text() ? json.value(table.instance)
                                                            : json.null();
    json.member("count", stream.ticks.size());
    json.member("begin_s", round_to_microseconds(stream.ticks.front().time));
    json.member("end_s", round_to_microseconds(stream.ticks.back().time));
    json.key("fields").begin_array();
    for (const log::Column& column : table.columns) {
      if (!is_plottable(column)) continue;
      json.begin_object().member("name", column.element.name());
      json.member("unit", column.element.field->unit).end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

void write_ticks(base::JsonWriter& json, std::span<const Stream* const> streams,
                 const ChartWindow& window) {
  std::vector<std::size_t> before(window.buckets + 1);
  for (const Stream* stream : streams) {
    for (std::size_t edge = 0; edge < before.size(); ++edge)
      before[edge] += first_tick_from(*stream, window.bucket_begin(edge));
  }
  json.begin_array();
  for (std::size_t edge = 1; edge < before.size(); ++edge)
    json.value(before[edge] - before[edge - 1]);
  json.end_array();
}

void write_records(base::JsonWriter& json, std::span<const Stream* const> streams, double from,
                   std::size_t skipped, std::size_t count) {
  using Next = std::tuple<double, std::uint64_t, const Stream*, std::size_t>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  const auto enqueue = [&](const Stream* stream, std::size_t tick) {
    if (tick == stream->ticks.size()) return;
    const auto [time, row] = stream->ticks[tick];
    queue.emplace(time, stream->table->offsets[row], stream, tick);
  };
  for (const Stream* stream : streams) enqueue(stream, first_tick_from(*stream, from));
  json.begin_array();
  for (std::size_t taken = 0; taken < skipped + count && !queue.empty(); ++taken) {
    const auto [time, offset, stream, tick] = queue.top();
    queue.pop();
    enqueue(stream, tick + 1);
    if (taken < skipped) continue;
    const log::Table& table = *stream->table;
    const std::size_t row = stream->ticks[tick].row;
    json.begin_object()
        .member("time_s", round_to_microseconds(time))
        .member("name", table.type->name);
    json.member("offset", offset).member("length", table.lengths[row]);
    json.member("preview", preview_of(table, row)).end_object();
  }
  json.end_array();
}

}  // namespace mavloom::reports
