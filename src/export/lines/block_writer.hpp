#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "export/stop_check.hpp"
#include "mavloom/export/callbacks.hpp"

namespace mavloom::exports {

/// Gives lines to a sink in blocks of about one size. A sink mostly makes a system call for each,
/// so small blocks are slow. Much larger ones were up to three times as slow to a file.
class BlockWriter {
 public:
  static constexpr std::size_t usual_block_bytes = std::size_t{64} << 10U;

  /// `block_bytes` must be above 0.
  explicit BlockWriter(TextSink sink, std::size_t block_bytes = usual_block_bytes)
      : sink_(std::move(sink)), block_bytes_(block_bytes) {}

  /// Each line must be whole. A block ends with the line that fills it. A sink may be as slow as a
  /// serial console, so `should_stop` is asked after each block.
  Result<> write(std::string_view lines, const ShouldStop& should_stop = {}) {
    while (pending_.size() + lines.size() >= block_bytes_) {
      const std::size_t size = lines.find('\n', block_bytes_ - pending_.size() - 1) + 1;
      if (Result<> written = end_block(lines.substr(0, size)); !written) return written;
      if (is_stop_wanted(should_stop)) return stopped_while_writing();
      lines.remove_prefix(size);
    }
    pending_ += lines;
    return {};
  }

  Result<> flush() {
    Result<> written = pending_.empty() ? Result<>() : sink_(pending_);
    pending_.clear();
    return written;
  }

 private:
  Result<> end_block(std::string_view lines) {
    if (pending_.empty()) return sink_(lines);
    pending_ += lines;
    return flush();
  }

  TextSink sink_;
  std::size_t block_bytes_;
  std::string pending_;  // It is shorter than a block.
};

}  // namespace mavloom::exports
