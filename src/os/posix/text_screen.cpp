#include "mavloom/os/text_screen.hpp"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>

#include "mavloom/os/terminal.hpp"

// Otherwise it defines `move`, `erase` and `clear` as macros.
#define NCURSES_NOMACROS
#include <curses.h>

namespace mavloom::os {
namespace {

constexpr short alert_colours = 1;
// After an Escape byte, curses waits this long for the rest of a key's sequence.
constexpr int escape_delay_ms = 50;

int key_of_code(int code) {
  switch (code) {
    case KEY_UP:
      return TextScreen::up;
    case KEY_DOWN:
      return TextScreen::down;
    case KEY_PPAGE:
      return TextScreen::page_up;
    case KEY_NPAGE:
      return TextScreen::page_down;
    case KEY_HOME:
      return TextScreen::home;
    case KEY_END:
      return TextScreen::end;
    case KEY_ENTER:
    case '\r':
    case '\n':
      return TextScreen::enter;
    case '\x1b':
      return TextScreen::escape;
    case KEY_BACKSPACE:
    case '\b':
    case '\x7f':
      return TextScreen::backspace;
    default:
      return code >= KEY_CODE_YES ? TextScreen::other : code;
  }
}

attr_t attributes_of(TextScreen::Look look) {
  switch (look) {
    case TextScreen::Look::inverted:
      return A_REVERSE;
    case TextScreen::Look::bold:
      return A_BOLD;
    case TextScreen::Look::dim:
      return A_DIM;
    case TextScreen::Look::alert:
      return A_BOLD | COLOR_PAIR(alert_colours);
    case TextScreen::Look::plain:
      break;
  }
  return A_NORMAL;
}

class CursesScreen final : public TextScreen {
 public:
  explicit CursesScreen(SCREEN* terminal) : terminal_(terminal) {
    raw();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(escape_delay_ms);
    const char* no_colour = std::getenv("NO_COLOR");
    if (has_colors() && (no_colour == nullptr || *no_colour == '\0')) {
      start_color();
      use_default_colors();
      init_pair(alert_colours, COLOR_RED, -1);
    }
  }
  CursesScreen(const CursesScreen&) = delete;
  CursesScreen& operator=(const CursesScreen&) = delete;
  ~CursesScreen() override {
    endwin();
    delscreen(terminal_);
  }

  std::size_t columns() const override { return static_cast<std::size_t>(std::max(COLS, 1)); }
  std::size_t rows() const override { return static_cast<std::size_t>(std::max(LINES, 1)); }

  std::optional<int> read_key() override {
    const int code = wgetch(stdscr);
    return code == ERR ? std::nullopt : std::optional(key_of_code(code));
  }

  void draw_row(std::size_t row, std::string_view text, Look look) override {
    wmove(stdscr, static_cast<int>(row), 0);
    wclrtoeol(stdscr);
    wattrset(stdscr, static_cast<int>(attributes_of(look)));
    waddnstr(stdscr, text.data(), static_cast<int>(text.size()));
  }

  void invalidate() override { wclear(stdscr); }
  void show() override { wrefresh(stdscr); }

 private:
  SCREEN* terminal_;
};

}  // namespace

bool TextScreen::is_available() {
  const char* name = std::getenv("TERM");
  return is_terminal(StandardStream::input) && is_terminal(StandardStream::output) &&
         name != nullptr && *name != '\0' && std::string_view(name) != "dumb";
}

std::unique_ptr<TextScreen> TextScreen::open() {
  std::setlocale(LC_CTYPE, "");
  SCREEN* terminal = newterm(nullptr, stdout, stdin);
  // A terminal that this machine has no description of, as over ssh, almost surely acts as xterm.
  if (terminal == nullptr) terminal = newterm("xterm", stdout, stdin);
  return terminal == nullptr ? nullptr : std::make_unique<CursesScreen>(terminal);
}

}  // namespace mavloom::os
