#pragma once

#include "mavloom/base/result.hpp"
#include "mavloom/export/callbacks.hpp"

namespace mavloom::exports {

inline bool is_stop_wanted(const ShouldStop& should_stop) { return should_stop && should_stop(); }

/// Asks a `ShouldStop` for the first record of a pass and then only now and then, as a caller's
/// function may cost more than a record does.
class StopCheck {
 public:
  /// `should_stop` must outlive this.
  explicit StopCheck(const ShouldStop& should_stop) : should_stop_(&should_stop) {}

  bool stops_at_record() {
    return records_++ % records_per_question == 0 && is_stop_wanted(*should_stop_);
  }

 private:
  static constexpr unsigned records_per_question = 256;

  const ShouldStop* should_stop_;
  unsigned records_ = 0;
};

inline tl::unexpected<Error> stopped_before_writing() {
  return fail(ErrorCode::cancelled, "interrupted, so nothing was written");
}

inline tl::unexpected<Error> stopped_while_writing() {
  return fail(ErrorCode::cancelled, "interrupted, so the output is incomplete");
}

}  // namespace mavloom::exports
