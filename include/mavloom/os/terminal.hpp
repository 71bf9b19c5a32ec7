#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "mavloom/base/time.hpp"
#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

enum class StandardStream : std::uint8_t { input, output, error };

/// Writes all of `bytes`, without buffering. Returns 0, or the `errno` value that stopped it.
int write_all(StandardStream stream, std::string_view bytes);

/// If standard output is a pipe, asks the system to let it hold more, so that its writer and its
/// reader wait for each other less often.
void enlarge_output_pipe();

bool is_terminal(StandardStream stream);

/// How many characters fit in a line. Empty if the stream is no terminal, or one without a size.
std::optional<std::size_t> terminal_columns(StandardStream stream);

/// While this lives, the terminal on standard input passes on each key as it is pressed, Ctrl-C
/// included, and does not echo it.
class RawKeyboard {
 public:
  RawKeyboard();
  RawKeyboard(const RawKeyboard&) = delete;
  RawKeyboard& operator=(const RawKeyboard&) = delete;
  ~RawKeyboard();

 private:
  struct Settings;
  std::unique_ptr<Settings> before_;
};

/// Lets one thread sleep until another wakes it or, if it asks for that, a key is pressed.
class InputWaiter {
 public:
  InputWaiter();

  /// Ends the current `wait`, or else the next. Any thread may call this, and it never blocks.
  void wake() const;

  /// Waits for `wake`, a signal, the end of `limit` or, with `watches_input`, bytes on standard
  /// input. Returns false if that input is watched and has hung up.
  bool wait(Duration limit, bool watches_input) const;

 private:
  Descriptor reading_;
  Descriptor writing_;
};

}  // namespace mavloom::os
