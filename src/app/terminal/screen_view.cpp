#include "app/terminal/screen.hpp"
#include "app/terminal/view.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/os/text_screen.hpp"

namespace mavloom::app {
namespace {

constexpr int control_l = 12;

os::TextScreen::Look look_of(Screen::Style style) {
  using Look = os::TextScreen::Look;
  switch (style) {
    case Screen::Style::bar:
    case Screen::Style::selected:
      return Look::inverted;
    case Screen::Style::heading:
      return Look::bold;
    case Screen::Style::stale:
      return Look::dim;
    case Screen::Style::alert:
      return Look::alert;
    case Screen::Style::plain:
      break;
  }
  return Look::plain;
}

void paint(Screen& screen, os::TextScreen& terminal) {
  const std::size_t width = terminal.columns();
  std::size_t row = 0;
  for (const Screen::Line& line : screen.draw(width, terminal.rows())) {
    const std::string padded = line.text + std::string(width, ' ');
    terminal.draw_row(row++, base::first_characters(padded, width), look_of(line.style));
  }
  terminal.show();
}

// Returns false when the user quits.
bool take_keys(Screen& screen, os::TextScreen& terminal, const std::function<void()>& on_resume) {
  while (const std::optional<int> key = terminal.read_key()) {
    if (*key == control_l) terminal.invalidate();
    const Screen::Request request = screen.press(*key);
    if (request == Screen::Request::quit) return false;
    if (request == Screen::Request::resume) on_resume();
  }
  return true;
}

}  // namespace

Result<> run_screen_view(Mailbox& mailbox, const std::function<void()>& on_resume) {
  const std::unique_ptr<os::TextScreen> terminal = os::TextScreen::open();
  if (!terminal) return run_plain_view(mailbox);
  Screen screen;
  while (mailbox.wait(true) && take_keys(screen, *terminal, on_resume)) {
    if (std::optional<ViewContent> content = mailbox.take()) screen.show(std::move(*content));
    paint(screen, *terminal);
  }
  return {};
}

}  // namespace mavloom::app
