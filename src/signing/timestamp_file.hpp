#pragma once

#include <string>
#include <utility>

#include "mavloom/base/result.hpp"
#include "mavloom/wire/signing.hpp"

namespace mavloom::signing {

/// The file that holds a timestamp which no frame has exceeded. Several processes may share it.
/// Every call waits for the disk.
class TimestampFile {
 public:
  explicit TimestampFile(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }

  /// 0 if there is no file yet.
  Result<wire::Timestamp> read() const;

  /// Stores at least `limit`.
  Result<> raise(wire::Timestamp limit);

  /// Gives back what was reserved above `used`, unless another process may be using it.
  Result<> release(wire::Timestamp used);

 private:
  Result<> write(wire::Timestamp value);

  std::string path_;
  wire::Timestamp ours_ = 0;    // What this object wrote last.
  wire::Timestamp others_ = 0;  // The highest value found that it did not write.
};

}  // namespace mavloom::signing
