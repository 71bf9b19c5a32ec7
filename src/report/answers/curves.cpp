#include <string>
#include <vector>

#include "report/answers/questions.hpp"
#include "report/point.hpp"

namespace mavloom::reports {
namespace {

std::vector<Point> points_of(const Stream& stream, const log::Column& column) {
  const std::vector<double> values = stream.values(column);
  std::vector<Point> points;
  for (std::size_t i = 0; i < stream.size(); ++i) {
    points.push_back({stream.times[i], values[i], stream.table->offsets[stream.row(i)],
                      stream.table->lengths[stream.row(i)]});
  }
  return points;
}

Result<> answer_field(AnswerContext& context, Query& query, std::string& out) {
  const ChartWindow window = query.window();
  const std::span<const Stream> all = context.streams(query);
  const std::size_t index = query.index("stream", all.size());
  const std::string_view name = query.text("name");
  if (const auto& error = query.error()) return fail(*error);
  const Stream& stream = all[index];
  const log::Column* column = stream.table->column(name);
  if (column == nullptr)
    return fail(ErrorCode::invalid_argument, stream.table->type->name + " has no such field");
  base::JsonWriter json(out);
  write_curve(json, points_of(stream, *column), {&window, 1});
  return {};
}

Result<> answer_signal(AnswerContext& context, Query& query, std::string& out) {
  const ChartWindow window = query.window();
  const std::size_t index = query.index("flight", context.report().flights.size());
  const std::string_view id = query.text("id");
  if (const auto& error = query.error()) return fail(*error);
  const analysis::Signal* found = context.report().flights[index].signal(id);
  if (found == nullptr) return fail(ErrorCode::invalid_argument, "the flight has no such signal");
  base::JsonWriter json(out);
  write_curve(json, found->points.to_vector(), {&window, 1});
  return {};
}

Result<> answer_curve(AnswerContext& context, Query& query, std::string& out) {
  const ChartWindow window = query.window();
  const std::span<const Stream> all = context.streams(query);
  const std::string_view text = query.text("expression");
  const auto& flights = context.report().flights;
  const std::size_t flight = query.has("flight") ? query.index("flight", flights.size()) : 0;
  if (const auto& error = query.error()) return fail(*error);
  const auto write = [&](Curve curve, std::string_view unit, std::size_t file,
                         const std::vector<std::string>& fields) -> Result<> {
    base::JsonWriter json(out);
    write_curve(json, curve, {&window, 1});
    out.pop_back();
    json.member("unit", unit).member("file", file).member("fields", fields).end_object();
    return {};
  };
  for (const Stream& stream : all) {
    for (const log::Column& column : stream.table->columns) {
      const std::string name = column.element.name();
      if (text == stream.label + '.' + name || text == stream.table->type->name + '.' + name)
        return write(points_of(stream, column), column.element.field->unit, stream.file, {name});
    }
  }
  if (query.has("flight")) {
    for (const analysis::Signal& signal : flights[flight].signal_list) {
      if (text == signal.id || text == signal.id + '[' + std::to_string(signal.instance) + ']')
        return write(signal.points.to_vector(), signal.unit, signal.origin.file,
                     signal.origin.fields);
    }
  }
  return fail(ErrorCode::invalid_argument, "the log has no such field or signal");
}

}  // namespace

std::vector<Question> curve_questions() {
  return {{"field", answer_field}, {"signal", answer_signal}, {"curve", answer_curve}};
}

}  // namespace mavloom::reports
