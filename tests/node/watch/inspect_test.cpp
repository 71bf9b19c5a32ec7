#include "mavloom/node/inspect.hpp"

#include <gmock/gmock.h>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/node/vehicle.hpp"
#include "support/files.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;

TEST(InspectedTlog, IsReadWholeOrUpToALimit) {
  test::TlogBuilder tlog;
  for (std::uint8_t i = 0; i < 200; ++i) tlog.add({.sequence = i});
  const test::TempFolder folder;
  const std::string path = folder.write("flight.tlog", tlog.bytes);
  EXPECT_EQ(inspect_tlog(path).value().rows.at(0).count, 200U);
  EXPECT_EQ(inspect_tlog(path, {.limit = 5s}).value().rows.at(0).count, 51U);
  // Heartbeats without telemetry are a fault.
  EXPECT_EQ(diagnose_tlog(path).value().verdict, monitor::LinkHealth::faulty);
  EXPECT_EQ(diagnose_tlog(folder.write("notes.txt", "no log")).error().code,
            ErrorCode::invalid_data);
}

TEST(RequestedRates, AreReadByName) {
  monitor::DoctorOptions options;
  ASSERT_TRUE(add_requested_rates(options, "ATTITUDE=50,EXTRA1:4"));
  EXPECT_EQ(options.rates.at(msg::Attitude::message_spec.id), 50);
  EXPECT_EQ(options.group_rates.at(msg::Attitude::message_spec.id), 4);
  EXPECT_EQ(add_requested_rates(options, "ATTITUDE").error().message, "'ATTITUDE' is not NAME=HZ");
}

TEST(Inspector, SendsAHeartbeatUnlessItIsPassive) {
  for (const bool is_passive : {false, true}) {
    EventLoop loop = EventLoop::simulated();
    Inspector inspector(loop, {.is_passive = is_passive});
    ASSERT_TRUE(inspector.open({parse_link("udpin:127.0.0.1:14550").value()}));
    Hub air(loop);
    const LinkId link = air.add_link("udpout:127.0.0.1:14550").value();
    const Vehicle vehicle(air);
    loop.run_for(5s);
    EXPECT_GE(inspector.snapshots().at(0).rows.at(0).count, 4U);
    EXPECT_EQ(inspector.heartbeat_address().has_value(), !is_passive);
    EXPECT_EQ(air.statistics(link)->bytes_in == 0, is_passive);
  }
}

}  // namespace
}  // namespace mavloom::node
