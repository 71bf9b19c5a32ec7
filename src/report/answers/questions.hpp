#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "report/answers/context.hpp"
#include "report/query.hpp"

namespace mavloom::reports {

struct Question {
  std::string_view name;
  /// Puts the JSON into `out`. A question that cannot be answered as it was put fails with
  /// `invalid_argument`, `limit_exceeded` or `unsupported`. Any other code is a fault of the log.
  Result<> (*write)(AnswerContext& context, Query& query, std::string& out);
};

/// Each file of this folder lists the questions that it answers.
std::vector<Question> flight_questions();
std::vector<Question> curve_questions();
std::vector<Question> record_questions();
std::vector<Question> track_questions();
std::vector<Question> spectrum_questions();
std::vector<Question> response_questions();

}  // namespace mavloom::reports
