#include "mavloom/service/rate/lacking_streams.hpp"

#include <gmock/gmock.h>

#include <map>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/message_interval.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;

// The vehicle keeps its intervals and streams nothing, as if its link were too full.
class LackingStreams : public testing::Test {
 protected:
  static constexpr wire::MessageId attitude = msg::Attitude::message_spec.id;

  void answer(const msg::CommandLong& order, const Peer& from) {
    const auto id = static_cast<std::uint16_t>(order.param1);
    if (order.command == msg::MavCmd::set_message_interval)
      intervals_us[id] = static_cast<int>(order.param2);
    if (order.command == msg::MavCmd::request_message) requested.push_back(id);
    if (order.command == msg::MavCmd::get_message_interval) {
      if (!tells_rates) return;
      link.vehicle().send(from.channel,
                          msg::MessageInterval{id, intervals_us.try_emplace(id, -1).first->second});
    }
    link.vehicle().send(from.channel, msg::CommandAck{order.command, msg::MavResult::accepted, 0, 0,
                                                      from.system(), from.component()});
  }

  test::VirtualLink link;
  std::map<wire::MessageId, int> intervals_us;
  std::vector<wire::MessageId> requested;
  bool tells_rates = true;
  test::Script vehicle{
      link.vehicle(), ids_of<msg::CommandLong>(),
      [this](wire::Frame frame, const Peer& from) { answer(*frame.as<msg::CommandLong>(), from); }};
};

TEST_F(LackingStreams, RaisesRatesAndLowersNone) {
  intervals_us = {{30, 20'000}, {33, 2'000'000}};
  const StreamKeeper keeper(link.ground(), test::VirtualLink::to_vehicle,
                            {{30, 4}, {33, 4}, {24, 1}});
  EXPECT_FALSE(keeper.has_tried_all());
  link.run_for(20s);
  EXPECT_TRUE(keeper.has_tried_all());
  EXPECT_EQ(intervals_us, (decltype(intervals_us){{24, 1'000'000}, {30, 20'000}, {33, 250'000}}));
}

TEST_F(LackingStreams, LeavesARateThatItCouldNotRead) {
  tells_rates = false;
  intervals_us = {{attitude, 20'000}};
  const StreamKeeper keeper(link.ground(), test::VirtualLink::to_vehicle, {{attitude, 4}});
  link.run_for(60s);
  EXPECT_EQ(intervals_us.at(attitude), 20'000);
}

TEST_F(LackingStreams, AsksForOneMessageWithoutWaitingForTheRate) {
  tells_rates = false;
  const StreamKeeper keeper(link.ground(), test::VirtualLink::to_vehicle, {{33, 4}, {attitude, 4}});
  link.run_for(3s);
  EXPECT_THAT(requested, testing::Contains(attitude));
}

TEST_F(LackingStreams, AsksOnlyOnceAStreamStops) {
  StreamKeeper keeper(link.ground(), test::VirtualLink::to_vehicle, {{attitude, 2}});
  for (int i = 0; i < 20; ++i) {
    link.vehicle().send(test::VirtualLink::to_ground.channel, msg::Attitude{});
    link.run_for(500ms);
  }
  EXPECT_EQ(link.count<msg::CommandLong>(), 0);
  link.run_for(3s);
  EXPECT_EQ(intervals_us[attitude], 500'000);

  link.vehicle().send(test::VirtualLink::to_ground.channel, msg::Attitude{});
  keeper.need({attitude, 2.5});
  link.run_for(500ms);
  EXPECT_EQ(intervals_us[attitude], 400'000);
}

}  // namespace
}  // namespace mavloom::service
