#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mavloom/monitor/diagnosis.hpp"

namespace mavloom::monitor {

/// The verdict and the causes found, such as "saturated: serial full, silent stream".
std::string verdict_text(const Diagnosis& diagnosis);

/// The whole report, as `mavloom doctor` prints it, in lines without line breaks. Sentences are
/// wrapped at `width` characters, and the table of streams is not.
std::vector<std::string> diagnosis_lines(const Diagnosis& diagnosis, std::size_t width);

}  // namespace mavloom::monitor
