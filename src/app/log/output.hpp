#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "app/buffered_output.hpp"
#include "app/interrupt.hpp"
#include "base/file.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::app {

/// Fails if writing `output` would destroy `input`.
Result<> check_not_same_file(const std::string& input, const std::string& output);

/// Fails if `output` is a flight log: a forgotten argument must not put a report in its place.
Result<> check_not_a_log(const std::string& output);

/// A file that is written under another name, and takes its own only when finished. It holds no
/// descriptor between writes, so there can be thousands.
class DraftFile {
 public:
  explicit DraftFile(std::string path);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  /// Append to this, then call `flush_if_full`.
  std::string& pending() { return pending_; }
  Result<> flush_if_full(std::size_t limit = output_block_size) {
    return pending_.size() < limit ? Result<>() : flush();
  }

  Result<> finish();

 private:
  Result<> flush();

  std::string path_;
  std::string draft_path_;  // The same, for a device or a pipe, which must not be replaced.
  std::string pending_;
  base::Descriptor descriptor_;  // Kept open only for those.
  bool has_draft_ = false;
};

}  // namespace mavloom::app
