// A router inside your own program: embed_router /dev/ttyUSB0,57600 udpin:127.0.0.1:14550

#include <csignal>
#include <iostream>
#include <mavloom/mavloom.hpp>

using namespace mavloom;

int main(int argc, char** argv) {
  node::EventLoop loop;
  const auto interrupt = loop.on_signal(SIGINT, [&] { loop.stop(); });
  node::Hub hub(
      loop, {.on_notice = [](const node::Notice& notice) { std::cerr << notice.text << '\n'; }});
  for (int i = 1; i < argc; ++i) {
    if (const auto link = hub.add_link(argv[i]); !link) {
      std::cerr << link.error().message << '\n';
      return 1;
    }
  }
  loop.run();

  for (const node::LinkStatistics& link : hub.statistics().links) {
    std::cout << link.name << ": " << link.in.frames << " frames in, " << link.in.dropped()
              << " dropped\n";
  }
}
