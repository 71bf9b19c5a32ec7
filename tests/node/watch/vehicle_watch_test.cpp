#include "mavloom/node/vehicle_watch.hpp"

#include <cmath>
#include <thread>

#include "mavloom/autopilot/event_list.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/node/watch.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using testing::ElementsAre;

class WatchingVehicles : public HubBench {
 protected:
  node::WatchedVehicle only_vehicle() {
    settle();
    const std::vector<node::WatchedVehicle> all = watch.vehicles();
    EXPECT_EQ(all.size(), 1U);
    return all.at(0);
  }

  std::vector<std::string> texts() {
    std::vector<std::string> all;
    for (const auto& text : only_vehicle().status.texts) all.push_back(text.text);
    return all;
  }

  static msg::Event numbered_event(std::string_view name, msg::MavSeverity severity,
                                   std::uint16_t sequence) {
    msg::Event event = mavloom::autopilot::EventList::event(name, severity);
    event.sequence = sequence;
    return event;
  }

  std::map<std::uint32_t, std::string> cache;
  node::VehicleWatch watch{hub, {.find_metadata = [this](std::uint32_t crc) {
                             return cache.contains(crc) ? std::optional(cache.at(crc))
                                                        : std::nullopt;
                           }}};
};

TEST_F(WatchingVehicles, FollowsEachSystemsAutopilotAndSendsNothing) {
  FarEnd& air = connect("a", "isolate");
  air.say(vehicle_beat, {1, 191});
  air.say(vehicle_beat, autopilot);
  air.say(vehicle_beat, {1, 191});
  air.say(vehicle_beat, {2, 1});
  air.say(station_beat, station);
  air.say(station_beat, {3, 1});
  net.run_for(6s);
  const std::vector<node::WatchedVehicle> all = watch.vehicles();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].status.source, autopilot);
  EXPECT_THAT(all[1].links, ElementsAre(statistics("a").id));
  EXPECT_TRUE(all[1].status.is_lost);
  EXPECT_FALSE(all[1].status.link_loss);
  EXPECT_TRUE(air.probe.received.empty());
}

TEST_F(WatchingVehicles, BelievesNoFrameThatItsLinkRefusesForItsSignature) {
  const TempFolder folder;
  connect("a", "key=" + folder.write("key", std::string(64, 'a'))).say(vehicle_beat, autopilot);
  settle();
  EXPECT_EQ(statistics("a").in.dropped(DropReason::missing_signature), 1U);
  EXPECT_TRUE(watch.vehicles().empty());
}

TEST_F(WatchingVehicles, ReadsOneOfTwoLinksUntilThatFallsSilent) {
  FarEnd& near = connect("near", "readonly");
  FarEnd& far = connect("far", "readonly");
  repeat(3, 500ms, [&](int) {
    near.say(vehicle_beat, autopilot);
    near.say(msg::Attitude{.roll = 1}, autopilot);
    settle();
    far.say(msg::Attitude{.roll = 2}, autopilot);
  });
  EXPECT_EQ(only_vehicle().status.roll_rad, 1);
  EXPECT_EQ(only_vehicle().links.size(), 2U);
  repeat(5, 500ms, [&](int) { far.say(msg::Attitude{.roll = 2}, autopilot); });
  EXPECT_EQ(only_vehicle().status.roll_rad, 2);
}

TEST_F(WatchingVehicles, LossIsThatOfTheLastSeconds) {
  FarEnd& air = connect("a");
  int sequence = 0;
  const auto fly = [&](int frames, int lost_of_four) {
    repeat(frames, 100ms, [&](int) {
      const auto number = static_cast<std::uint8_t>(sequence++);
      if (number % 4 < lost_of_four) return;
      air.probe.send(number == 1 ? frame_of(vehicle_beat, autopilot, number).bytes()
                                 : frame_of(msg::Attitude{}, autopilot, number).bytes());
    });
  };
  fly(1000, 0);
  EXPECT_EQ(only_vehicle().status.link_loss, 0);
  fly(220, 1);
  EXPECT_NEAR(only_vehicle().status.link_loss.value(), 0.25, 0.02);
}

TEST_F(WatchingVehicles, ALongTrackKeepsItsStartAndCorner) {
  FarEnd& air = connect("a");
  air.say(vehicle_beat, autopilot);
  // ArduPlane sent this before its first fix.
  air.say(msg::GlobalPositionInt{.lat = 2999, .lon = -921}, autopilot);
  repeat(1200, 10ms, [&](int step) {
    air.say(msg::GlobalPositionInt{.lat = 470'000'000 + 1000 * std::min(step, 100),
                                   .lon = 80'000'000 + 1000 * std::max(step - 100, 0)},
            autopilot);
  });
  const auto track = only_vehicle().track;
  EXPECT_EQ(track.size(), node::VehicleWatch::max_track_points);
  EXPECT_NEAR(track.front().latitude, 47, 1e-9);
  EXPECT_TRUE(std::ranges::any_of(track, [](const auto& place) {
    return std::abs(place.latitude - 47.01) + std::abs(place.longitude - 8) < 1e-9;
  }));
}

TEST_F(WatchingVehicles, JoinsChunksAndNamesOtherComponents) {
  FarEnd& air = connect("a");
  const std::string full(50, 'x');
  const auto info = msg::MavSeverity::info;
  air.say(msg::Statustext{info, "before the heartbeat"}, autopilot);
  air.say(vehicle_beat, autopilot);
  air.say(msg::Statustext{info, full, 7, 0}, autopilot);
  air.say(msg::Statustext{info, "end", 7, 1}, autopilot);
  air.say(msg::Statustext{info, "card full"}, {1, 100});
  air.say(msg::Statustext{info, full, 8, 0}, autopilot);
  net.run_for(2s);
  EXPECT_THAT(texts(), ElementsAre("before the heartbeat", full + "end", "1/100: card full", full));
}

TEST_F(WatchingVehicles, EventsGetWordsOnceTheVehicleHasNamedItsMetadata) {
  namespace ap = mavloom::autopilot;
  const ap::EventList list({{0, "Hold"}, {6, "Offboard"}},
                           {{"took_off", "Takeoff detected"}, {"windy", "High wind"}},
                           {{"offboard", "No offboard signal"}, {"hot", "Too hot"}});
  const std::string events = list.metadata();
  const std::string general = ap::write_general_metadata(
      {{msg::CompMetadataType::events, "mftp://events.json", ap::metadata_crc(events)}});
  cache = {{ap::metadata_crc(events), events}, {ap::metadata_crc(general), general}};
  FarEnd& air = connect("a");
  air.say(vehicle_beat, autopilot);
  air.say(numbered_event("took_off", msg::MavSeverity::info, 1), autopilot);
  air.say(numbered_event("windy", msg::MavSeverity::warning, 2), autopilot);
  EXPECT_THAT(texts(), ElementsAre(testing::StartsWith("event ")));
  EXPECT_TRUE(only_vehicle().lacks_event_words);

  net.run_for(2s);
  air.say(msg::ComponentMetadata{.file_crc = ap::metadata_crc(general)}, autopilot);
  air.say(msg::Statustext{msg::MavSeverity::info, "Takeoff detected\t"}, autopilot);
  air.say(numbered_event("took_off", msg::MavSeverity::info, 3), autopilot);
  air.say(numbered_event("windy", msg::MavSeverity::warning, 4), autopilot);
  air.say(numbered_event("windy", msg::MavSeverity::warning, 4), autopilot);
  std::uint16_t sequence = 5;
  for (msg::Event event : list.report({{.name = "offboard", .custom_modes = {6}}, {"hot"}})) {
    event.sequence = sequence++;
    air.say(event, autopilot);
  }
  air.say(msg::Attitude{.time_boot_ms = 60'000}, autopilot);
  air.say(numbered_event("windy", msg::MavSeverity::warning, 0), autopilot);
  settle();
  // The catalogue is read on another thread, in real time.
  const auto give_up = std::chrono::steady_clock::now() + 30s;
  while (watch.vehicles().at(0).lacks_event_words && std::chrono::steady_clock::now() < give_up)
    std::this_thread::yield();
  EXPECT_THAT(texts(), ElementsAre(testing::_, "Takeoff detected", "High wind",
                                   testing::StartsWith("Too hot")));
}

TEST_F(WatchingVehicles, TheDoctorRemembersAVehicleThatLeftLongAgo) {
  FarEnd& air = connect("a");
  node::Watch from_the_start(hub, {.always = true});
  repeat(10, 1s, [&](int) { air.say(vehicle_beat, autopilot); });
  net.run_for(9s);
  EXPECT_THAT(from_the_start.snapshots().at(0).snapshot.diagnosis.value().cannot_tell,
              testing::Contains(testing::HasSubstr("not heard in the last 10 s")));
  net.run_for(190s);
  node::Watch latecomer(hub);
  for (node::Watch* each : {&from_the_start, &latecomer}) {
    EXPECT_THAT(each->snapshots().at(0).snapshot.diagnosis.value().cannot_tell,
                ElementsAre(testing::HasSubstr("not heard in the last 200 s")));
  }
}

}  // namespace
}  // namespace mavloom::test
