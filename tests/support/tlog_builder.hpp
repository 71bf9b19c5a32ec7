#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace mavloom::test {

/// A frame to be spelled out byte by byte, without the code under test. As it stands: an armed
/// ArduPilot quadrotor's HEARTBEAT.
struct RawFrame {
  std::uint32_t id = 0;
  std::uint8_t crc_extra = 50;
  std::vector<std::uint8_t> payload = {5, 0, 0, 0, 2, 3, 0x81, 4, 3};
  std::uint8_t system = 1;
  std::uint8_t component = 1;
  std::uint8_t sequence = 0;
  bool v1 = false;
  bool is_signed = false;

  std::vector<std::uint8_t> bytes() const;
};

RawFrame raw_status_text(std::string_view text);

struct TlogBuilder {
  static constexpr std::uint64_t start_us = 1'700'000'000'000'000;

  /// Adds a record, `step_us` after the last.
  TlogBuilder& add(const RawFrame& frame = {});
  TlogBuilder& add_stamp();
  TlogBuilder& add_bytes(const std::vector<std::uint8_t>& more);

  std::uint64_t time_us = start_us;
  std::uint64_t step_us = 100'000;
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint64_t> offsets;  ///< Where each record begins.
  std::vector<std::uint64_t> ends;
};

}  // namespace mavloom::test
