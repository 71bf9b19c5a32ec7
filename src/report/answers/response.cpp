#include "mavloom/analysis/response.hpp"

#include "report/answers/questions.hpp"

namespace mavloom::reports {
namespace {

Result<> answer_response(AnswerContext& context, Query& query, std::string& out) {
  const analysis::Report& report = context.report();
  const std::size_t session = query.index("session", report.sessions.size());
  analysis::ResponseQuery wanted;
  if (query.has("flight")) wanted.flight = query.index("flight", report.flights.size());
  if (query.has("from") || query.has("to"))
    wanted.span = {query.seconds("from"), query.seconds("to")};
  if (const auto& error = query.error()) return fail(*error);

  std::vector<analysis::ResponseRecords> records;
  for (const SessionPart& part : context.parts(session))
    records.push_back({part.boot, part.tables});
  return analysis::measure_responses(report, session, records, wanted)
      .map([&](const analysis::RateResponses& responses) { out = to_json(responses); });
}

}  // namespace

std::vector<Question> response_questions() { return {{"response", answer_response}}; }

}  // namespace mavloom::reports
