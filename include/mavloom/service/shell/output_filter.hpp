#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mavloom::service {

/// Makes a remote shell's output safe to show. It may move the cursor, clear and colour a terminal;
/// it may not retitle it, reach its clipboard or make it answer.
class ShellOutputFilter {
 public:
  /// Output that does not go to a terminal loses all control sequences.
  explicit ShellOutputFilter(bool is_terminal) : is_terminal_(is_terminal) {}

  /// A character or sequence that is cut off waits for the next call.
  std::string filter(std::string_view bytes);

 private:
  /// Returns how many bytes it took, or 0 if it needs more.
  std::size_t take_one(std::string_view bytes, std::string& shown) const;

  bool is_terminal_;
  std::string waiting_;
};

}  // namespace mavloom::service
