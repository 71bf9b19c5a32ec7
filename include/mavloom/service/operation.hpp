#pragma once

#include <memory>
#include <utility>

namespace mavloom::service {

class TaskBase;

/// A handle on something that a client is doing. It may be copied, dropped, or kept past the end
/// of the operation and of its host.
class Operation {
 public:
  Operation() = default;

  bool is_running() const;

  /// Asks the operation to stop. `on_done` still comes, soon but not from inside this call, and
  /// says whether the other side may have acted.
  void cancel();

  /// As `cancel`, but no callback is called again: for when their receiver is going away.
  void abandon();

 private:
  friend class Host;
  explicit Operation(std::weak_ptr<TaskBase> task) : task_(std::move(task)) {}

  std::weak_ptr<TaskBase> task_;
};

}  // namespace mavloom::service
