#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mavloom/export/values.hpp"
#include "report/answers/questions.hpp"
#include "report/entry.hpp"
#include "report/merged_streams.hpp"
#include "report/point.hpp"
#include "report/record_rate.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t max_records_listed = 200;
constexpr std::size_t max_record_place = 2'000'000'000;
constexpr std::size_t values_in_preview = 8;

std::string preview_of(const log::CompactTable& table, std::size_t row) {
  std::string text;
  for (const log::CompactColumn& column :
       std::span(table.columns).first(std::min(table.columns.size(), values_in_preview))) {
    text.append(text.empty() ? "" : "  ").append(column.element.name()).append(" ");
    const log::Value value = column.value(row);
    text += value.is_text() ? std::string(value.text()) : exports::number_text(value);
  }
  return text;
}

// Writes an array of how many records of `streams` fall in each bucket.
void write_ticks(base::JsonWriter& json, std::span<const Stream* const> streams,
                 const ChartWindow& window) {
  std::vector<std::size_t> before(window.buckets + 1);
  for (const Stream* stream : streams) {
    for (std::size_t edge = 0; edge < before.size(); ++edge)
      before[edge] += stream->first_from(window.bucket_begin(edge));
  }
  json.begin_array();
  for (std::size_t edge = 1; edge < before.size(); ++edge)
    json.value(before[edge] - before[edge - 1]);
  json.end_array();
}

void write_listed_record(base::JsonWriter& json, StreamRecord record) {
  const auto [stream, index] = record;
  const log::CompactTable& table = *stream->table;
  const std::size_t row = stream->row(index);
  json.begin_object().member("time_s", round_to_microseconds(stream->times[index]));
  json.member("name", table.type->name).member("label", stream->label).member("file", stream->file);
  json.member("offset", table.offsets[row]).member("length", table.length(row));
  json.member("preview", preview_of(table, row)).end_object();
}

std::size_t chosen_file(const AnswerContext& context, Query& query) {
  return query.has("file") ? query.index("file", context.logs().size()) : 0;
}

// The streams that the query lists, or else all of its session.
std::vector<const Stream*> chosen_streams(AnswerContext& context, Query& query) {
  const std::span<const Stream> all = context.streams(query);
  std::vector<const Stream*> chosen;
  if (query.has("streams")) {
    for (const std::size_t i : query.indices("streams", all.size())) chosen.push_back(&all[i]);
  } else {
    for (const Stream& stream : all) chosen.push_back(&stream);
  }
  return chosen;
}

Result<> answer_ticks(AnswerContext& context, Query& query, std::string& out) {
  const ChartWindow window = query.window();
  const std::vector<const Stream*> chosen = chosen_streams(context, query);
  if (const auto& error = query.error()) return fail(*error);
  base::JsonWriter json(out);
  json.begin_array();
  if (query.has("streams")) {
    for (const Stream* const& stream : chosen) write_ticks(json, {&stream, 1}, window);
  } else {
    write_ticks(json, chosen, window);
  }
  json.end_array();
  return {};
}

Result<> answer_rates(AnswerContext& context, Query& query, std::string& out) {
  const std::span<const Stream> all = context.streams(query);
  if (const auto& error = query.error()) return fail(*error);
  double longest_s = 0;
  for (const Stream& stream : all)
    longest_s = std::max(longest_s, stream.times.back() - stream.times.front());
  base::JsonWriter json(out);
  json.begin_array();
  for (const Stream& stream : all) {
    const RecordRate rate = rate_of_records(stream.times, longest_s);
    json.begin_object().member("hertz", rate.hertz).member("gaps", rate.gaps);
    json.member("uneven", rate.is_uneven).end_object();
  }
  json.end_array();
  return {};
}

Result<> answer_rate(AnswerContext& context, Query& query, std::string& out) {
  const ChartWindow window = query.window();
  const std::vector<const Stream*> chosen = chosen_streams(context, query);
  if (const auto& error = query.error()) return fail(*error);
  std::vector<double> hertz(window.buckets);
  for (const Stream* stream : chosen) add_rates_over_time(stream->times, window, hertz);
  base::JsonWriter json(out);
  json.begin_array();
  for (const double each : hertz) json.value(static_cast<float>(each));
  json.end_array();
  return {};
}

Result<> answer_records(AnswerContext& context, Query& query, std::string& out) {
  const std::size_t count = query.integer("count", 1, max_records_listed);
  const std::size_t skip = query.has("skip") ? query.integer("skip", 0, max_record_place) : 0;
  const MergedStreams list(chosen_streams(context, query));
  const std::size_t first = query.has("first") ? query.integer("first", 0, max_record_place)
                                               : list.count_before(query.seconds("from"));
  if (const auto& error = query.error()) return fail(*error);
  base::JsonWriter json(out);
  json.begin_array();
  for (const StreamRecord record : list.slice(first + skip, count))
    write_listed_record(json, record);
  json.end_array();
  return {};
}

Result<> answer_record_place(AnswerContext& context, Query& query, std::string& out) {
  const double from = query.seconds("from");
  const std::span<const Stream> all = context.streams(query);
  const MergedStreams list(chosen_streams(context, query));
  std::optional<StreamRecord> record;
  if (query.has("offset")) {
    const std::size_t file = chosen_file(context, query);
    record = find_record(all, file, query.index("offset", context.logs()[file].reader.size()));
  }
  if (const auto& error = query.error()) return fail(*error);
  base::JsonWriter json(out);
  json.begin_object().member("place",
                             record ? list.count_before(*record) : list.count_before(from));
  json.member("stream", record ? std::optional(record->stream - all.data()) : std::nullopt);
  json.end_object();
  return {};
}

Result<> answer_entry(AnswerContext& context, Query& query, std::string& out) {
  const std::size_t file = chosen_file(context, query);
  const log::Reader& reader = context.logs()[file].reader;
  const std::size_t offset = query.index("offset", reader.size());
  if (const auto& error = query.error()) return fail(*error);
  const auto found = reader.entry_at(offset);
  if (!found) return fail(ErrorCode::invalid_argument, "the log has no such offset");
  base::JsonWriter json(out);
  write_entry(json, *found);
  return {};
}

}  // namespace

std::vector<Question> record_questions() {
  return {{"ticks", answer_ticks},
          {"rates", answer_rates},
          {"rate", answer_rate},
          {"records", answer_records},
          {"record_place", answer_record_place},
          {"entry", answer_entry}};
}

}  // namespace mavloom::reports
