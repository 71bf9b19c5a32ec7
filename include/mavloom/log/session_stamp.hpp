#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include "mavloom/log/sessions.hpp"

namespace mavloom::log {

/// A record's session, by its index, and the record's time in it.
struct SessionStamp {
  std::size_t session = 0;
  double seconds = 0;
};

/// Gives the records of one log their `SessionStamp`, or none if it was not asked to.
class SessionStamper {
 public:
  static Result<SessionStamper> of(const Reader& reader, bool is_wanted) {
    SessionStamper stamper;
    if (!is_wanted) return stamper;
    auto sessions = read_sessions(reader);
    if (!sessions) return fail(sessions.error());
    stamper.lookup_.emplace(std::move(*sessions));
    return stamper;
  }

  std::optional<SessionStamp> stamp(const Record& record) {
    if (!lookup_) return std::nullopt;
    // No log is finer than a microsecond, so further digits would only be noise of the arithmetic.
    constexpr double steps_per_second = 1e6;
    const std::size_t index = lookup_->index_of(record);
    const double seconds = lookup_->sessions()[index].time_of(record).seconds;
    return SessionStamp{index, std::round(seconds * steps_per_second) / steps_per_second};
  }

 private:
  std::optional<SessionLookup> lookup_;
};

}  // namespace mavloom::log
