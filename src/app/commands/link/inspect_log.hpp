#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::app {

/// Whether an argument that may be a link or a log is a log.
bool names_a_log(const std::string& argument);

/// A stretch of a tlog, as what once arrived on a link.
struct LoggedArrival {
  Instant time;  ///< It never goes back, though stamps do.
  std::size_t bytes = 0;
  /// Without a `spec()` if its id is unknown, or if `is_other_dialect`. Empty for damage.
  std::optional<wire::Frame> frame;
  bool is_other_dialect = false;
};

/// Goes through a tlog, or through its first `limit`, and returns the time at which that ends.
Result<Instant> read_arrivals(const std::string& path, const dialect::Dialect& dialect,
                              std::optional<Duration> limit,
                              const std::function<void(const LoggedArrival&)>& on_arrival);

}  // namespace mavloom::app
