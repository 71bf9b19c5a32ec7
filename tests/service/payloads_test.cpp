#include <gmock/gmock.h>

#include <cmath>

#include "mavloom/messages/gps_rtcm_data.hpp"
#include "mavloom/messages/open_drone_id_system_update.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/drone_id/exchange.hpp"
#include "mavloom/service/rtcm/framer.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "mavloom/service/tune/tune.hpp"
#include "service/support/stored.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::HasSubstr;

TEST(Tunes, ReadsPitchAndLength) {
  const struct {
    const char* text;
    double hz, sound_s, silence_s;
  } cases[] = {{"O2A", 440, 0.4375, 0.0625},
               {"o2 ml > a8", 880, 0.25, 0},
               {"T60 L2 MS O2 B-", 466.164, 1.5, 0.5},
               {"MLO3<A#4.", 466.164, 0.75, 0},
               {"ML N34..", 440, 0.875, 0},
               {"P8", 0, 0, 0.25},
               {"N0", 0, 0, 0.5},
               {"ML O0 << C", 65.406, 0.5, 0}};
  for (const auto& expected : cases) {
    SCOPED_TRACE(expected.text);
    const Tune tune = parse_tune(expected.text).value();
    ASSERT_EQ(tune.notes.size(), 1U);
    EXPECT_NEAR(tune.notes[0].frequency_hz, expected.hz, 0.001);
    EXPECT_DOUBLE_EQ(to_seconds(tune.notes[0].sound), expected.sound_s);
    EXPECT_DOUBLE_EQ(to_seconds(tune.notes[0].silence), expected.silence_s);
  }
  EXPECT_TRUE(parse_tune("MBT200a8a8a8PaaaP")->repeats);
  EXPECT_EQ(parse_tune("MFT240L8 O4aO5dc O4aO5dc O4aO5dc L16dcdcdcdc")->notes.size(), 17U);
}

TEST(Tunes, NamesThePlaceOfAMistake) {
  const std::pair<const char*, const char*> cases[] = {{"CD H", "character 4 of the tune: 'H'"},
                                                       {"T9", "tempo must be from 32"},
                                                       {"C0", "length"},
                                                       {"O", "octave"},
                                                       {"L99999999999999", "length"},
                                                       {"MX", "M needs"},
                                                       {"\x1b", "\\x1"}};
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(parse_tune(text).error().message, HasSubstr(cause));
}

TEST(Tunes, TravelInBothMessagesUpToTheirLimits) {
  VirtualLink link;
  CommandServer commands(link.vehicle());
  std::size_t notes = 0;
  const TuneServer server(link.vehicle(), commands, [&](const Result<Tune>& tune, const Peer&) {
    notes = tune->notes.size();
  });
  for (const auto& [message, limit] :
       {std::pair{TuneMessage::play_tune, 230U}, {TuneMessage::play_tune_v2, 247U}}) {
    const auto play = [&, kind = message](std::size_t size) {
      return play_tune(link.ground(), VirtualLink::to_vehicle, std::string(size, 'c'), kind).status;
    };
    EXPECT_EQ(play(limit), Status::unconfirmed);
    EXPECT_EQ(play(limit + 1), Status::failed);
    link.run_for(1s);
    EXPECT_EQ(notes, limit);
  }
}

TEST(Tunes, AreNotSentToEverySystem) {
  VirtualLink link;
  const Completion verdict = play_tune(link.ground(), Peer{}, "CDE", TuneMessage::play_tune);
  EXPECT_EQ(verdict.status, Status::failed);
  EXPECT_THAT(verdict.message, HasSubstr("one system"));
}

struct RtcmPair {
  explicit RtcmPair(const Conditions& conditions = {}) : link(conditions) {}

  VirtualLink link;
  std::vector<Content> joined;
  RtcmSender sender{link.ground()};
  RtcmReceiver receiver{link.vehicle(), [this](wire::Bytes bytes, wire::Address) {
                          joined.emplace_back(bytes.begin(), bytes.end());
                        }};
};

TEST(Rtcm, EndsAFullFragmentWithAnEmptyOne) {
  const std::pair<std::size_t, std::size_t> cases[] = {{1, 1},   {180, 1}, {181, 2}, {360, 3},
                                                       {540, 4}, {720, 4}, {1029, 6}};
  for (const auto& [size, messages] : cases) {
    RtcmPair pair;
    pair.sender.send(noise(size));
    pair.link.run_for(1s);
    Content all;
    for (const Content& set : pair.joined) all.insert(all.end(), set.begin(), set.end());
    EXPECT_EQ(all, noise(size));
    EXPECT_EQ(pair.link.count<msg::GpsRtcmData>(), messages);
  }
}

TEST(Rtcm, WholeMessagesAreFoundAmongOtherBytesHoweverTheyAreCut) {
  // The standard's example of message 1005.
  const std::vector<std::uint8_t> station = {0xD3, 0x00, 0x13, 0x3E, 0xD7, 0xD3, 0x02, 0x02, 0x98,
                                             0x0E, 0xDE, 0xEF, 0x34, 0xB4, 0xBD, 0x62, 0xAC, 0x09,
                                             0x41, 0x98, 0x6F, 0x33, 0x36, 0x0B, 0x98};
  std::vector<std::uint8_t> input = {'$', 0xD3, 0x03};
  for (int copy = 0; copy < 3; ++copy) input.insert(input.end(), station.begin(), station.end());
  input[40] ^= 1U;
  for (std::size_t cut = 0; cut <= input.size(); ++cut) {
    RtcmFramer framer;
    std::vector<std::vector<std::uint8_t>> found;
    const auto keep = [&](wire::Bytes message) {
      found.emplace_back(message.begin(), message.end());
    };
    framer.feed(wire::Bytes(input).first(cut), keep);
    framer.feed(wire::Bytes(input).subspan(cut), keep);
    framer.finish(keep);
    EXPECT_EQ(found, std::vector(2, station)) << cut;
    EXPECT_EQ(framer.skipped_bytes(), 28U);
  }
}

TEST(Rtcm, NeverJoinsFragmentsOfDifferentSets) {
  std::vector<Content> sent(70);
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = noise(i * 97 % 720 + 1, i);
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    RtcmPair pair(harsh(seed));
    for (const Content& set : sent) {
      pair.sender.send(set);
      pair.link.run_for(100ms);
    }
    pair.link.run_for(2s);
    EXPECT_GT(pair.joined.size(), 15U);
    for (const Content& set : pair.joined)
      ASSERT_NE(std::find(sent.begin(), sent.end(), set), sent.end());
  }
}

TEST(DroneId, UsesEachFieldsMarkForUnknown) {
  const auto blank =
      drone_id::to_message(drone_id::Location{.position = {{91, 0}}, .direction = NAN});
  EXPECT_EQ(blank.latitude, 0);
  EXPECT_EQ(blank.direction, 36100);
  EXPECT_EQ(blank.speed_horizontal, 25500);
  EXPECT_EQ(blank.speed_vertical, 6300);
  EXPECT_EQ(blank.height, -1000);
  EXPECT_EQ(blank.timestamp, 65535);
  EXPECT_EQ(drone_id::from_message(blank), drone_id::Location{});
  EXPECT_EQ(drone_id::from_message(drone_id::to_message(drone_id::System{})), drone_id::System{});

  const auto fast = drone_id::to_message(
      drone_id::Location{.direction = -90, .horizontal_speed = 400, .climb_rate = -99});
  EXPECT_EQ(fast.direction, 27000);
  EXPECT_EQ(fast.speed_horizontal, 25425);
  EXPECT_EQ(fast.speed_vertical, -6200);
  EXPECT_EQ(drone_id::to_message(drone_id::System{.time = WallTime(1'546'300'860s)}).timestamp,
            60U);
  EXPECT_FALSE(drone_id::to_message(drone_id::BasicId{.id = std::string(21, '1')}));
}

TEST(DroneId, InventedAircraftPushOutOnlySilentOnes) {
  VirtualLink link;
  drone_id::AircraftReport report;
  const drone_id::Receiver receiver(link.ground(),
                                    [&](const drone_id::AircraftReport& now) { report = now; });
  const auto hear = [&](auto message, std::size_t aircraft) {
    message.id_or_mac = {static_cast<std::uint8_t>(aircraft),
                         static_cast<std::uint8_t>(aircraft >> 8U)};
    link.vehicle().send(Channel::any, message);
    link.run_for(5ms);
  };
  const auto is_remembered = [&](std::size_t aircraft) {
    hear(msg::OpenDroneIdLocation{}, aircraft);
    link.run_for(1s);
    return report.basic.has_value();
  };
  constexpr std::size_t one_too_many = drone_id::Receiver::max_aircraft;
  for (std::size_t i = 0; i <= one_too_many; ++i) hear(msg::OpenDroneIdBasicId{}, i);
  EXPECT_TRUE(is_remembered(0));
  EXPECT_FALSE(is_remembered(one_too_many));

  link.run_for(drone_id::Receiver::live_for);
  hear(msg::OpenDroneIdBasicId{}, one_too_many);
  EXPECT_TRUE(is_remembered(one_too_many));
}

TEST(DroneId, KeepsItsRatesAndSendsNoOldPosition) {
  VirtualLink link;
  drone_id::AircraftReport report;
  const drone_id::Receiver receiver(link.ground(),
                                    [&](const drone_id::AircraftReport& now) { report = now; });
  drone_id::Sender sender(link.vehicle());
  const drone_id::BasicId basic{msg::MavOdidIdType::serial_number, {}, "1596F350457791234567"};
  const drone_id::Location location{
      msg::MavOdidStatus::airborne, {{-35.3632610, 149.1652300}}, 12.5, 3.25, -1, 590, 584, 6};
  ASSERT_TRUE(sender.set(basic));
  ASSERT_TRUE(sender.set(drone_id::SelfId{{}, "survey"}));
  ASSERT_TRUE(sender.set(drone_id::OperatorId{{}, "FIN87astrdge12k8"}));
  sender.set(drone_id::System{msg::MavOdidOperatorLocationType::fixed, {{1, 2}}});
  for (int second = 0; second < 9; ++second) {
    sender.set(location);
    link.run_for(999ms);
  }
  EXPECT_EQ(report.basic, basic);
  EXPECT_EQ(report.location, location);
  EXPECT_EQ(report.self->description, "survey");
  EXPECT_EQ(report.operator_id->id, "FIN87astrdge12k8");
  EXPECT_EQ(link.count<msg::OpenDroneIdBasicId>(), 3U);
  EXPECT_EQ(link.count<msg::OpenDroneIdLocation>(), 9U);
  EXPECT_EQ(link.count<msg::OpenDroneIdSystem>(), 9U);

  link.run_for(1s);
  EXPECT_EQ(report.location, drone_id::Location{msg::MavOdidStatus::airborne});
  EXPECT_EQ(report.system->operator_position, (drone_id::Position{1, 2}));
  link.vehicle().send(Channel::any, msg::OpenDroneIdSystemUpdate{0, 0, 30'000'000, 40'000'000});
  link.run_for(15ms);
  EXPECT_EQ(report.system->operator_position, (drone_id::Position{3, 4}));
}

}  // namespace
}  // namespace mavloom::test
