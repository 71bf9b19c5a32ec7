#include <algorithm>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "report/answers/questions.hpp"
#include "report/expression/evaluate.hpp"
#include "report/expression/spelling.hpp"
#include "report/indexed_series.hpp"

namespace mavloom::reports {
namespace {

// The curves may take this much memory, and as much again as the logs are long. All those of a page
// must fit, or each step of a pan would compute them all again.
constexpr std::uint64_t base_cached_bytes = std::uint64_t{128} << 20U;
constexpr std::size_t max_cached_curves = 1000;

// Keeps the curves that were plotted last, since each pan and zoom asks for them again.
class CurveCache {
 public:
  struct Key {
    std::size_t session = 0;
    std::optional<std::size_t> flight;
    std::string expression;
    friend bool operator==(const Key&, const Key&) = default;
  };
  struct Entry {
    Key key;
    IndexedSeries indexed;
    CurveDescription description;
  };

  // The entry is valid until the next call.
  Result<const Entry*> get(AnswerContext& context, const Key& key) {
    if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return &entries_.front();
    }
    Result<ExpressionCurve> curve = evaluate_expression(key.expression, scope_of(context, key));
    if (!curve) return fail(curve.error());
    entries_.push_front(
        {key, IndexedSeries(std::move(curve->series)), std::move(curve->description)});
    bytes_ += entries_.front().indexed.size_in_bytes();
    std::uint64_t max_bytes = base_cached_bytes;
    for (const analysis::ReportFile& file : context.report().files) max_bytes += file.size;
    while (entries_.size() > max_cached_curves || (bytes_ > max_bytes && entries_.size() > 1)) {
      bytes_ -= entries_.back().indexed.size_in_bytes();
      entries_.pop_back();
    }
    return &entries_.front();
  }

 private:
  static NameScope scope_of(AnswerContext& context, const Key& key) {
    NameScope scope{.streams = context.streams(key.session),
                    .points_of = std::bind_front(&AnswerContext::points, &context)};
    const std::vector<analysis::Flight>& flights = context.report().flights;
    for (std::size_t i = 0; i < flights.size(); ++i) {
      if (key.flight ? i == key.flight : flights[i].session == key.session)
        scope.flights.push_back(&flights[i]);
    }
    return scope;
  }

  std::list<Entry> entries_;  // The one used last comes first.
  std::uint64_t bytes_ = 0;
};

Result<> write_expression(AnswerContext& context, const CurveCache::Key& key,
                          const ChartWindow& window, std::string& out) {
  const auto entry = context.kept<CurveCache>().get(context, key);
  if (!entry) return fail(entry.error());
  const auto& [unit, message, fields] = (*entry)->description;
  base::JsonWriter json(out);
  (*entry)->indexed.write(json.begin_object(), {&window, 1});
  json.member("unit", unit).member("file", (*entry)->indexed.series().file());
  json.member("message", message).member("fields", fields).end_object();
  return {};
}

Result<> answer_curve(AnswerContext& context, Query& query, std::string& out) {
  const analysis::Report& report = context.report();
  const ChartWindow window = query.window();
  CurveCache::Key key{.session = query.index("session", report.sessions.size()),
                      .expression = std::string(query.text("expression"))};
  if (query.has("flight")) key.flight = query.index("flight", report.flights.size());
  if (const auto& error = query.error()) return fail(*error);
  if (key.flight && report.flights[*key.flight].session != key.session)
    return fail(ErrorCode::invalid_argument, "that flight is of another session");
  return write_expression(context, key, window, out);
}

Result<> answer_field(AnswerContext& context, Query& query, std::string& out) {
  const ChartWindow window = query.window();
  const std::size_t session = query.index("session", context.report().sessions.size());
  const std::span<const Stream> all = context.streams(query);
  const std::size_t index = query.index("stream", all.size());
  const std::string_view name = query.text("name");
  if (const auto& error = query.error()) return fail(*error);
  const Stream& stream = all[index];
  if (stream.table->column(name) == nullptr)
    return fail(ErrorCode::invalid_argument, stream.table->type->name + " has no such field");
  return write_expression(context, {session, std::nullopt, stream.label + '.' + spell_field(name)},
                          window, out);
}

Result<> answer_signal(AnswerContext& context, Query& query, std::string& out) {
  const ChartWindow window = query.window();
  const std::size_t index = query.index("flight", context.report().flights.size());
  const std::string_view id = query.text("id");
  if (const auto& error = query.error()) return fail(*error);
  const analysis::Flight& flight = context.report().flights[index];
  if (flight.signal(id) == nullptr)
    return fail(ErrorCode::invalid_argument, "the flight has no such signal");
  return write_expression(context, {flight.session, index, spell_type(id)}, window, out);
}

}  // namespace

std::vector<Question> curve_questions() {
  return {{"field", answer_field}, {"signal", answer_signal}, {"curve", answer_curve}};
}

}  // namespace mavloom::reports
