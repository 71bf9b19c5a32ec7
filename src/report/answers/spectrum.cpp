#include "report/answers/questions.hpp"

namespace mavloom::reports {

std::vector<Question> spectrum_questions() { return {}; }

}  // namespace mavloom::reports
