#include "report/answers/questions.hpp"

namespace mavloom::reports {

std::vector<Question> response_questions() { return {}; }

}  // namespace mavloom::reports
