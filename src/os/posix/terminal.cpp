#include "mavloom/os/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "os/posix/calls.hpp"

namespace mavloom::os {
namespace {

int descriptor_of(StandardStream stream) {
  if (stream == StandardStream::input) return STDIN_FILENO;
  return stream == StandardStream::output ? STDOUT_FILENO : STDERR_FILENO;
}

}  // namespace

int write_all(StandardStream stream, std::string_view bytes) {
  return write_all(descriptor_of(stream), bytes);
}

void enlarge_output_pipe() {
#ifdef __linux__
  constexpr int largest_unprivileged_size = 1 << 20;
  ::fcntl(STDOUT_FILENO, F_SETPIPE_SZ, largest_unprivileged_size);
#endif
}

bool is_terminal(StandardStream stream) { return ::isatty(descriptor_of(stream)) == 1; }

std::optional<std::size_t> terminal_columns(StandardStream stream) {
  winsize size{};
  if (::ioctl(descriptor_of(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
    return std::nullopt;
  }
  return size.ws_col;
}

struct RawKeyboard::Settings {
  termios modes{};
};

RawKeyboard::RawKeyboard() : before_(std::make_unique<Settings>()) {
  ::tcgetattr(STDIN_FILENO, &before_->modes);
  termios raw = before_->modes;
  raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG);
  raw.c_cc[VMIN] = 1;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

RawKeyboard::~RawKeyboard() { ::tcsetattr(STDIN_FILENO, TCSANOW, &before_->modes); }

// If no descriptor is left for the pipe, each wait lasts until its limit.
InputWaiter::InputWaiter() { static_cast<void>(open_wake_pipe(reading_, writing_)); }

void InputWaiter::wake() const { write_wake_byte(writing_.get(), 0); }

bool InputWaiter::wait(Duration limit, bool watches_input) const {
  std::array<pollfd, 2> watched{
      {{reading_.get(), POLLIN, 0}, {watches_input ? STDIN_FILENO : -1, POLLIN, 0}}};
  ::poll(watched.data(), watched.size(),
         static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(limit).count()));
  std::array<char, 256> wakes{};
  while (::read(reading_.get(), wakes.data(), wakes.size()) > 0) {
  }
  return (watched[1].revents & (POLLHUP | POLLERR | POLLNVAL)) == 0;
}

}  // namespace mavloom::os
