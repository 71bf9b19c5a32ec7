#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "app/terminal/screen.hpp"
#include "app/terminal/snapshot_text.hpp"
#include "app/terminal/view.hpp"

// Otherwise it defines `move`, `erase` and `clear` as macros.
#define NCURSES_NOMACROS
#include <curses.h>

namespace mavloom::app {
namespace {

constexpr short alert_colours = 1;
constexpr int control_l = 12;

int screen_key(int code) {
  switch (code) {
    case KEY_UP:
      return Screen::up;
    case KEY_DOWN:
      return Screen::down;
    case KEY_PPAGE:
      return Screen::page_up;
    case KEY_NPAGE:
      return Screen::page_down;
    case KEY_HOME:
      return Screen::home;
    case KEY_END:
      return Screen::end;
    case KEY_ENTER:
    case '\r':
    case '\n':
      return Screen::enter;
    case '\x1b':
      return Screen::escape;
    case KEY_BACKSPACE:
    case '\b':
    case '\x7f':
      return Screen::backspace;
    default:
      return code;
  }
}

attr_t attributes_of(Screen::Style style) {
  switch (style) {
    case Screen::Style::bar:
    case Screen::Style::selected:
      return A_REVERSE;
    case Screen::Style::heading:
      return A_BOLD;
    case Screen::Style::stale:
      return A_DIM;
    case Screen::Style::alert:
      return A_BOLD | COLOR_PAIR(alert_colours);
    case Screen::Style::plain:
      break;
  }
  return A_NORMAL;
}

void paint(Screen& screen) {
  const auto width = static_cast<std::size_t>(std::max(COLS, 1));
  int row = 0;
  for (const Screen::Line& line : screen.draw(width, std::max(LINES, 1))) {
    const std::string padded = line.text + std::string(width, ' ');
    const std::string_view shown = first_characters(padded, width);
    wmove(stdscr, row++, 0);
    wclrtoeol(stdscr);
    wattrset(stdscr, static_cast<int>(attributes_of(line.style)));
    // Wide characters may spill into the next line, which is drawn after this one.
    waddnstr(stdscr, shown.data(), static_cast<int>(shown.size()));
  }
  wrefresh(stdscr);
}

void prepare_terminal() {
  raw();  // Ctrl-Z would suspend the heartbeat along with the view.
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(50);
  const char* no_colour = std::getenv("NO_COLOR");
  if (has_colors() && (no_colour == nullptr || *no_colour == '\0')) {
    start_color();
    use_default_colors();
    init_pair(alert_colours, COLOR_RED, -1);
  }
}

// Returns false when the user quits.
bool take_keys(Screen& screen, const std::function<void()>& on_resume) {
  for (int code = wgetch(stdscr); code != ERR; code = wgetch(stdscr)) {
    if (code == control_l) wclear(stdscr);
    const Screen::Request request = screen.press(screen_key(code));
    if (request == Screen::Request::quit) return false;
    if (request == Screen::Request::resume) on_resume();
  }
  return true;
}

}  // namespace

bool has_screen() {
  const char* name = std::getenv("TERM");
  return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0 && name != nullptr &&
         *name != '\0' && std::string_view(name) != "dumb";
}

Result<> run_screen_view(Mailbox& mailbox, const std::function<void()>& on_resume) {
  std::setlocale(LC_CTYPE, "");
  SCREEN* terminal = newterm(nullptr, stdout, stdin);
  // A terminal that this machine has no description of, as over ssh, almost surely obeys these.
  if (terminal == nullptr) terminal = newterm("xterm", stdout, stdin);
  if (terminal == nullptr) return run_plain_view(mailbox);
  prepare_terminal();

  Screen screen;
  while (mailbox.wait(STDIN_FILENO) && take_keys(screen, on_resume)) {
    if (std::optional<ViewContent> content = mailbox.take()) screen.show(std::move(*content));
    paint(screen);
  }
  endwin();
  delscreen(terminal);
  return {};
}

}  // namespace mavloom::app
