#include <fmt/core.h>

#include "report/answers/questions.hpp"
#include "report/answers/track.hpp"
#include "report/tracks.hpp"

namespace mavloom::reports {
namespace {

Result<> answer_flight(AnswerContext& context, Query& /*query*/, std::string& out) {
  const analysis::Report& report = context.report();
  constexpr std::string_view start = R"({"report":)";
  const std::string rest = fmt::format(R"(,"tracks":{},"token":"{}"}})",
                                       tracks_json(report, kept_tracks(context)), context.token());
  // A text that grew would for a moment be in memory twice.
  out.reserve(start.size() + context.report_json_bytes() + rest.size());
  out += start;
  write_json(report, [&](std::string_view piece) { out += piece; });
  out += rest;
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
