#include "app/cli/console.hpp"

#include "mavloom/base/text.hpp"
#include "mavloom/os/terminal.hpp"

namespace mavloom::app {

Result<> print(std::string_view text) {
  const int code = os::write_all(os::StandardStream::output, text);
  if (code != 0)
    return fail(code_of_errno(code), "cannot write the output: " + base::system_error_text(code));
  return {};
}

void say(std::string_view message) {
  write_to_standard_error("mavloom: " + base::printable(message) + '\n');
}

void warn(std::string_view message) { say("warning: " + std::string(message)); }

void write_to_standard_error(std::string_view text) {
  os::write_all(os::StandardStream::error, text);
}

}  // namespace mavloom::app
