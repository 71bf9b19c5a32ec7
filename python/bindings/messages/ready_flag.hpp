#pragma once

#include <cstdint>

#include "mavloom/os/descriptor.hpp"
#include "mavloom/os/process.hpp"

namespace mavloom::python {

/// A flag that `select` and asyncio can wait for: its descriptor is readable while it is set. One
/// thread at a time may change it.
class ReadyFlag {
 public:
  /// Raises if the process may open no more files.
  ReadyFlag();

  void set();
  /// Raises in a forked child, which shares the descriptor but not the thread that sets the flag.
  void clear();

  os::NativeHandle descriptor() const { return reading_.get(); }

 private:
  os::Descriptor reading_;
  os::Descriptor writing_;
  std::int64_t process_ = os::process_id();
  bool is_set_ = false;
};

[[noreturn]] void raise_used_after_fork();

}  // namespace mavloom::python
