#include <gmock/gmock.h>

#include <numeric>

#include "mavloom/messages/current_event_sequence.hpp"
#include "mavloom/messages/request_event.hpp"
#include "mavloom/messages/serial_control.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/service/events/client.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/shell/shell.hpp"
#include "mavloom/service/text/text.hpp"
#include "mavloom/service/time/client.hpp"
#include "mavloom/service/time/server.hpp"
#include "service/support/stored.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::ElementsAre;

TEST(TimeSeeds, TheOffsetIsWithinHalfItsRoundTrip) {
  over_many_links([](const Conditions& conditions) {
    VirtualLink link(conditions);
    const Instant boot = link.now() - 100s;
    const TimeServer server(link.vehicle(), boot);
    const TimeClient client(link.ground(), VirtualLink::to_vehicle);
    const auto done = link.await<ClockEstimate>([&](const auto& then) { client.measure(5, then); });
    if (!done) return false;
    EXPECT_LE(std::chrono::abs(done.value.their_time(link.now()) - (link.now() - boot)),
              done.value.round_trip / 2);
    return true;
  });
}

TEST(Time, PassesOverDelayedAnswersAndFollowsAReboot) {
  VirtualLink link({.reordering = 0.5, .round_trip = 700ms});
  std::optional<TimeServer> server;
  ClockEstimate latest;
  const TimeClient client(link.ground(), VirtualLink::to_vehicle);
  Operation following =
      client.follow(1s, [&](const ClockEstimate& estimate) { latest = estimate; });
  for (int boots = 0; boots < 2; ++boots) {
    const Instant boot = link.now();
    server.emplace(link.vehicle(), boot);
    link.run_for(30s);
    EXPECT_LT(std::chrono::abs(latest.their_time(link.now()) - 30s), 1ms);
  }
  following.abandon();
  latest = {};
  server.reset();
  EXPECT_EQ(link.await<ClockEstimate>([&](const auto& then) { client.measure(1, then); }).cause,
            FailureKind::no_answer);
  EXPECT_EQ(latest.samples, 0U);
}

// What a client is told: ids, a loss as its negated count, and 0 for a reset.
struct EventPair {
  explicit EventPair(const Conditions& conditions = {}) : link(conditions) {}

  void reboot() { server.emplace(link.vehicle(), link.now()); }
  void listen(std::size_t backlog = 0) {
    client.emplace(
        link.ground(), VirtualLink::to_vehicle,
        EventHandlers{[this](const msg::Event& event) { told.push_back(event.id); },
                      [this](std::size_t count) { told.push_back(-std::int64_t(count)); },
                      [this] { told.push_back(0); }},
        backlog);
  }
  void publish(std::uint32_t first, std::uint32_t last, double loss) {
    const double usual = std::exchange(link.conditions.loss, loss);
    for (std::uint32_t id = first; id <= last; ++id) server->publish({.id = id});
    link.conditions.loss = usual;
  }

  VirtualLink link;
  std::optional<EventServer> server{std::in_place, link.vehicle(), link.now()};
  std::optional<EventClient> client;
  std::vector<std::int64_t> told;
};

TEST(EventSeeds, EachComesOnceAndInOrder) {
  over_many_links([](const Conditions& conditions) {
    EventPair events(conditions);
    events.listen(20);
    for (std::uint32_t id = 1; id <= 8; ++id) {
      events.link.run_for(100ms);
      events.publish(id, id, conditions.loss);
    }
    events.link.run_for(40s);
    std::int64_t last = 0;
    for (const std::int64_t told : events.told) {
      EXPECT_TRUE(told < 0 || told == last + 1 || (last == 0 && told > 0)) << told;
      last = told < 0 ? last - told : told;
    }
    return events.told == std::vector<std::int64_t>{1, 2, 3, 4, 5, 6, 7, 8};
  });
}

TEST(Events, CountsThoseThatHaveExpired) {
  EventPair events;
  events.listen();
  events.link.run_for(1s);
  events.publish(1, 300, 1);
  events.link.run_for(10s);
  std::vector<std::int64_t> expected(257);
  std::iota(expected.begin(), expected.end(), 44);
  expected[0] = -44;
  EXPECT_EQ(events.told, expected);
}

TEST(Events, FetchesABacklogAcrossTheWrapAndSkipsOthersEvents) {
  EventPair events;
  events.publish(1, 65'538, 1);
  events.server->publish({.destination_system = 9, .id = 7});
  events.link.run_for(1s);
  events.listen(5);
  events.link.run_for(5s);
  EXPECT_THAT(events.told, ElementsAre(65'535, 65'536, 65'537, 65'538));
}

TEST(Events, ABacklogIsCutToItsLimit) {
  EventPair events;
  events.publish(1, 3000, 1);
  const Inbox<msg::RequestEvent> requests(events.link.vehicle());
  events.listen(2000);
  events.link.run_for(10s);
  EXPECT_EQ(requests.messages.at(0).first_sequence, 3000 - EventClient::max_backlog);
  EXPECT_EQ(events.told.size(), 256U);
}

TEST(Events, NoticesARebootWithOrWithoutItsFlag) {
  for (const bool is_flag_lost : {false, true}) {
    EventPair events;
    events.listen();
    events.link.run_for(20s);
    events.publish(1, 3, 0);
    events.link.run_for(10s);
    events.link.filter = [&](wire::Frame frame) {
      return !is_flag_lost || !frame.is<msg::CurrentEventSequence>();
    };
    events.reboot();
    events.link.run_for(1s);
    events.publish(11, 11, 1);
    events.publish(12, 12, 0);
    events.link.run_for(5s);
    EXPECT_THAT(events.told, ElementsAre(1, 2, 3, 0, 11, 12));
  }
}

struct TextPair {
  void send_chunk(std::string_view text, std::uint16_t id, std::uint8_t number) {
    link.vehicle().send(Channel::any, msg::Statustext{msg::MavSeverity::info, text, id, number});
  }

  VirtualLink link;
  std::vector<std::string> texts;
  TextSender sender{link.vehicle()};
  TextReceiver receiver{link.ground(), [this](const StatusText& text) {
                          texts.push_back(text.text + (text.has_end ? "" : "?"));
                        }};
};

TEST(Text, JoinsChunksOfEveryLengthInAnyOrder) {
  for (const std::size_t size : {51, 99, 100, 101, 12'799}) {
    TextPair pair;
    pair.link.conditions = {.duplicates = 0.3, .reordering = 0.3, .round_trip = 700ms};
    std::string text;
    while (text.size() < size) text += std::to_string(text.size());
    text.resize(size);
    pair.sender.send(msg::MavSeverity::info, text);
    pair.link.run_for(10s);
    EXPECT_THAT(pair.texts, ElementsAre(text));
    EXPECT_EQ(pair.link.count<msg::Statustext>(), size / 50 + 1);
  }
}

TEST(Text, IsCutAndMarkedAtItsLimit) {
  TextPair pair;
  pair.sender.send(msg::MavSeverity::info, std::string(TextSender::max_bytes + 1, 'a'));
  pair.link.run_for(10s);
  EXPECT_THAT(pair.texts, ElementsAre(std::string(TextSender::max_bytes - 5, 'a') + "[...]"));
}

TEST(Text, MarksWhatIsMissing) {
  const std::string fifty(50, 'a');
  TextPair pair;
  pair.sender.send(msg::MavSeverity::info, fifty);
  pair.send_chunk("PX4 numbers short texts", 1, 0);
  pair.send_chunk("and this one reuses the id", 1, 0);
  pair.send_chunk(fifty, 2, 0);
  pair.send_chunk(fifty, 3, 0);
  pair.send_chunk("end", 3, 2);
  pair.link.run_for(2s);
  EXPECT_THAT(pair.texts,
              ElementsAre(fifty, "PX4 numbers short texts", "and this one reuses the id",
                          fifty + "?", fifty + "[...]end"));
}

TEST(Shell, CarriesLongInputAndOutputAndCloses) {
  VirtualLink link;
  int closings = 0;
  ShellServer server(link.vehicle(),
                     {[&](std::string_view input) { server.write(input); }, [&] { ++closings; }});
  const Inbox<msg::SerialControl> typed(link.vehicle());
  std::string output;
  {
    ShellClient client(link.ground(), VirtualLink::to_vehicle,
                       [&](std::string_view text) { output += text; });
    const std::string input = std::string(200, 'x') + "\n";
    EXPECT_TRUE(client.write(input));
    EXPECT_FALSE(client.write(std::string(shell_buffer_bytes, 'y')));
    link.run_for(3s);
    EXPECT_EQ(output, input);
    for (const auto& message : typed.messages)
      EXPECT_TRUE(has(message.flags, msg::SerialControlFlag::respond));
  }
  link.run_for(1s);
  EXPECT_EQ(closings, 1);
  EXPECT_FALSE(server.write("nobody"));
}

TEST(Shell, IsNotOpenedOnEverySystem) {
  VirtualLink link;
  {
    ShellClient client(link.ground(), Peer{}, [](std::string_view) { FAIL(); });
    EXPECT_FALSE(client.write("reboot\n"));
    link.vehicle().send(Channel::any, msg::SerialControl{.device = msg::SerialControlDev::shell,
                                                         .flags = msg::SerialControlFlag::reply,
                                                         .count = 1});
    link.run_for(3s);
  }
  link.run_for(1s);
  EXPECT_EQ(link.count<msg::SerialControl>(), 1);
}

TEST(Shell, IsOffWithoutAHandler) {
  VirtualLink link;
  ShellServer server(link.vehicle(), {});
  ShellClient client(link.ground(), VirtualLink::to_vehicle, [](std::string_view) { FAIL(); });
  client.write("ls\n");
  link.run_for(1s);
  EXPECT_FALSE(server.is_open());
}

}  // namespace
}  // namespace mavloom::test
