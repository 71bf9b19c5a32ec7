// mavloom on a Cortex-M4, with no heap or operating system: it streams within a 57,600 baud budget,
// and answers commands. The UART is the MPS2 board's, which QEMU has: see `make test-cortex-m4`.

#include <mavloom/messages/attitude.hpp>
#include <mavloom/messages/command_ack.hpp>
#include <mavloom/messages/command_long.hpp>
#include <mavloom/messages/heartbeat.hpp>
#include <mavloom/schedule/scheduler.hpp>
#include <mavloom/wire/pack.hpp>
#include <mavloom/wire/parser.hpp>

#include <utility>

#include "board.hpp"

using namespace mavloom;
using namespace std::chrono_literals;

namespace {

// Only the messages that it must understand, in flash.
constexpr std::array known = {msg::Heartbeat::message_spec, msg::CommandLong::message_spec};
constexpr auto known_index = [] {
  std::array<std::uint16_t, wire::MessageTable::index_size(known)> index{};
  wire::MessageTable::build_index(known, index);
  return index;
}();
constexpr wire::MessageTable table(known, known_index);

class Telemetry {
 public:
  Telemetry() {
    scheduler_.set(heartbeat_, {.interval = 1s, .kind = schedule::StreamKind::timed}, now());
    scheduler_.set(attitude_, {.interval = 20ms}, now());
  }

  void receive(std::uint8_t byte) {
    parser_.feed({&byte, 1}, [this](wire::Frame frame) {
      if (const auto command = frame.as<msg::CommandLong>()) {
        ack_ = {.command = command->command, .result = msg::MavResult::unsupported};
        scheduler_.on_event();
      }
    });
  }

  void send_what_is_due() {
    if (now() < scheduler_.deadline()) return;
    scheduler_.begin_pass(now());
    while (const auto turn = scheduler_.next(now())) {
      const wire::FrameBuffer frame = frame_for(*turn);
      for (const std::uint8_t byte : frame.bytes()) board::write_byte(byte);
      if (frame.empty()) {
        scheduler_.skip(*turn);
      } else {
        scheduler_.sent(*turn, frame.bytes().size());
      }
    }
  }

 private:
  static Instant now() { return Instant(std::chrono::milliseconds(board::milliseconds())); }

  wire::FrameBuffer frame_for(const schedule::Turn& turn) {
    if (turn.stream == &heartbeat_) return encoder_.pack(msg::Heartbeat{});
    if (turn.stream == &attitude_)
      return encoder_.pack(msg::Attitude{.time_boot_ms = board::milliseconds()});
    return ack_ ? encoder_.pack(*std::exchange(ack_, std::nullopt)) : wire::FrameBuffer();
  }

  wire::Parser parser_{table};
  wire::Encoder encoder_{{1, 1}};
  schedule::Scheduler scheduler_{{.budget = 5760}};
  schedule::Stream heartbeat_;
  schedule::Stream attitude_;
  std::optional<msg::CommandAck> ack_;
};

Telemetry telemetry;

}  // namespace

void board::run() {
  while (true) {
    if (const int byte = read_byte(); byte >= 0) telemetry.receive(static_cast<std::uint8_t>(byte));
    telemetry.send_what_is_due();
  }
}
