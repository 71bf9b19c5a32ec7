#include "app/commands/link/inspect_ports.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <string>
#include <vector>

#include "app/cli/console.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::app {
namespace {

struct FoundPort {
  std::string device;
  std::optional<std::string> stable_name;
  std::optional<std::string> product;
};

std::vector<std::string> paths_matching(const char* pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern, 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  return paths;
}

std::optional<std::string> device_attribute(const std::string& path) {
  const Result<std::string> text = os::read_file(path, 65536);
  return text ? std::optional(std::string(base::trim(*text))) : std::nullopt;
}

std::optional<std::string> stable_name_of(const std::string& device) {
  for (const std::string& name : paths_matching("/dev/serial/by-id/*")) {
    std::array<char, PATH_MAX> target{};
    if (realpath(name.c_str(), target.data()) != nullptr && device == target.data()) return name;
  }
  return std::nullopt;
}

std::vector<FoundPort> find_serial_ports() {
  std::vector<FoundPort> ports;
  for (const std::string& hardware : paths_matching("/sys/class/tty/*/device")) {
    const std::string folder = hardware.substr(0, hardware.rfind('/'));
    // The kernel makes a ttyS for each UART that a PC might have. Type 0 means it has not.
    if (device_attribute(folder + "/type") == "0") continue;
    FoundPort port{"/dev" + folder.substr(folder.rfind('/'))};
    port.stable_name = stable_name_of(port.device);
    port.product = device_attribute(hardware + "/../product");
    if (!port.product) port.product = device_attribute(hardware + "/../../product");
    ports.push_back(std::move(port));
  }
  return ports;
}

std::string ports_json(const std::vector<FoundPort>& ports) {
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().key("ports").begin_array();
  for (const FoundPort& port : ports) {
    json.begin_object().member("device", port.device).member("stable_name", port.stable_name);
    json.member("product", port.product).end_object();
  }
  json.end_array().end_object();
  return text + '\n';
}

}  // namespace

Result<> print_serial_ports(bool as_json) {
  const std::vector<FoundPort> ports = find_serial_ports();
  if (as_json) return print(ports_json(ports));
  std::string text;
  for (const FoundPort& port : ports) {
    const std::string line = fmt::format("{:<14} {}  {}", port.device, port.product.value_or(""),
                                         port.stable_name.value_or(""));
    text += base::printable(base::trim(line)) + '\n';
  }
  Result<> printed = print(text);
  say(ports.empty()
          ? "no serial port was found; for a network link, try "
            "`mavloom inspect udpin:127.0.0.1:14550`"
          : fmt::format("to watch one: `mavloom inspect serial:{}:57600`", ports.back().device));
  return printed;
}

}  // namespace mavloom::app
