#include "report/answers/questions.hpp"

namespace mavloom::reports {

std::vector<Question> track_questions() { return {}; }

}  // namespace mavloom::reports
