#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "mavloom/node/drone.hpp"
#include "node/drone/loop_thread.hpp"

namespace mavloom::node {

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

  /// Runs `task` on the loop's thread.
  void call(const std::function<void()>& task);
  bool is_in_callback() const;

  /// Starts an operation, and blocks until it is done.
  service::Completion run(const std::function<service::Operation(const Done&)>& start);
  void cancel();

  /// Ends the setpoints and the wait for a manoeuvre, as another order is about to be given.
  void make_way();

  using Listeners = std::list<std::unique_ptr<service::Service>>;

  std::optional<Ground> ground;
  std::optional<service::StatusClient> status;
  std::optional<service::SetpointStream> setpoints;
  std::optional<service::ParameterClient> parameters;
  service::Operation manoeuvre;
  Listeners listeners;

 private:
  void hold_if_steered();

  std::optional<EventLoop> own_loop_;
  std::optional<Hub> own_hub_;
  Hub* hub_;
  std::vector<service::Operation> blocking_;
  std::optional<LoopThread> thread_;
};

}  // namespace mavloom::node
