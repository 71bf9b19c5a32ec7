#include <fmt/core.h>

#include "report/answers/questions.hpp"
#include "report/answers/track.hpp"
#include "report/tracks.hpp"

namespace mavloom::reports {
namespace {

struct KeptFlightAnswer {
  std::string json;
};

Result<> answer_flight(AnswerContext& context, Query& /*query*/, std::string& out) {
  std::string& json = context.kept<KeptFlightAnswer>().json;
  if (json.empty()) {
    const analysis::Report& report = context.report();
    json = fmt::format(R"({{"report":{},"tracks":{},"token":"{}"}})", to_json(report),
                       tracks_json(report, kept_tracks(context)), context.token());
  }
  out = json;
  return {};
}

Result<> answer_streams(AnswerContext& context, Query& query, std::string& out) {
  const std::span<const Stream> all = context.streams(query);
  if (const auto& error = query.error()) return fail(*error);
  base::JsonWriter json(out);
  write_streams(json, all);
  return {};
}

}  // namespace

std::vector<Question> flight_questions() {
  return {{"flight", answer_flight}, {"streams", answer_streams}};
}

}  // namespace mavloom::reports
