#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// The height and the rate of climb. The report shows them, but no rule judges them alone.

namespace mavloom::analysis {

namespace subjects::height {
extern const Subject subject;
}  // namespace subjects::height

}  // namespace mavloom::analysis
