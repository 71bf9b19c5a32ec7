#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "mavloom/os/output_file.hpp"

namespace mavloom::app {

/// How much text is gathered before it is written.
inline constexpr std::size_t output_block_size = std::size_t{1} << 16U;

/// An `OutputFile` that is written in blocks. A failed write also fails `close` and `commit`.
class BufferedOutput {
 public:
  explicit BufferedOutput(os::OutputFile file) : file_(std::move(file)) {}

  /// Append to this, then call `flush_if_full`.
  std::string& pending() { return pending_; }
  [[nodiscard]] Result<> flush_if_full(std::size_t limit = output_block_size) {
    return pending_.size() < limit ? Result<>() : flush();
  }

  [[nodiscard]] Result<> flush() {
    Result<> written = file_.write(pending_);
    pending_.clear();
    return written;
  }
  [[nodiscard]] Result<> close() {
    return flush().and_then([&] { return file_.close(); });
  }
  [[nodiscard]] Result<> commit() {
    return flush().and_then([&] { return file_.commit(); });
  }

 private:
  os::OutputFile file_;
  std::string pending_;
};

}  // namespace mavloom::app
