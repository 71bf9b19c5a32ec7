#include "mavloom/os/network.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace mavloom::os {
namespace {

TEST(Network, OnlyWholeAddressesHaveAKind) {
  EXPECT_EQ(classify_ip_address("127.0.0.1"), IpAddressKind::unicast);
  EXPECT_EQ(classify_ip_address("::1"), IpAddressKind::unicast);
  EXPECT_EQ(classify_ip_address("0.0.0.0"), IpAddressKind::wildcard);
  EXPECT_EQ(classify_ip_address("::"), IpAddressKind::wildcard);
  EXPECT_EQ(classify_ip_address("239.255.145.50"), IpAddressKind::multicast);
  EXPECT_EQ(classify_ip_address("ff02::1"), IpAddressKind::multicast);
  for (const char* text : {"", "127.1", "localhost", "[::1]", "fe80::1%eth0"}) {
    EXPECT_EQ(classify_ip_address(text), std::nullopt) << text;
  }
}

TEST(Network, TheLoopbackInterfaceIsListed) {
  const auto interfaces = list_ipv4_interfaces().value();
  const auto found = std::ranges::find(interfaces, "127.0.0.1", &Ipv4Interface::address);
  ASSERT_NE(found, interfaces.end());
  EXPECT_EQ(found->broadcast, "127.255.255.255");
}

}  // namespace
}  // namespace mavloom::os
