#include "mavloom/service/shell/shell.hpp"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "app/commands/service/shell_output.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

// Keys go to the vehicle as they are pressed, Ctrl-C too, and its shell echoes them.
class RawKeyboard {
 public:
  RawKeyboard() {
    ::tcgetattr(STDIN_FILENO, &before_);
    termios raw = before_;
    raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG);
    raw.c_cc[VMIN] = 1;
    ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  RawKeyboard(const RawKeyboard&) = delete;
  RawKeyboard& operator=(const RawKeyboard&) = delete;
  ~RawKeyboard() { ::tcsetattr(STDIN_FILENO, TCSANOW, &before_); }

 private:
  termios before_{};
};

class ShellCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.texts("LINE", "", lines_, "Lines to run. Without any, standard input is read");
    arguments.number("--quiet-time", "S", quiet_s_, 0.05, 86400,
                     "After the input's end, stop when the output has paused this long (2)");
  }

  Outcome run_in(Session& session) override {
    node::EventLoop& loop = session.loop();
    ShellOutput output(::isatty(STDOUT_FILENO) == 1);
    Outcome outcome;
    bool has_answered = false;
    Instant last_activity = loop.now();
    service::ShellClient shell(session.host(), session.peer(), [&](std::string_view bytes) {
      has_answered = true;
      last_activity = loop.now();
      outcome = print_result(output.filter(bytes));
      if (outcome.status != ExitStatus::done) loop.stop();
    });

    is_reading_ = lines_.empty();
    for (const std::string& line : lines_) {
      if (!shell.write(line + '\n')) return wrong_usage("the lines are too long");
    }
    std::optional<RawKeyboard> keyboard;
    if (is_reading_ && ::isatty(STDIN_FILENO) == 1) {
      say("Ctrl-D leaves the shell");
      keyboard.emplace();
      shell.write("\n");  // For a prompt.
    }

    const Instant answer_by = loop.now() + session.host().patience();
    const auto ticking = loop.every(std::chrono::milliseconds(20), [&] {
      if (is_reading_ && !shell.has_unsent()) read_input(shell, keyboard.has_value());
      if (is_reading_ || shell.has_unsent()) last_activity = loop.now();
      const bool is_quiet = loop.now() - last_activity >= from_seconds(quiet_s_);
      if ((keyboard && !is_reading_) || (has_answered && is_quiet)) loop.stop();
      if (has_answered || loop.now() < answer_by) return;
      outcome =
          failed(wire::to_text(session.peer().address) +
                 " gives no output: the line may be lost or its shell off, and ArduPilot has none");
      loop.stop();
    });
    loop.run();
    if (outcome.status == ExitStatus::done && !has_answered)
      return failed("cancelled before the shell answered");
    // A keyboard's session runs until it is stopped, but lines are a job.
    if (outcome.status == ExitStatus::done && session.is_interrupted() && !keyboard)
      return failed("cancelled before the shell's output had ended");
    return outcome;
  }

  void read_input(service::ShellClient& shell, bool is_keyboard) {
    constexpr char control_d = 4;
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (::poll(&input, 1, 0) <= 0) return;
    std::array<char, 4096> block;
    const ssize_t count = ::read(STDIN_FILENO, block.data(), block.size());
    const std::string_view typed(block.data(), std::max<ssize_t>(count, 0));
    const std::size_t end = is_keyboard ? typed.find(control_d) : typed.npos;
    is_reading_ = count > 0 && end == typed.npos;
    shell.write(typed.substr(0, end));
  }

  std::vector<std::string> lines_;
  double quiet_s_ = 2;
  bool is_reading_ = false;
};

}  // namespace

std::unique_ptr<Command> make_shell() { return std::make_unique<ShellCommand>(); }

}  // namespace mavloom::app
