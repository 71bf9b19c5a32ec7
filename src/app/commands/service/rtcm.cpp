#include "mavloom/service/rtcm/rtcm.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/os/file.hpp"
#include "service/rtcm/framer.hpp"

namespace mavloom::app {
namespace {

constexpr Duration rtcm_reading_period = std::chrono::milliseconds(20);
constexpr std::size_t live_rtcm_block_bytes = 512;

// 1,000 B/s, about what a base station gives. That leaves a SiK radio room for heartbeats.
constexpr std::size_t stored_rtcm_block_bytes = 20;

class RtcmCommand final : public ServiceCommand {
  // Corrections have no target: every vehicle on the link takes them.
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.text("SOURCE", "FILE", path_, "A pipe, device or file of RTCM 3 (standard input)");
  }

  Outcome prepare() override {
    if (path_ == "-") return done();
    source_ = os::Descriptor(::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    return source_ ? done() : read_failure();
  }

  Outcome run_in(Session& session) override {
    service::RtcmSender sender(session.host());
    std::size_t messages = 0;
    const auto send = [&](wire::Bytes message) {
      sender.send(message);
      ++messages;
    };
    {
      const auto reading = session.loop().every(rtcm_reading_period, [&] {
        if (!read_some(send)) session.loop().stop();
      });
      session.loop().run();
    }
    framer_.finish(send);
    session.loop().run_for(std::chrono::milliseconds(100));  // For the last to leave a serial port.
    if (outcome_.status != ExitStatus::done) return outcome_;
    if (session.is_interrupted() && reads_a_file())
      return failed(fmt::format("cancelled after {} messages of {}", messages, source_name()));
    if (messages == 0) {
      return failed(fmt::format("no RTCM 3 message in the {} bytes of {}", framer_.skipped_bytes(),
                                source_name()));
    }
    if (framer_.skipped_bytes() > 0)
      warn(fmt::format("{} bytes were not RTCM 3, and are left out", framer_.skipped_bytes()));
    say(fmt::format("{} messages sent; corrections have no acknowledgement", messages));
    return done();
  }

  int descriptor() const { return source_ ? source_.get() : STDIN_FILENO; }

  // A file has an end, whereas a pipe or a device is read until the command is stopped.
  bool reads_a_file() const {
    struct stat status{};
    return ::fstat(descriptor(), &status) == 0 && S_ISREG(status.st_mode);
  }

  // Returns whether more may come.
  bool read_some(const std::function<void(wire::Bytes)>& send) {
    pollfd input{descriptor(), POLLIN, 0};
    if (::poll(&input, 1, 0) <= 0) return true;
    // A live source sets its own pace, and must not fall behind. Stored data would flood the link.
    const bool is_stored = (input.revents & POLLHUP) != 0 || reads_a_file();
    std::array<std::uint8_t, live_rtcm_block_bytes> block{};
    const ssize_t count =
        ::read(input.fd, block.data(), is_stored ? stored_rtcm_block_bytes : block.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return true;
    if (count < 0) outcome_ = read_failure();
    if (count > 0) framer_.feed({block.data(), static_cast<std::size_t>(count)}, send);
    return count > 0;
  }

  std::string source_name() const { return path_ == "-" ? "standard input" : path_; }

  Outcome read_failure() const {
    const std::string cause = base::system_error_text(errno);
    return failed(fmt::format("cannot read {}: {}", source_name(), cause));
  }

  std::string path_ = "-";
  os::Descriptor source_;
  service::RtcmFramer framer_;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Command> make_rtcm() { return std::make_unique<RtcmCommand>(); }

}  // namespace mavloom::app
