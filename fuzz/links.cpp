#include <deque>
#include <vector>

#include "mavloom/monitor/doctor.hpp"
#include "mavloom/monitor/monitor.hpp"
#include "mavloom/node/hub.hpp"
#include "node/internals.hpp"
#include "support/probe.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {
namespace {

std::vector<std::uint8_t> parse_in_blocks(wire::Bytes stream, std::size_t block_size,
                                          wire::ChecksumPath path) {
  std::vector<std::uint8_t> found;
  const auto keep = [&](wire::Frame frame) {
    found.insert(found.end(), frame.bytes().begin(), frame.bytes().end());
  };
  wire::Parser parser(wire::builtin_messages(), path);
  for (Input rest(stream); !rest.empty();) {
    // A copy, so that a read past the block is one past an allocation.
    const wire::Bytes block = rest.take(block_size);
    parser.feed(std::vector(block.begin(), block.end()), keep);
  }
  parser.pause(wire::Gap::end, keep);
  return found;
}

}  // namespace

void frames(wire::Bytes bytes) {
  Input input(bytes);
  const std::size_t block_size = 1 + input.byte();
  std::vector<std::uint8_t> stream;
  monitor::Monitor monitor(dialect::Dialect::builtin());
  monitor::Doctor doctor(dialect::Dialect::builtin(), {.baud = 57600});
  Instant now;
  while (!input.empty()) {
    const std::uint8_t choice = input.byte();
    const wire::FrameBuffer frame = choice % 2 == 0 ? input.frame() : wire::FrameBuffer();
    const wire::Bytes piece = frame.empty() ? input.take(choice) : frame.bytes();
    stream.insert(stream.end(), piece.begin(), piece.end());
    if (frame.empty()) continue;
    now += std::chrono::milliseconds(choice * 8);
    monitor.observe(frame.frame(), now);
    doctor.observe(frame.frame(), now);
  }
  monitor.snapshot({.rx_bytes = stream.size()}, now);
  doctor.diagnose(now);
  require(parse_in_blocks(stream, block_size, wire::fastest_checksum_path()) ==
              parse_in_blocks(stream, stream.size(), wire::ChecksumPath::portable),
          "the frames are the same however the stream is cut");
}

void router(wire::Bytes bytes) {
  node::EventLoop loop = node::EventLoop::simulated();
  node::Hub hub(loop);
  std::deque<test::Probe> peers;
  unsigned port = 0;
  for (const std::string options :
       {"group=air", "group=air", "budget=2000&renumber", "arbitrate"}) {
    const std::string address = "127.0.0.1:" + std::to_string(++port);
    require(hub.add_link("tcpin:" + address + "?" + options).has_value(), "the link opens");
    peers.emplace_back(node::Internals::driver(loop), "tcpout:" + address);
  }
  loop.run_for(std::chrono::milliseconds(1));

  for (Input input(bytes); !input.empty();) {
    const std::uint8_t ways = input.byte();
    const wire::FrameBuffer frame = input.frame();
    for (std::size_t i = 0; i < peers.size(); ++i) {
      if ((ways >> i & 1U) != 0) peers[i].send(frame.bytes());
    }
    loop.run_for(std::chrono::microseconds(std::int64_t{200} << (ways >> 4U)));
  }
  for (const node::LinkStatistics& link : hub.statistics().links) {
    for (const route::Account& account : {link.in, link.out}) {
      require(account.delivered <= account.frames &&
                  account.frames == account.delivered + account.dropped(),
              "the accounts add up");
    }
  }
}

}  // namespace mavloom::fuzz
