#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mavloom/monitor/diagnosis.hpp"

namespace mavloom::app {

/// The verdict and the causes found, such as "saturated: serial full, silent stream".
std::string verdict_text(const monitor::Diagnosis& diagnosis);

/// The whole report, wrapped at `width`.
std::vector<std::string> diagnosis_lines(const monitor::Diagnosis& diagnosis, std::size_t width);

}  // namespace mavloom::app
