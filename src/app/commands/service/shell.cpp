#include <array>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/node/ground/shell.hpp"
#include "mavloom/os/input_stream.hpp"
#include "mavloom/os/terminal.hpp"
#include "mavloom/service/shell/output_filter.hpp"

namespace mavloom::app {
namespace {

// Appends what has come on standard input, and returns whether more may follow.
bool read_shell_input(std::string& input, bool is_keyboard) {
  constexpr char control_d = 4;
  std::array<std::uint8_t, 4096> block{};
  const auto read = os::InputStream::standard_input().read_available(block);
  if (!read) return false;
  const std::string typed(block.data(), block.data() + read->bytes);
  const std::size_t end = is_keyboard ? typed.find(control_d) : std::string::npos;
  input += typed.substr(0, end);
  return !read->has_ended && end == std::string::npos;
}

class ShellCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.texts("LINE", "", lines_, "Lines to run. Without any, standard input is read");
    arguments.number("--quiet-time", "S", quiet_s_, 0.05, 86400,
                     "After the input's end, stop when the output has paused this long (2)");
  }

  Outcome run_in(Session& session) override {
    const bool is_keyboard = lines_.empty() && os::is_terminal(os::StandardStream::input);
    service::ShellOutputFilter output(os::is_terminal(os::StandardStream::output));
    node::ShellOptions options{
        .lines = lines_,
        .is_interactive = is_keyboard,
        .quiet_time = from_seconds(quiet_s_),
        .on_output = [&](std::string_view bytes) { return print(output.filter(bytes)); }};
    if (lines_.empty())
      options.read_input = [&](std::string& input) { return read_shell_input(input, is_keyboard); };
    // Keys go to the vehicle as they are pressed, Ctrl-C too, and its shell echoes them.
    std::optional<os::RawKeyboard> keyboard;
    if (is_keyboard) {
      say("Ctrl-D leaves the shell");
      keyboard.emplace();
    }
    const Result<> ran = node::run_shell(session.ground(), session.peer(), options);
    return !ran && ran.error().code == ErrorCode::limit_exceeded ? wrong_usage(ran.error())
                                                                 : done_unless(ran);
  }

  std::vector<std::string> lines_;
  double quiet_s_ = 2;
};

}  // namespace

std::unique_ptr<Command> make_shell() { return std::make_unique<ShellCommand>(); }

}  // namespace mavloom::app
