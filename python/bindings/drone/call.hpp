#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/drone/session.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/node/drone.hpp"

namespace mavloom::python {

/// What the work of a call may use, and what it tells Python meanwhile.
class CallContext {
 public:
  DroneSession& session() const { return *session_; }
  std::stop_token stop() const { return stop_.get_token(); }

  /// The drone, with calls that end when this call is cancelled.
  node::Drone drone() const { return session_->drone().on_behalf_of({stop(), caller_}); }

  void report(service::Progress progress);

  /// Keeps a remark for the user, unless it is empty.
  void warn(std::string_view remark);

  /// Raises unless the verdict is confirmed, and keeps its remark.
  void require(service::Completion verdict);

  /// Runs a service's operation, as `Drone::await` does, and reports its progress.
  template <class T = service::Nothing, class Begin>
  service::Outcome<T> outcome_of(const Begin& begin) {
    return drone().await<T>([&](service::Host& host, const service::RemoteComponent& vehicle,
                                service::Callbacks<T> done) {
      done.on_progress = [this](service::Progress progress) { report(progress); };
      return begin(host, vehicle, done);
    });
  }

  template <class T>
  T confirmed(service::Outcome<T>&& outcome) {
    require(outcome);
    return std::move(outcome.value);
  }

  template <class T = service::Nothing, class Begin>
  T await(const Begin& begin) {
    return confirmed(outcome_of<T>(begin));
  }

  /// The call's result. It is JSON, unless the call says otherwise.
  std::string result;
  base::JsonWriter json{result};

 private:
  friend class DroneCall;

  DroneSession* session_ = nullptr;
  std::uint64_t caller_ = 0;
  std::stop_source stop_;
  std::mutex mutex_;
  service::Progress progress_;
  std::vector<std::string> remarks_;
};

/// One blocking call of a drone. It runs on a thread of its own, so that Python can wait for it in
/// slices, take Ctrl-C between them, and leave while a cancelled call is still clearing up.
class DroneCall {
 public:
  /// It may outlive this object, so it owns its arguments, and none of them is a Python object.
  using Work = std::function<void(CallContext&)>;

  explicit DroneCall(Work work) : work_(std::move(work)) {}

  /// `caller` is as `DroneCaller::id`.
  void start(DroneSession& session, std::uint64_t caller);

  /// Returns whether the call has ended, or was never started.
  bool wait(Duration timeout) const;

  void cancel() { context_->stop_.request_stop(); }
  service::Progress progress() const;
  std::vector<std::string> remarks() const;

  /// Once the call has ended, this gives its result or raises its error.
  const std::string& result() const;

 private:
  Work work_;
  std::shared_ptr<CallContext> context_ = std::make_shared<CallContext>();
  std::shared_future<void> ended_;
};

/// A time from Python, which may be infinite. It raises for one that is negative or no number.
Duration checked_duration(double seconds, std::string_view name);

// Each adds the functions that make the calls of one subject.
using DroneCallClass = nanobind::class_<DroneCall>;
void bind_flight_calls(DroneCallClass& calls);
void bind_parameter_calls(DroneCallClass& calls);
void bind_mission_calls(nanobind::module_& module, DroneCallClass& calls);
void bind_transfer_calls(DroneCallClass& calls);
void bind_setup_calls(DroneCallClass& calls);

}  // namespace mavloom::python
