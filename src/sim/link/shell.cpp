#include "sim/link/shell.hpp"

#include <fmt/core.h>

#include <utility>

namespace mavloom::sim {

Shell::Shell(service::Host& host, const Autopilot& autopilot)
    : autopilot_(autopilot),
      server_(host, {[this](std::string_view keys) {
                       for (const char key : keys) type(key);
                     },
                     [this] { line_.clear(); }}) {}

void Shell::type(char key) {
  constexpr std::size_t max_line = 200;
  if (std::exchange(last_key_, key) == '\r' && key == '\n') return;
  if (key == '\n' || key == '\r') {
    server_.write("\n" + answer() + "nsh> ");
    line_.clear();
  } else if ((key == '\b' || key == '\x7F') && !line_.empty()) {
    line_.pop_back();
    server_.write("\b \b");
  } else if (key >= ' ' && key < '\x7F' && line_.size() < max_line) {
    line_ += key;
    server_.write({&key, 1});
  }
}

std::string Shell::answer() const {
  const Autopilot& a = autopilot_;
  if (line_.empty()) return "";
  if (line_ == "help") return "Commands: echo TEXT, help, param, status, uptime\n";
  if (line_.starts_with("echo ")) return line_.substr(5) + "\n";
  if (line_ == "uptime") return fmt::format("up {:.1f} s\n", a.seconds_since_boot());
  if (line_ == "status") {
    return fmt::format("{}, {}, {:.1f} m high, {:.2f} V, {} satellites\n",
                       name_of(a.flight_stack(), a.mode()), a.is_armed() ? "armed" : "disarmed",
                       a.height_above_home(), a.readings().voltage, a.readings().gps.satellites);
  }
  if (line_ != "param") return fmt::format("{}: command not found\n", line_);
  std::string list;
  for_each_setting(a.flight_stack(), a.settings, [&](std::string_view name, double value, bool) {
    list += fmt::format("{} {:g}\n", name, value);
  });
  return list;
}

}  // namespace mavloom::sim
