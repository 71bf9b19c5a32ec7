#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace mavloom::app {

/// Does writes that may block, in order, on a thread of its own: a pipe that nobody reads or a
/// paused terminal must not stop routing. A closed pipe gives them an error in place of SIGPIPE.
class Spooler {
 public:
  /// What may wait for a reader.
  static constexpr std::size_t max_bytes = std::size_t{256} << 10U;

  Spooler();
  Spooler(const Spooler&) = delete;
  Spooler& operator=(const Spooler&) = delete;
  /// Waits a second at most for what is queued.
  ~Spooler();

  /// False if too much is waiting. `write` may outlive its caller, so it owns all that it uses.
  bool add(std::size_t bytes, std::function<void()> write);

 private:
  struct Queue;

  std::shared_ptr<Queue> queue_;
};

}  // namespace mavloom::app
