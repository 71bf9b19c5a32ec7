#pragma once

#include <random>
#include <string>

namespace mavloom::exports {

// Logs with random bytes in their fields, and a few damaged places.

/// It has every format character, and defines one name twice.
std::string random_dataflash(std::mt19937& random);

/// It has several senders, and payloads whose ends are trimmed.
std::string random_tlog(std::mt19937& random);

std::string random_ulog(std::mt19937& random);
std::string random_text_log(std::mt19937& random);

}  // namespace mavloom::exports
