// wire_bench [TLOG...]: parsing, packing and verifying, beside plain code that takes a byte at a
// time. Without files it makes up telemetry.
#include <fmt/core.h>

#include <cstdio>
#include <functional>

#include "mavloom/wire/parser.hpp"
#include "table.hpp"
#include "timing.hpp"
#include "wire_traffic.hpp"

namespace mavloom::bench {
namespace {

constexpr std::size_t read_size = 4096;

std::uint16_t add_to_crc(std::uint16_t crc, std::uint8_t byte) {
  const std::uint8_t low = byte ^ crc;
  const std::uint8_t mixed = low ^ (low << 4U);
  return (crc >> 8U) ^ (mixed << 8U) ^ (mixed << 3U) ^ (mixed >> 4U);
}

// The baseline, for unsigned MAVLink 2. It has our table, and does not rescan after damage.
class BytewiseParser {
 public:
  bool completes_frame(std::uint8_t byte) {
    if (size_ == 0) {
      if (byte != wire::v2_marker) return false;
      crc_ = wire::crc_start;
    } else if (size_ < wire::v2_header_size + frame_[1]) {
      crc_ = add_to_crc(crc_, byte);
    }
    frame_[size_++] = byte;
    if (size_ < wire::v2_header_size + frame_[1] + wire::checksum_size) return false;

    const std::uint16_t sent = frame_[size_ - 2] | byte << 8U;
    size_ = 0;
    const wire::MessageSpec* spec = table_.find(wire::Frame(frame_.data(), nullptr).id());
    return spec != nullptr && add_to_crc(crc_, spec->crc_extra) == sent;
  }

 private:
  const wire::MessageTable& table_ = wire::builtin_messages();
  std::array<std::uint8_t, wire::max_frame_size> frame_{};
  std::size_t size_ = 0;
  std::uint16_t crc_ = 0;
};

// Each pass returns how many frames it handled rightly.
std::size_t parse_bytewise(const WireTraffic& traffic) {
  BytewiseParser parser;
  std::size_t count = 0;
  for (const std::uint8_t byte : traffic.stream) count += parser.completes_frame(byte) ? 1 : 0;
  return count;
}

template <class Accept>
std::size_t parse(wire::Bytes stream, wire::ChecksumPath path, std::size_t block, Accept accept) {
  wire::Parser parser(wire::builtin_messages(), path);
  std::size_t count = 0;
  for (std::size_t at = 0; at < stream.size(); at += block) {
    parser.feed(stream.subspan(at, std::min(block, stream.size() - at)),
                [&](wire::Frame frame) { count += accept(frame) ? 1 : 0; });
  }
  return count;
}

std::size_t parse_plain(wire::Bytes stream, wire::ChecksumPath path, std::size_t block) {
  return parse(stream, path, block, [](wire::Frame frame) { return frame.spec(); });
}

std::size_t parse_signed(const WireTraffic& traffic) {
  std::array<wire::SignedStream, 256> streams;
  wire::SigningState state(traffic_key, signing::sha256, streams);
  return parse(traffic.signed_stream, wire::fastest_checksum_path(), read_size,
               [&](wire::Frame frame) { return state.verify(frame, 0) == wire::Verdict::ok; });
}

std::size_t pack_all(const WireTraffic& traffic) {
  std::array<std::uint8_t, wire::max_frame_size> out{};
  std::size_t count = 0;
  for (const auto& [spec, header, offset] : traffic.messages) {
    const wire::Bytes payload(&traffic.payloads[offset], spec->full_length);
    count += wire::pack(out, header, *spec, payload) != 0 ? 1 : 0;
  }
  return count;
}

using Pass = std::function<std::size_t()>;

std::vector<double> nanoseconds_a_frame(std::size_t frames, const std::vector<Pass>& passes) {
  constexpr int rounds = 15;
  std::vector<std::function<void()>> jobs(passes.size());
  std::ranges::transform(passes, jobs.begin(), [frames](const Pass& pass) {
    return [&pass, frames] {
      if (pass() != frames) throw std::runtime_error("frames were lost");
    };
  });
  std::vector<double> times = least_seconds(rounds, jobs);
  for (double& time : times) time *= 1e9 / static_cast<double>(frames);
  return times;
}

void measure_parsing(const WireTraffic& traffic, std::string_view how, wire::ChecksumPath path,
                     std::size_t block) {
  const auto times = nanoseconds_a_frame(traffic.messages.size(),
                                         {[&] { return parse_plain(traffic.stream, path, block); },
                                          [&] { return parse_bytewise(traffic); }});
  print_row(fmt::format("Parse a frame, {}", how), times[0], "ns", {"a bytewise parser", times[1]});
}

void measure(const WireTraffic& traffic) {
  using enum wire::ChecksumPath;
  for (const auto& [name, path] : {std::pair{"portable", portable},
                                   {"pclmul", pclmul},
                                   {"vpclmul", vpclmul},
                                   {"pmull", pmull}}) {
    if (wire::is_available(path)) measure_parsing(traffic, name, path, read_size);
  }
  for (const std::size_t block : {64, 16, 1}) {
    measure_parsing(traffic, fmt::format("in reads of {} B", block), wire::fastest_checksum_path(),
                    block);
  }
  const auto times = nanoseconds_a_frame(
      traffic.messages.size(),
      {[&] { return parse_signed(traffic); }, [&] { return pack_all(traffic); }});
  print_row("Parse and verify a signed frame", times[0], "ns");
  print_row("Pack a frame", times[1], "ns");
  const Pass parse_v1 = [&] {
    return parse_plain(traffic.v1_stream, wire::fastest_checksum_path(), read_size);
  };
  print_row("Parse a frame of MAVLink 1", nanoseconds_a_frame(traffic.v1_frames, {parse_v1})[0],
            "ns");
}

}  // namespace
}  // namespace mavloom::bench

int main(int argc, char** argv) try {
  using namespace mavloom::bench;
  measure(WireTraffic(std::vector<std::string>(argv + 1, argv + argc)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "wire_bench: %s\n", error.what());
  return 1;
}
