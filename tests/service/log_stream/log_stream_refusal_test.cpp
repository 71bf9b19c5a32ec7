#include <gmock/gmock.h>

#include "mavloom/service/command/server.hpp"
#include "mavloom/service/log_stream/receiver.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

// PX4 streams to one station, and lets any other stop that.
TEST(RefusedLogStream, SaysWhyAndLeavesTheOtherStationsStreamRunning) {
  test::VirtualLink link;
  CommandServer commands(link.vehicle());
  commands.handle(msg::MavCmd::logging_start, [](const CommandRequest& request) {
    request.answer(msg::MavResult::temporarily_rejected);
  });
  int stops = 0;
  commands.handle(msg::MavCmd::logging_stop, [&](const CommandRequest& /*request*/) { ++stops; });

  std::string trouble;
  LogStreamReceiver receiver(link.ground(), test::VirtualLink::to_vehicle, LogFormat::ulog,
                             {.on_trouble = [&](std::string_view why) { trouble = why; }});
  receiver.start();
  link.run_for(LogStreamReceiver::silence_limit + std::chrono::milliseconds(1500));
  receiver.stop();
  link.run_for(std::chrono::seconds(1));
  EXPECT_THAT(trouble, testing::HasSubstr("another station"));
  EXPECT_EQ(stops, 0);
}

}  // namespace
}  // namespace mavloom::service
