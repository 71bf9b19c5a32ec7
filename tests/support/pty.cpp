#include "support/pty.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace mavloom::test {

Pty::Pty(Start start) : Stream(os::Descriptor()) { start == Start::plugged ? plug() : unplug(); }

void Pty::plug() {
  unplug();
  os::Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!master || grantpt(master.get()) != 0 || unlockpt(master.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "pty");
  }
  const std::string name = ptsname(master.get());
  // Held open and raw, so that the far end sees neither a hang-up nor an echo between opens.
  device_ = os::Descriptor(open(name.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios settings{};
  tcgetattr(device_.get(), &settings);
  cfmakeraw(&settings);
  tcsetattr(device_.get(), TCSANOW, &settings);
  Stream::operator=(Stream(std::move(master)));
  point_at(name);
}

void Pty::unplug() {
  point_at(folder_.path("absent"));
  device_ = {};
  close();
}

void Pty::point_at(const std::string& target) const {
  unlink(path().c_str());
  if (symlink(target.c_str(), path().c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(), "symlink");
  }
}

}  // namespace mavloom::test
