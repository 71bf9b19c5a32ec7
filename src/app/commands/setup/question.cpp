#include "app/commands/setup/question.hpp"

#include <array>

#include "app/cli/console.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/os/input_stream.hpp"
#include "mavloom/os/terminal.hpp"

namespace mavloom::app {

std::optional<std::string> ask_line(Session& session, std::string_view question) {
  constexpr Duration check_period = std::chrono::milliseconds(50);
  constexpr std::size_t longest_answer = 1024;
  os::InputStream input = os::InputStream::standard_input();
  const bool is_typed = os::is_terminal(os::StandardStream::input);
  // One byte is read at a time, so that the answers to later questions stay in the input.
  std::array<std::uint8_t, 1> byte{};
  while (is_typed && input.read_available(byte).value_or(os::InputStream::Received{}).bytes > 0) {
  }
  write_to_standard_error(std::string(question) + (is_typed ? " " : "\n"));

  std::string line;
  while (!session.is_interrupted() && line.size() < longest_answer) {
    const auto read = input.read_available(byte);
    const bool has_ended = !read || read->has_ended;
    if (has_ended && line.empty()) break;
    if (has_ended || (read->bytes > 0 && byte[0] == '\n'))
      return std::string(base::trim(base::normalize_text(line)));
    if (read->bytes > 0) {
      line += static_cast<char>(byte[0]);
    } else {
      session.loop().run_for(check_period);
    }
  }
  if (is_typed) write_to_standard_error("\n");
  return std::nullopt;
}

}  // namespace mavloom::app
