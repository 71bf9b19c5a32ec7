#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>

#include "mavloom/export/values.hpp"
#include "report/answers/questions.hpp"
#include "report/entry.hpp"
#include "report/point.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t max_records_listed = 200;
constexpr std::size_t max_records_skipped = 1'000'000;
constexpr std::size_t values_in_preview = 8;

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

// Merges `streams` by time from `from` on, passes over `skipped` records, and writes an array of
// the next `count`.
void write_records(base::JsonWriter& json, std::span<const Stream* const> streams, double from,
                   std::size_t skipped, std::size_t count) {
  using Next = std::tuple<double, std::uint64_t, const Stream*, std::size_t>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  const auto enqueue = [&](const Stream* stream, std::size_t index) {
    if (index == stream->size()) return;
    queue.emplace(stream->times[index], stream->table->offsets[stream->row(index)], stream, index);
  };
  for (const Stream* stream : streams) enqueue(stream, stream->first_from(from));
  json.begin_array();
  for (std::size_t taken = 0; taken < skipped + count && !queue.empty(); ++taken) {
    const auto [time, offset, stream, index] = queue.top();
    queue.pop();
    enqueue(stream, index + 1);
    if (taken < skipped) continue;
    const log::Table& table = *stream->table;
    const std::size_t row = stream->row(index);
    json.begin_object().member("time_s", round_to_microseconds(time));
    json.member("name", table.type->name).member("file", stream->file);
    json.member("offset", offset).member("length", table.lengths[row]);
    json.member("preview", preview_of(table, row)).end_object();
  }
  json.end_array();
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

Result<> answer_records(AnswerContext& context, Query& query, std::string& out) {
  const std::size_t count = query.integer("count", 1, max_records_listed);
  const std::size_t skip = query.has("skip") ? query.integer("skip", 0, max_records_skipped) : 0;
  const double from = query.seconds("from");
  const std::vector<const Stream*> chosen = chosen_streams(context, query);
  if (const auto& error = query.error()) return fail(*error);
  base::JsonWriter json(out);
  write_records(json, chosen, from, skip, count);
  return {};
}

Result<> answer_entry(AnswerContext& context, Query& query, std::string& out) {
  const std::size_t file = query.has("file") ? query.index("file", context.logs().size()) : 0;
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
  return {{"ticks", answer_ticks}, {"records", answer_records}, {"entry", answer_entry}};
}

}  // namespace mavloom::reports
