#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "mavloom/node/ground.hpp"
#include "node/internals.hpp"

namespace mavloom::node {

/// Several blocking operations in a row. `Ground::cancel` and `EventLoop::stop` both cancel it, and
/// it then starts no further one.
class GroundJob {
 public:
  explicit GroundJob(Ground& ground)
      : ground_(ground), earlier_stops_(Internals::used_stops(loop())) {}

  service::Host& host() const { return ground_.host(); }
  Ground& ground() const { return ground_; }
  EventLoop& loop() const { return ground_.hub().loop(); }
  bool is_cancelled() const { return Internals::stops(loop()) != earlier_stops_; }

  /// Runs the loop. Returns whether `finish`, and nothing else, ended the run.
  [[nodiscard]] bool run() {
    loop().run();
    return is_finished_ && !is_cancelled();
  }

  /// Ends `run` because the job has come to its own end, good or bad.
  void finish() {
    is_finished_ = true;
    Internals::driver(loop()).stop();
  }

  template <class T, class Begin>
  service::Outcome<T> await(const Begin& begin,
                            std::function<void(service::Progress)> on_progress = {}) const {
    if (!is_cancelled()) return ground_.await<T>(begin, std::move(on_progress));
    // A stop between operations may have left the loop stopped. This uses that stop up, so that it
    // does not also cancel whatever the caller does next.
    if (!loop().is_running()) loop().run_for({});
    return {service::failed(service::FailureKind::cancelled, "cancelled")};
  }

 private:
  Ground& ground_;
  std::uint64_t earlier_stops_;
  bool is_finished_ = false;
};

/// The verdict of a job that would have to run the loop from inside one of its callbacks.
inline service::Completion loop_is_running() {
  return service::failed(service::FailureKind::busy,
                         "a blocking job cannot be started from a callback");
}

}  // namespace mavloom::node
