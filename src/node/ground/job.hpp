#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "mavloom/node/ground.hpp"

namespace mavloom::node {

/// Several blocking operations in a row. After `Ground::cancel`, it starts no further one.
class GroundJob {
 public:
  explicit GroundJob(Ground& ground) : ground_(ground), cancellations_(ground.cancellations()) {}

  service::Host& host() const { return ground_.host(); }
  EventLoop& loop() const { return ground_.hub().loop(); }
  bool is_cancelled() const { return ground_.cancellations() != cancellations_; }

  template <class T, class Begin>
  service::Outcome<T> await(const Begin& begin,
                            std::function<void(service::Progress)> on_progress = {}) const {
    if (!is_cancelled()) return ground_.await<T>(begin, std::move(on_progress));
    // A `cancel` between operations has left the loop stopped. This uses that stop up, so that it
    // does not also cancel whatever the caller does next.
    if (!loop().is_running()) loop().run_for({});
    return {service::failed(service::FailureKind::cancelled, "cancelled")};
  }

 private:
  Ground& ground_;
  std::uint64_t cancellations_;
};

/// The verdict of a job that would have to run the loop from inside one of its callbacks.
inline service::Verdict loop_is_running() {
  return service::failed(service::FailureKind::busy,
                         "a blocking job cannot be started from a callback");
}

}  // namespace mavloom::node
