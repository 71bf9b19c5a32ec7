#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

/// A file being recorded. Failures are `errno` values, and 0 is success.
class DiskFile {
 public:
  struct Appended {
    std::size_t bytes = 0;
    int error = 0;
  };

  virtual ~DiskFile() = default;

  virtual Appended append(wire::Bytes bytes) = 0;
  virtual int truncate(std::uint64_t size) = 0;

  /// Tells whether someone has deleted it, so that what is appended would be lost.
  virtual bool is_deleted() const = 0;

  /// Begins to make it safe from a power cut. Returns what an earlier call has since found.
  virtual int start_sync() = 0;

  /// Waits until it is safe from a power cut.
  virtual int finish(bool read_only) = 0;
};

/// This is all that recording needs of the system, so that tests can make it full, slow or broken.
class Disk {
 public:
  virtual ~Disk() = default;

  virtual int make_folder(const std::string& path) = 0;

  /// Never opens a file that exists.
  virtual tl::expected<std::unique_ptr<DiskFile>, int> create(const std::string& path) = 0;

  virtual std::vector<std::string> list_names(const std::string& folder) = 0;

  /// The size of a regular file that no recorder, of any process, has open.
  virtual std::optional<std::uint64_t> finished_size(const std::string& path) = 0;

  virtual int remove(const std::string& path) = 0;
  virtual std::optional<std::uint64_t> free_bytes(const std::string& folder) = 0;
};

std::unique_ptr<Disk> make_system_disk();

/// Tells whether an `errno` value means that there is no room.
bool means_full(int error);

}  // namespace mavloom::log
