// wire_bench [BENCHMARK FLAG...] [TLOG...]: parsing, packing and verifying, beside plain code that
// takes a byte at a time. Without files it reads the corpus, or makes up telemetry.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <glob.h>

#include <cstdio>
#include <functional>

#include "mavloom/wire/parser.hpp"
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

std::size_t parse_plain(const WireTraffic& traffic, wire::ChecksumPath path, std::size_t block) {
  return parse(traffic.stream, path, block, [](wire::Frame frame) { return frame.spec(); });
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

void measure(benchmark::State& state, std::size_t frames,
             const std::function<std::size_t()>& pass) {
  while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(frames))) {
    if (pass() != frames) return state.SkipWithError("frames were lost");
  }
}

void add_benchmarks(const WireTraffic& traffic) {
  const auto add = [&](const std::string& name, const std::function<std::size_t()>& pass) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
    benchmark::RegisterBenchmark(name.c_str(), measure, traffic.messages.size(), pass);
  };
  add("parse/bytewise_baseline", [&] { return parse_bytewise(traffic); });
  using enum wire::ChecksumPath;
  for (const auto& [name, path] : {std::pair{"portable", portable},
                                   {"pclmul", pclmul},
                                   {"vpclmul", vpclmul},
                                   {"pmull", pmull}}) {
    if (!wire::is_available(path)) continue;
    add(fmt::format("parse/{}", name),
        [&, chosen = path] { return parse_plain(traffic, chosen, read_size); });
  }
  for (const std::size_t block : {64, 1}) {
    add(fmt::format("parse/blocks_of_{}", block),
        [&, block] { return parse_plain(traffic, wire::fastest_checksum_path(), block); });
  }
  add("parse/signed", [&] { return parse_signed(traffic); });
  add("pack", [&] { return pack_all(traffic); });
}

std::vector<std::string> corpus_tlogs() {
  glob_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (::glob("../shared/corpus/tlog/*.tlog", 0, nullptr, &found) != 0) return {};
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

}  // namespace
}  // namespace mavloom::bench

int main(int argc, char** argv) try {
  using namespace mavloom::bench;
  benchmark::Initialize(&argc, argv);
  const WireTraffic traffic(argc > 1 ? std::vector<std::string>(argv + 1, argv + argc)
                                     : corpus_tlogs());
  fmt::print(stderr, "{} frames, {} bytes. Times are for one frame.\n", traffic.messages.size(),
             traffic.stream.size());
  add_benchmarks(traffic);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "wire_bench: %s\n", error.what());
  return 1;
}
