#include "mavloom/link/transport_config.hpp"

#include <gmock/gmock.h>

namespace mavloom::link {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST(Spelling, IsReadAndPrintedBack) {
  const std::string by_path = "/dev/serial/by-path/pci-0000:00:14.0-usb-0:2:1.0";
  for (const auto& [spelling, plain] : Pairs{
           {"udpin:0.0.0.0:14550", "udpin:0.0.0.0:14550"},
           {"udpin://:14550", "udpin:0.0.0.0:14550"},
           {" UDPOUT://gcs.local:14550 ", "udpout:gcs.local:14550"},
           {"udpout:[fe80::1%eth0]:1", "udpout:[fe80::1%eth0]:1"},
           {"udpbcast:192.168.1.255:14550", "udpbcast:192.168.1.255:14550"},
           {"mcast:", "mcast:239.255.145.50:14550"},
           {"mcast:14600", "mcast:239.255.145.50:14600"},
           {"mcast:239.1.2.3", "mcast:239.1.2.3:14550"},
           {"mcast://[ff02::1%lo]", "mcast:[ff02::1%lo]:14550"},
           {"tcpin:[::]:0", "tcpin:[::]:0"},
           {"tcp:localhost:5760", "tcpout:localhost:5760"},
           {"serial:///dev/ttyUSB0:921600", "serial:/dev/ttyUSB0:921600"},
           {"serial:/dev/ttyS1:57600,250000", "serial:/dev/ttyS1:57600,250000"},
           {"/dev/ttyS1,1500000,9600", "serial:/dev/ttyS1:1500000,9600"},
           {"/dev/ttyS1:115200", "serial:/dev/ttyS1:115200"},
           {"./radio", "serial:./radio:57600"},
           {"radio,9600", "serial:radio:9600"},
           {by_path, "serial:" + by_path + ":57600"},
           {by_path + ",9600", "serial:" + by_path + ":9600"},
           {by_path + "-port0:9600", "serial:" + by_path + "-port0:9600"},
           {"file:///logs/12:30,a.tlog", "file:/logs/12:30,a.tlog"},
       }) {
    const auto config = parse_transport(spelling);
    ASSERT_TRUE(config) << config.error().message;
    EXPECT_EQ(to_string(*config), plain);
    EXPECT_TRUE(parse_transport(plain).value() == *config) << plain;
  }
}

TEST(Spelling, IsRefusedWithItsCause) {
  for (const auto& [spelling, cause] : Pairs{
           {"udp:127.0.0.1:14550", "udpin:127.0.0.1:14550 to listen, or udpout:127.0.0.1:14550"},
           {"127.0.0.1:14550", "udpin:127.0.0.1:14550 to listen, or udpout:127.0.0.1:14550"},
           {"[::1]:14550", "udpin:[::1]:14550 to listen, or udpout:[::1]:14550"},
           {"udp://:14540", "udpin:0.0.0.0:14540 to listen, or udpout:HOST:14540"},
           {"udpout:0.0.0.0:14550", "To listen there, write udpin:0.0.0.0:14550"},
           {"tcp://[::]:5760", "To listen there, write tcpin:[::]:5760"},
           {"udpin:14550", "udpin:127.0.0.1:14550"},
           {"udpin:localhost", "expected HOST:PORT"},
           {"udpin:::1:14550", "goes in brackets"},
           {"udpin:[::1:14550", "']'"},
           {"udpin:[::g]:14550", "not an IPv6 address"},
           {"udpin:1.2.3.256:1", "not an IPv4 address"},
           {"udpin:239.1.2.3:1", "write mcast:239.1.2.3:1"},
           {"udpout:a b:1", "not a host name"},
           {"udpout:host:0", "from 1 to 65535"},
           {"tcpin:host:65536", "from 0 to 65535"},
           {"mcast:10.0.0.1:1", "not a multicast group"},
           {"udpbcast:[::1]:1", "no broadcast"},
           {"serial:/dev/ttyS1:fast", "'fast' is not a baud rate"},
           {"/dev/ttyS1,0", "not a baud rate"},
           {"serial:", "expected a device"},
           {"file:", "expected a log"},
           {"flight.tlog", "file:flight.tlog"},
           {"ws://host:1", "a link is udpin:"},
           {"", "a link is udpin:"},
           {"\x1b[2J", "\\x1"},
           {std::string(5000, '/'), "at most 4096"},
           {"udpout:" + std::string(254, 'a') + ":1", "at most 253"},
       }) {
    const auto config = parse_transport(spelling);
    ASSERT_FALSE(config) << spelling;
    EXPECT_THAT(config.error().message, testing::HasSubstr(cause));
  }
}

}  // namespace
}  // namespace mavloom::link
