#include "support/tlog_builder.hpp"

namespace mavloom::test {

std::vector<std::uint8_t> RawFrame::bytes() const {
  const auto byte = [](std::size_t value) { return static_cast<std::uint8_t>(value); };
  std::vector<std::uint8_t> frame = {byte(v1 ? 0xFE : 0xFD), byte(payload.size())};
  if (!v1) frame.insert(frame.end(), {byte(is_signed ? 1 : 0), 0});
  frame.insert(frame.end(), {sequence, system, component, byte(id)});
  if (!v1) frame.insert(frame.end(), {byte(id >> 8U), byte(id >> 16U)});
  frame.insert(frame.end(), payload.begin(), payload.end());

  unsigned crc = 0xFFFF;
  for (std::size_t i = 1; i <= frame.size(); ++i) {
    crc ^= i < frame.size() ? frame[i] : crc_extra;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0x8408U);
  }
  frame.insert(frame.end(), {byte(crc), byte(crc >> 8U)});
  if (is_signed) frame.insert(frame.end(), 13, 0x5A);
  return frame;
}

RawFrame raw_status_text(std::string_view text) {
  RawFrame frame{.id = 253, .crc_extra = 83, .payload = {6}};
  frame.payload.insert(frame.payload.end(), text.begin(), text.end());
  return frame;
}

TlogBuilder& TlogBuilder::add(const RawFrame& frame) {
  offsets.push_back(bytes.size());
  add_stamp().add_bytes(frame.bytes());
  ends.push_back(bytes.size());
  return *this;
}

TlogBuilder& TlogBuilder::add_stamp() {
  for (unsigned i = 8; i-- > 0;) bytes.push_back(static_cast<std::uint8_t>(time_us >> (8 * i)));
  time_us += step_us;
  return *this;
}

TlogBuilder& TlogBuilder::add_bytes(const std::vector<std::uint8_t>& more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
  return *this;
}

}  // namespace mavloom::test
