#pragma once

#include "mavloom/os/descriptor.hpp"

namespace mavloom::python {

/// A flag that `select` and asyncio can wait for: its descriptor is readable while it is set. One
/// thread at a time may change it.
class ReadyFlag {
 public:
  /// Raises if the process may open no more files.
  ReadyFlag();

  void set();
  void clear();

  os::NativeHandle descriptor() const { return reading_.get(); }

 private:
  os::Descriptor reading_;
  os::Descriptor writing_;
  bool is_set_ = false;
};

}  // namespace mavloom::python
