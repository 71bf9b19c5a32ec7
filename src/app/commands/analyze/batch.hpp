#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::app {

bool names_folder(const std::string& path);

/// The paths, with each folder replaced by the logs in and below it, by name. There, a log is a
/// file ending in .tlog, .bin, .log or .ulg, in any case.
Result<std::vector<std::string>> find_logs(const std::vector<std::string>& paths);

/// Calls `work` for each index on `threads` threads, and `take` with the results, in order, on the
/// caller's. It stops early once `take` returns false.
void work_in_order(std::size_t count, unsigned threads,
                   const std::function<Result<std::string>(std::size_t)>& work,
                   const std::function<bool(const Result<std::string>&)>& take);

}  // namespace mavloom::app
