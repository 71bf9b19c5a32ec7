#pragma once

#include <functional>
#include <map>
#include <memory>

#include "link/signal_handlers.hpp"
#include "link/system/poller.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::link {

/// A pipe by which other threads and signals wake a loop.
class Doorbell {
 public:
  /// `on_ring` is called from the loop. Throws `std::system_error` if no descriptor is left.
  Doorbell(Poller& poller, std::function<void()> on_ring);
  ~Doorbell();

  /// Any thread may call this.
  void ring() const;

  std::unique_ptr<Registration> on_signal(int number, std::function<void()> handler);

 private:
  void answer();

  std::function<void()> on_ring_;
  os::Descriptor reading_;
  os::Descriptor writing_;
  std::unique_ptr<Watch> watch_;
  std::map<int, SignalHandlers> signals_;
};

}  // namespace mavloom::link
