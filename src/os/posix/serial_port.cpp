#include "os/serial_port.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cmath>
#include <thread>

#include "mavloom/base/text.hpp"
#include "os/posix/calls.hpp"

// The C library's termios knows only a fixed list of rates on Linux, and clashes with the kernel's.
#ifdef __linux__
#include <asm/termbits.h>
#else
#include <termios.h>
#endif

namespace mavloom::os {
namespace {

constexpr double baud_tolerance = 0.04;
constexpr int max_closing_milliseconds = 20;

#ifdef __linux__
using LineSettings = termios2;
bool get_line(int port, LineSettings& line) { return ioctl(port, TCGETS2, &line) == 0; }
bool set_line(int port, const LineSettings& line) { return ioctl(port, TCSETS2, &line) == 0; }
void flush_line(int port) { ioctl(port, TCFLSH, TCIOFLUSH); }
std::uint32_t baud_of(const LineSettings& line) { return line.c_ospeed; }
void set_baud(LineSettings& line, std::uint32_t baud) {
  // Some drivers, and tools such as stty, understand a common rate only by its name.
  constexpr std::pair<std::uint32_t, tcflag_t> named[] = {
      {9600, B9600},     {19200, B19200},   {38400, B38400},   {57600, B57600},
      {115200, B115200}, {230400, B230400}, {460800, B460800}, {921600, B921600}};
  tcflag_t code = BOTHER;
  for (const auto& [rate, name] : named) code = rate == baud ? name : code;
  line.c_cflag |= code;
  line.c_ispeed = line.c_ospeed = baud;
}
#else
using LineSettings = termios;
bool get_line(int port, LineSettings& line) { return tcgetattr(port, &line) == 0; }
bool set_line(int port, const LineSettings& line) { return tcsetattr(port, TCSANOW, &line) == 0; }
void flush_line(int port) { tcflush(port, TCIOFLUSH); }
std::uint32_t baud_of(const LineSettings& line) { return cfgetospeed(&line); }
void set_baud(LineSettings& line, std::uint32_t baud) { cfsetspeed(&line, baud); }
#endif

tl::unexpected<SerialPort::Failure> refuse_port(std::string cause, bool is_permanent = false) {
  return tl::unexpected(SerialPort::Failure{std::move(cause), is_permanent});
}

}  // namespace

tl::expected<SerialPort, SerialPort::Failure> SerialPort::open(const std::string& device) {
  constexpr const char* not_serial = "not a serial device";
  struct stat status{};
  if (stat(device.c_str(), &status) == 0 && !S_ISCHR(status.st_mode)) {
    return refuse_port(not_serial, true);
  }
  Descriptor port(::open(device.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  LineSettings line{};
  if (!port || !get_line(port.get(), line)) {
    if (errno == ENOTTY) return refuse_port(not_serial, true);
    return refuse_port(base::system_error_text(errno));
  }
  // Two readers would each get half of the bytes.
  if (flock(port.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return refuse_port("in use by another link or program");
  }
  return SerialPort(std::move(port));
}

SerialPort::~SerialPort() {
  if (!descriptor_) return;
  // Closing would wait for unsent bytes, on a stalled line for 30 s. So they get a moment to leave,
  // in case they are a last command, and are then discarded.
  for (int i = 0; i < max_closing_milliseconds && unsent_bytes() > 0; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (unsent_bytes() > 0) discard();
  LineSettings line{};
  if (!get_line(handle(), line) || (line.c_cflag & CRTSCTS) == 0) return;
  // Discarding does not reach the chip's own buffer, which flow control could keep from emptying.
  line.c_cflag &= ~CRTSCTS;
  set_line(handle(), line);
}

Result<> SerialPort::configure(std::uint32_t baud, bool flow_control) {
  LineSettings line{};
  if (!get_line(handle(), line)) return fail(code_of_errno(errno), base::system_error_text(errno));
  line.c_iflag = IGNBRK;
  line.c_oflag = line.c_lflag = 0;
  line.c_cflag = (line.c_cflag & HUPCL) | CS8 | CREAD | CLOCAL | (flow_control ? CRTSCTS : 0);
  line.c_cc[VMIN] = 1;  // With this, a read of no bytes means a hang-up.
  line.c_cc[VTIME] = 0;
  set_baud(line, baud);
  discard();
  if (!set_line(handle(), line) || !get_line(handle(), line)) {
    return fail(code_of_errno(errno),
                fmt::format("cannot set {} baud: {}", baud, base::system_error_text(errno)));
  }
  // A driver accepts settings that it cannot apply, and uses others, so they are read back.
  if (std::abs(static_cast<double>(baud_of(line)) - baud) > baud_tolerance * baud) {
    return fail(ErrorCode::unsupported,
                fmt::format("cannot set {} baud: the device chose {}", baud, baud_of(line)));
  }
  if (flow_control && (line.c_cflag & CRTSCTS) == 0)
    return fail(ErrorCode::unsupported, "the device has no RTS/CTS");
  discard();
  return {};
}

void SerialPort::discard() { flush_line(handle()); }

SystemResult<std::size_t> SerialPort::read_some(std::span<std::uint8_t> into) {
  return count_of(::read(handle(), into.data(), into.size()));
}

SystemResult<std::size_t> SerialPort::write_some(std::span<const std::uint8_t> bytes) {
  return count_of(::write(handle(), bytes.data(), bytes.size()));
}

std::size_t SerialPort::unsent_bytes() const {
  int count = 0;
  ioctl(handle(), TIOCOUTQ, &count);
  return count;
}

}  // namespace mavloom::os
