#include "mavloom/report/flight_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <utility>

#include "mavloom/analysis/several_logs.hpp"
#include "report/answers/questions.hpp"
#include "report/answers/track.hpp"

namespace mavloom::reports {
namespace {

const std::vector<Question>& all_questions() {
  static const std::vector<Question> all = [] {
    std::vector<Question> joined;
    for (const auto& group : {flight_questions(), curve_questions(), record_questions(),
                              track_questions(), spectrum_questions(), response_questions()})
      joined.insert(joined.end(), group.begin(), group.end());
    return joined;
  }();
  return all;
}

// A page that outlives its server must not be given the bytes of another log as its evidence.
Result<> check_log_id(const AnswerContext& context, const QueryValues& values) {
  const auto named = values.find("log");
  if (named == values.end() || named->second == context.token() ||
      named->second == context.log_id())
    return {};
  return fail(ErrorCode::refused,
              "the log has changed: this viewer now holds another, so load the page again");
}

}  // namespace

Result<FlightData> FlightData::read(const analysis::Input& log, const analysis::Options& options) {
  return read(std::span(&log, 1), options);
}

Result<FlightData> FlightData::read(std::span<const analysis::Input> logs,
                                    const analysis::Options& options) {
  try {
    auto context = analysis::check_log_count(logs.size())
                       .and_then([&] { return analysis::without_repeats(logs); })
                       .and_then([&](std::vector<analysis::Input> distinct) {
                         return AnswerContext::read(std::move(distinct), options);
                       });
    if (!context) return fail(context.error());
    // The tracks take a pass over each log, which belongs to the wait for opening them.
    kept_tracks(**context);
    FlightData data(std::move(*context));
    return data.check().map([&] { return std::move(data); });
  } catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "there is not enough memory");
  }
}

FlightData::FlightData(std::unique_ptr<AnswerContext> context) : context_(std::move(context)) {}
FlightData::FlightData(FlightData&&) noexcept = default;
FlightData& FlightData::operator=(FlightData&&) noexcept = default;
FlightData::~FlightData() = default;

const analysis::Report& FlightData::report() const { return context_->report(); }

std::span<const analysis::Input> FlightData::logs() const { return context_->logs(); }

Result<> FlightData::check() const {
  for (const analysis::Input& input : logs()) {
    if (Result<> same = input.reader.check(); !same) return same;
  }
  return {};
}

std::vector<std::string_view> FlightData::questions() {
  std::vector<std::string_view> names;
  for (const Question& question : all_questions()) names.push_back(question.name);
  return names;
}

Result<std::string> FlightData::answer(std::string_view question, const QueryValues& values) {
  try {
    const auto known = std::ranges::find(all_questions(), question, &Question::name);
    if (known == all_questions().end()) {
      return fail(ErrorCode::not_found,
                  fmt::format("'{}' is not a question of the flight page", question));
    }
    if (const Result<> held = check_log_id(*context_, values); !held) return fail(held.error());
    Query query(values);
    std::string out;
    const Result<> written = known->write(*context_, query, out);
    // What is in memory would still be right, but no longer of the file that the page names.
    if (const Result<> same = check(); !same) return fail(same.error());
    if (!written) return fail(written.error());
    return out;
  } catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "there is not enough memory");
  }
}

}  // namespace mavloom::reports
