#include "mavloom/service/events/text_and_event_client.hpp"

#include <gmock/gmock.h>

#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "service/events/event_vehicle.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavSeverity;
using testing::ElementsAre;
using testing::StartsWith;

class TextsAndEvents : public testing::Test {
 protected:
  void lose_ftp() {
    link.filter = [](wire::Frame frame) { return !frame.is<msg::FileTransferProtocol>(); };
  }

  test::VirtualLink link;
  test::EventVehicle vehicle{link.vehicle()};
  std::vector<std::string> lines;
  TextAndEventClient client{
      link.ground(),
      test::VirtualLink::to_vehicle,
      {.on_text = [this](const StatusText& text) { lines.push_back(text.text); },
       .on_event =
           [this](const autopilot::InterpretedEvent& event) {
             if (event.is_news) lines.push_back(event.text);
           },
       .on_no_metadata = [this](const Completion& /*why*/) { lines.emplace_back("no metadata"); }}};
};

TEST_F(TextsAndEvents, EventsWaitForTheirWordsAndTheirTwinsAreLeftOut) {
  vehicle.texts.send(MavSeverity::info, "Landing detected\t");
  vehicle.say("landed", MavSeverity::info);
  vehicle.say("denied");
  link.run_for(5s);
  vehicle.texts.send(MavSeverity::info, "Its event never comes\t");
  link.run_for(5s);
  EXPECT_THAT(lines, ElementsAre("Has landed", "Will not arm", "Its event never comes\t"));
}

TEST_F(TextsAndEvents, AVehicleWithoutEventsIsAskedNothing) {
  vehicle.texts.send(MavSeverity::info, "Ready");
  link.run_for(10s);
  EXPECT_THAT(lines, ElementsAre("Ready"));
  EXPECT_EQ(link.count<msg::CommandLong>(), 0U);
}

TEST_F(TextsAndEvents, EventsComeByNumberUntilALaterFetchSucceeds) {
  lose_ftp();
  vehicle.say("denied");
  link.run_for(60s);
  EXPECT_THAT(lines, ElementsAre("no metadata", StartsWith("event ")));
  link.filter = nullptr;
  vehicle.say("denied");
  link.run_for(5s);
  vehicle.say("landed");
  link.run_for(1s);
  EXPECT_EQ(lines.back(), "Has landed");
}

TEST_F(TextsAndEvents, NothingIsLeftWaitingAtTheEnd) {
  lose_ftp();
  vehicle.say("denied");
  vehicle.texts.send(MavSeverity::critical, "Arming is denied\t");
  link.run_for(2s);
  client.flush();
  EXPECT_THAT(lines, ElementsAre(StartsWith("event "), "Arming is denied\t"));
}

}  // namespace
}  // namespace mavloom::service
