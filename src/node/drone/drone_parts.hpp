#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <stop_token>
#include <thread>
#include <variant>
#include <vector>

#include "mavloom/node/drone.hpp"
#include "mavloom/node/loop_thread.hpp"
#include "node/drone/message_listener.hpp"
#include "node/drone/system_frames.hpp"

namespace mavloom::node {

using DroneCallerId = std::variant<std::monostate, std::thread::id, std::uint64_t>;

/// A drone's link and clients, and the way to its loop from the caller's thread. The members
/// are used on the loop's thread alone.
class Drone::Parts {
 public:
  /// Without a hub it makes its own.
  explicit Parts(Hub* given) : hub_(given) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts();

  Result<> open(std::string_view link, const DroneOptions& options);

  /// Ends the callbacks and the setpoints, while a callback can still reach the drone.
  void close();

  /// Runs `task` on the loop's thread.
  void call(const std::function<void()>& task);
  bool is_in_callback() const;

  /// Starts an operation, and blocks until it is done.
  service::Completion run(const std::function<service::Operation(const Done&)>& start,
                          const std::stop_token& stop = {});

  /// Runs a job that blocks by running the loop.
  void run_job(const std::function<void()>& job, const std::stop_token& stop);
  void cancel();

  /// Ends the setpoints and the wait for a manoeuvre, as another order is about to be given.
  void make_way();

  CallbackQueue callbacks;
  std::optional<Ground> ground;
  std::optional<service::StatusClient> status;
  std::optional<service::SetpointStream> setpoints;
  std::optional<service::ParameterClient> parameters;
  service::Operation manoeuvre;
  std::list<MessageListener> listeners;
  /// Who gave the last setpoint. It is nobody if a callback of the hub's loop did.
  DroneCallerId steering_caller;

 private:
  Result<service::RemoteComponent> find_vehicle(const DroneOptions& options);
  void hold_if_steered();

  std::optional<EventLoop> own_loop_;
  std::optional<Hub> own_hub_;
  Hub* hub_;
  std::optional<SystemFrames> frames_;
  std::vector<service::Operation> blocking_;
  bool is_closing_ = false;
  bool is_job_running_ = false;
  std::optional<LoopThread> thread_;
};

}  // namespace mavloom::node
