#include "mavloom/os/serial_ports.hpp"

#include <glob.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::os {
namespace {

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
  const Result<std::string> text = read_file(path, 65536);
  return text ? std::optional(std::string(base::trim(*text))) : std::nullopt;
}

std::optional<std::string> stable_name_of(const std::string& device) {
  for (const std::string& name : paths_matching("/dev/serial/by-id/*")) {
    std::array<char, PATH_MAX> target{};
    if (realpath(name.c_str(), target.data()) != nullptr && device == target.data()) return name;
  }
  return std::nullopt;
}

}  // namespace

std::vector<SerialPortInfo> find_serial_ports() {
  std::vector<SerialPortInfo> ports;
  for (const std::string& hardware : paths_matching("/sys/class/tty/*/device")) {
    const std::string folder = hardware.substr(0, hardware.rfind('/'));
    // The kernel makes a ttyS for each UART that a PC might have. Type 0 marks an absent one.
    if (device_attribute(folder + "/type") == "0") continue;
    SerialPortInfo port{"/dev" + folder.substr(folder.rfind('/'))};
    port.stable_name = stable_name_of(port.device);
    port.product = device_attribute(hardware + "/../product");
    if (!port.product) port.product = device_attribute(hardware + "/../../product");
    ports.push_back(std::move(port));
  }
  return ports;
}

}  // namespace mavloom::os
