#pragma once

#include "analysis/engine/subject.hpp"

namespace mavloom::analysis {

/// Every subject, in the order in which the report lists their rules.
Subjects all_subjects();

}  // namespace mavloom::analysis
