#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace mavloom::os {

/// Takes over the terminal on standard input and output, and restores it when it is destroyed. A
/// process has one at a time, on one thread. Ctrl-C and Ctrl-Z arrive as keys.
///
/// It needs ncurses, so it is not part of `mavloom::mavloom`: link `mavloom::text_screen` as well.
class TextScreen {
 public:
  /// The keys that are not characters. `other` is any that has no name here.
  enum Key : int { up = -10, down, page_up, page_down, home, end, enter, escape, backspace, other };

  /// `alert` is bold, and red unless the user has set `NO_COLOR`.
  enum class Look : std::uint8_t { plain, inverted, bold, dim, alert };

  /// Whether standard input and output are a terminal that can be drawn on.
  static bool is_available();

  /// Null if the system knows no way to drive the terminal.
  static std::unique_ptr<TextScreen> open();

  virtual ~TextScreen() = default;

  /// Each is at least 1, and follows the window's size.
  virtual std::size_t columns() const = 0;
  virtual std::size_t rows() const = 0;

  /// A byte that was typed, or a `Key`. It is empty if none is waiting.
  virtual std::optional<int> read_key() = 0;

  /// Replaces a row with UTF-8 text. Draw from the top down, as wide characters may spill into the
  /// next row. Nothing shows before `show`.
  virtual void draw_row(std::size_t row, std::string_view text, Look look) = 0;

  /// Makes the next `show` write every character, in case another program has written over them.
  virtual void invalidate() = 0;

  virtual void show() = 0;
};

}  // namespace mavloom::os
