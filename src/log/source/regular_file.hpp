#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mavloom/base/result.hpp"
#include "os/open_file.hpp"

namespace mavloom::log {

inline constexpr std::string_view standard_input_path = "-";

/// A file that is open for reading at any offset: all that `FileSource` needs of the system.
/// Errors are causes, without the file's name.
class RegularFile {
 public:
  struct Status {
    std::uint64_t size = 0;
    std::int64_t written_ns = 0;  ///< Any program may set this time.
    std::int64_t changed_ns = 0;  ///< None can set this one. A rename also moves it.

    friend bool operator==(const Status&, const Status&) = default;
  };

  /// A pipe is first copied to a nameless temporary file.
  static Result<RegularFile> open(const std::string& path);

  Result<Status> status() const;

  /// Returns false if the file ends before `out` is full.
  Result<bool> read(std::uint64_t offset, std::span<std::uint8_t> out) const;

  /// Tells whether a file stands at `path` that is not this one.
  bool is_other_file_at(const std::string& path) const;

 private:
  explicit RegularFile(os::OpenFile file) : file_(std::move(file)) {}

  os::OpenFile file_;
};

}  // namespace mavloom::log
