#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

/// Excludes every other holder on this machine, in this process too, until it is destroyed or the
/// process ends. Where the system cannot lock, it is granted all the same, so that a program that
/// runs alone still works.
class MachineLock {
 public:
  /// Waits for the lock on a file, which it creates if need be and never removes.
  static MachineLock wait_for_file(const std::string& path);

  /// Locks a folder, without adding anything to it. Empty if another holds the lock.
  static std::optional<MachineLock> try_folder(const std::string& path);

  /// Locks a name that all users share and that needs no file. Empty if another holds the lock.
  static std::optional<MachineLock> try_name(std::string_view name);

 private:
  explicit MachineLock(Descriptor held) : held_(std::move(held)) {}

  Descriptor held_;
};

}  // namespace mavloom::os
