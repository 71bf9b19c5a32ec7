#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "../tests/wire/recorded.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/signing/key.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::bench {

inline constexpr wire::Key traffic_key{1, 2, 3};

/// The same MAVLink 2 frames in each form that a benchmark starts from.
class WireTraffic {
 public:
  struct Message {
    const wire::MessageSpec* spec;
    wire::Header header;
    std::uint32_t payload_offset;  ///< In `payloads`, where it is untrimmed.
  };

  /// The frames of `tlogs`, or made-up telemetry if they hold none.
  explicit WireTraffic(const std::vector<std::string>& tlogs) {
    for (const std::string& path : tlogs) add_tlog(path);
    if (messages.empty()) add_telemetry();
  }

  std::vector<Message> messages;
  std::vector<std::uint8_t> payloads;
  std::vector<std::uint8_t> stream;
  std::vector<std::uint8_t> signed_stream;
  /// Those of the messages that MAVLink 1 can carry.
  std::vector<std::uint8_t> v1_stream;
  std::size_t v1_frames = 0;

 private:
  void add(wire::Frame frame) {
    if (frame.version() != wire::Version::v2 || frame.is_signed()) return;
    messages.push_back({frame.spec(),
                        {frame.source(), frame.sequence()},
                        static_cast<std::uint32_t>(payloads.size())});
    for (std::size_t i = 0; i < frame.spec()->full_length; ++i) {
      payloads.push_back(frame.payload_byte(i));
    }
    for (const std::uint8_t byte : frame.bytes()) stream.push_back(byte);
    const wire::FrameBuffer signed_frame = signer_.sign(frame, 0, 0);
    for (const std::uint8_t byte : signed_frame.bytes()) signed_stream.push_back(byte);
    const wire::FrameBuffer v1_frame = wire::pack(
        {frame.source(), frame.sequence(), wire::Version::v1}, *frame.spec(), frame.payload());
    for (const std::uint8_t byte : v1_frame.bytes()) v1_stream.push_back(byte);
    v1_frames += v1_frame.bytes().empty() ? 0 : 1;
  }

  void add_tlog(const std::string& path) {
    const Result<std::string> content = os::read_file(path, std::size_t{1} << 30U);
    if (!content) throw std::runtime_error(content.error().message);
    const std::vector<std::uint8_t> tlog(content->begin(), content->end());
    for (const wire::Frame frame : wire::fixtures::recorded_frames(tlog)) add(frame);
  }

  void add_telemetry() {
    // What an autopilot streams, in turn as it does.
    constexpr std::array<wire::MessageId, 14> ids{0,  1,  2,  24, 27, 29, 30,
                                                  33, 36, 42, 62, 65, 74, 241};
    std::mt19937 random(1);
    for (std::size_t i = 0; i < 100'000; ++i) {
      const wire::MessageSpec& spec = *wire::builtin_messages().find(ids[i % ids.size()]);
      std::vector<std::uint8_t> payload(spec.base_length);
      std::generate(payload.begin(), payload.end(), std::ref(random));
      add(wire::pack({{1, 1}, static_cast<std::uint8_t>(i)}, spec, payload).frame());
    }
  }

  wire::SigningState signer_{traffic_key, signing::sha256, {}};
};

}  // namespace mavloom::bench
