// Many vehicles on one isolated listener and one station, on loopback: loss, and the routing
// thread's CPU time a frame. The same frames a second come from few vehicles and from many.

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <ctime>
#include <thread>
#include <vector>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/wire/pack.hpp"
#include "table.hpp"

namespace {

using namespace mavloom;
using namespace std::chrono_literals;

constexpr unsigned frames_per_s = 250 * 50;
constexpr unsigned frame_count = 4 * frames_per_s;
constexpr unsigned frames_per_burst = 5;

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

double thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

class Station {
 public:
  Station() {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    const int buffer = 4 << 20;
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer);
    if (bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size) == 0 &&
        getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0) {
      port = ntohs(address.sin_port);
    }
  }

  void drain() {
    std::array<std::uint8_t, 2048> block{};
    for (ssize_t size = 0;
         (size = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT)) > 0;) {
      parser_.feed(wire::Bytes(block).first(size), [this](wire::Frame) { ++frames; });
    }
  }

  std::uint16_t port = 0;
  unsigned frames = 0;

 private:
  os::Descriptor socket_{socket(AF_INET, SOCK_DGRAM, 0)};
  wire::Parser parser_{wire::builtin_messages()};
};

void fly(unsigned vehicles, std::uint16_t port, Station& station) {
  std::vector<os::Descriptor> sockets;
  std::vector<wire::Encoder> encoders;
  for (unsigned system = 1; system <= vehicles; ++system) {
    sockets.emplace_back(socket(AF_INET, SOCK_DGRAM, 0));
    encoders.emplace_back(wire::Address{system, 1});
  }
  const sockaddr_in router = loopback(port);
  const auto start = std::chrono::steady_clock::now();
  for (unsigned i = 0; i < frame_count; ++i) {
    const auto frame = encoders[i % vehicles].pack(msg::Attitude{.time_boot_ms = i, .yawspeed = 1});
    sendto(sockets[i % vehicles].get(), frame.bytes().data(), frame.bytes().size(), 0,
           reinterpret_cast<const sockaddr*>(&router), sizeof router);
    if (i % frames_per_burst != 0) continue;
    std::this_thread::sleep_until(start + Duration(1s) * i / frames_per_s);
    station.drain();
  }
  std::this_thread::sleep_for(200ms);
  station.drain();
}

Result<> measure(unsigned vehicles) {
  Station station;
  node::EventLoop loop;
  node::Hub hub(loop);
  const Result<node::LinkId> swarm =
      hub.add_link(fmt::format("udpout:127.0.0.1:{}", station.port)).and_then([&](auto) {
        return hub.add_link("udpin:127.0.0.1:0?isolate");
      });
  if (!swarm) return fail(swarm.error());
  loop.run_for(10ms);

  std::thread load([&, port = hub.statistics(*swarm)->local_port] {
    fly(vehicles, port, station);
    loop.stop();
  });
  const double before = thread_cpu_seconds();
  loop.run();
  const double cpu = thread_cpu_seconds() - before;
  load.join();
  bench::print_row(fmt::format("Route a swarm of {}, CPU a frame ({} of {} lost)", vehicles,
                               frame_count - station.frames, frame_count),
                   cpu * 1e6 / frame_count, "us");
  return {};
}

}  // namespace

int main() {
  for (const unsigned vehicles : {10U, 50U, 250U}) {
    if (const Result<> measured = measure(vehicles); !measured) {
      fmt::print(stderr, "{}\n", measured.error().message);
      return 1;
    }
  }
}
