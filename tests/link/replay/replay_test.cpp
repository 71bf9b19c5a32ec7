#include <algorithm>
#include <map>

#include "link/system/system_fixture.hpp"
#include "link/virtual_loop.hpp"
#include "log/tlog/scanner.hpp"
#include "support/files.hpp"
#include "support/frames.hpp"

namespace mavloom::link {
namespace {

using namespace std::chrono_literals;
using test::ByteVector;
using test::Probe;
using wire::Address;

constexpr wire::MessageId attitude = 30;
constexpr Address autopilot{1, 1};

ByteVector message_to(wire::MessageId id, Address source, std::uint8_t target = 0) {
  const wire::MessageSpec& spec = *wire::builtin_messages().find(id);
  ByteVector payload(spec.full_length, 1);
  if (spec.target_system_offset < payload.size()) payload[spec.target_system_offset] = target;
  return test::bytes_of(wire::pack({source}, spec, payload));
}

ByteVector heartbeat_of(Address source, std::uint8_t type, std::uint8_t autopilot_kind) {
  const ByteVector payload = {0, 0, 0, 0, type, autopilot_kind, 0, 0, 3};
  return test::bytes_of(wire::pack({source}, *wire::builtin_messages().find(0), payload));
}

class ReplayTest : public testing::Test {
 protected:
  void record(Duration time, const ByteVector& frame) {
    const std::uint64_t stamp = 1'700'000'000'000'000 + time / 1us;
    for (int shift = 56; shift >= 0; shift -= 8) tlog.push_back(stamp >> shift);
    test::append(tlog, frame);
  }

  TransportConfig config(std::optional<double> speed = 1.0) {
    return {.scheme = Scheme::file, .address = folder.write("flight.tlog", tlog), .speed = speed};
  }

  std::unique_ptr<Probe> play(const TransportConfig& chosen) {
    auto probe = std::make_unique<Probe>(loop, chosen, wire::builtin_messages());
    EXPECT_TRUE(loop.run_until([&] { return probe->is(State::finished); }, 24h));
    return probe;
  }

  std::vector<std::int64_t> arrivals_ms(std::optional<double> speed) {
    const Instant start = loop.now();
    const auto probe = play(config(speed));
    std::vector<std::int64_t> times;
    times.reserve(probe->pieces.size());
    for (const auto& piece : probe->pieces) times.push_back((piece.time - start + 1us) / 1ms);
    return times;
  }

  test::TempFolder folder;
  ByteVector tlog;
  VirtualLoop loop;
};

using Times = std::vector<std::int64_t>;

TEST_F(ReplayTest, KeepsTheRecordedPaceAtAnySpeed) {
  for (const auto time : {0ms, 100ms, 100ms, 2500ms, 32500ms}) {
    record(time, message_to(attitude, autopilot));
  }
  EXPECT_EQ(arrivals_ms(1), (Times{0, 100, 100, 2500, 32500}));
  EXPECT_EQ(arrivals_ms(10), (Times{0, 10, 10, 250, 3250}));
  EXPECT_EQ(arrivals_ms(0.5), (Times{0, 200, 200, 5000, 65000}));
  EXPECT_EQ(arrivals_ms(std::nullopt), (Times{0, 0, 0, 0, 0}));
}

TEST_F(ReplayTest, PassesOverJitterClockStepsAndLongGaps) {
  for (const Duration time : std::initializer_list<Duration>{0ms, 100ms, 90ms, 200ms, -1h,
                                                             -1h + 100ms, 48h, 48h + 100ms}) {
    record(time, message_to(attitude, autopilot));
  }
  EXPECT_EQ(arrivals_ms(1), (Times{0, 100, 100, 200, 200, 300, 1300, 1400}));
}

TEST_F(ReplayTest, AtFullSpeedWaitsForCongestedOutputs) {
  for (int i = 0; i < 10'000; ++i) record(i * 1s, message_to(attitude, autopilot));
  Probe probe(loop, config(std::nullopt), wire::builtin_messages());
  probe.on_receive = [&](auto&, auto) { probe.congested = probe.pieces.size() == 100; };
  loop.run_for(1s);
  EXPECT_EQ(probe.pieces.size(), 100U);
  EXPECT_TRUE(probe.is(State::up));
  probe.congested = false;
  loop.run_for(10ms);
  EXPECT_EQ(probe.pieces.size(), 10'000U);
  EXPECT_TRUE(probe.is(State::finished));
}

TEST_F(ReplayTest, WithholdsWhatAVehicleMightObey) {
  constexpr Address station{200, 190};
  constexpr Address station_on_board{1, 190};
  constexpr Address companion{1, 191};
  constexpr Address script{77, 1};  // It has no heartbeat.
  const struct {
    const char* what;
    ByteVector frame;
    bool is_replayed;
  } cases[] = {
      {"telemetry", message_to(attitude, autopilot), true},
      {"telemetry without a heartbeat", message_to(attitude, {2, 1}), true},
      {"a radio's report", message_to(109, {51, 68}), true},
      {"a parameter's value", message_to(22, autopilot), true},
      {"an ack without a target", message_to(77, autopilot), true},
      {"a mission item for the station", message_to(73, autopilot, 200), true},
      {"a mission item for a silent station", message_to(73, autopilot, 255), true},
      {"the autopilot's rangefinder", message_to(132, autopilot), true},
      {"the autopilot's own dialect", test::unknown_frame(autopilot), true},
      {"a station's text before its heartbeat", message_to(253, station), false},
      {"another part of the station", message_to(253, {200, 5}), false},
      {"a station with the vehicle's system", message_to(2, station_on_board), false},
      {"a station at 255 without a heartbeat", message_to(2, {255, 0}), false},
      {"a script's command", message_to(76, script, 1), false},
      {"a script's command to all", message_to(75, script, 0), false},
      {"a script's mode", message_to(11, script, 1), false},
      {"a script's parameter", message_to(23, script, 1), false},
      {"a script's mission item", message_to(73, script, 1), false},
      {"a script's joystick", message_to(69, script), false},
      {"a script's override", message_to(70, script, 1), false},
      {"a script's corrections", message_to(233, script), false},
      {"a script's own dialect", test::unknown_frame(script), false},
      {"a companion's setpoint", message_to(84, companion, 1), false},
      {"a companion's position", message_to(102, companion), false},
      {"a command with the autopilot's id", message_to(76, autopilot, 1), false},
      {"a command to another vehicle", message_to(76, autopilot, 2), false},
      {"a mission item for all", message_to(39, autopilot, 0), false},
      {"the autopilot's heartbeat", heartbeat_of(autopilot, 2, 3), true},
      {"the companion's heartbeat", heartbeat_of(companion, 18, 8), true},
      {"the station's heartbeat", heartbeat_of(station, 6, 8), false},
      {"a station that claims an autopilot", heartbeat_of(station_on_board, 6, 0), false},
  };
  ByteVector everything;
  for (const auto& [what, frame, is_replayed] : cases) {
    record(0s, frame);
    test::append(everything, frame);
  }
  const auto probe = play(config());
  for (const auto& [what, frame, is_replayed] : cases) {
    EXPECT_EQ(std::ranges::count(probe->pieces, frame, &Probe::Piece::bytes), is_replayed ? 1 : 0)
        << what;
  }
  EXPECT_EQ(probe->changes.back().detail,
            "11 frames replayed, 20 withheld, 0 damaged bytes skipped");

  TransportConfig asked = config();
  asked.replay_ground = true;
  EXPECT_EQ(play(asked)->received, everything);
}

TEST_F(ReplayTest, SkipsDamageAndSaysHowMuch) {
  const ByteVector frame = message_to(attitude, autopilot);
  for (int i = 0; i < 6; ++i) record(i * 1ms, frame);
  tlog.resize(tlog.size() - 5);
  EXPECT_EQ(play(config())->changes.back().detail,
            "5 frames replayed, 0 withheld, 43 damaged bytes skipped");
}

TEST_F(ReplayTest, RefusesWhatItCannotPlay) {
  record(0s, message_to(attitude, autopilot));
  const std::pair<TransportConfig, std::string> cases[] = {
      {config(0), "speed must be above zero"},
      {{Scheme::file, folder.path("absent")}, "No such file"},
      {{Scheme::file, folder.path()}, "folder"},
      {{Scheme::file, folder.write("empty", "")}, "it is empty"},
      {{Scheme::file, folder.write("notes", "Notes on the flight, in words.\n")}, "not a tlog"}};
  for (const auto& [refused, cause] : cases) {
    EXPECT_NE(refusal_of(loop, refused).find(cause), std::string::npos) << cause;
  }
}

TEST_F(ReplayTest, RunsOnTheSystemsLoop) {
  for (int i = 0; i <= 10; ++i) record(i * 100ms, message_to(attitude, autopilot));
  const auto system = make_system_loop();
  const Instant start = system->now();
  const Probe probe(*system, config(50), wire::builtin_messages());
  ASSERT_TRUE(test::run_until(*system, [&] { return probe.is(State::finished); }));
  ASSERT_EQ(probe.pieces.size(), 11U);
  EXPECT_GE(probe.pieces.back().time - start, 19ms);
}

TEST_F(ReplayTest, RealFlightsKeepTheirTelemetryAndLoseTheirCommands) {
  SKIP_WITHOUT_SHARED();
  std::size_t commands = 0;
  for (const std::string& path : test::list_folder(test::shared_path("corpus/tlog"))) {
    if (path.ends_with(".json")) continue;
    std::map<wire::MessageId, std::size_t> recorded;
    ByteVector bytes = test::read_bytes(path);
    bytes.resize(std::min<std::size_t>(bytes.size(), 200'000));
    log::TlogScanner scanner(bytes, wire::builtin_messages());
    while (const auto entry = scanner.next()) {
      if (entry->frame) ++recorded[entry->frame->id()];
    }
    std::map<wire::MessageId, std::size_t> replayed;
    const auto probe = play({Scheme::file, folder.write("start.tlog", bytes)});
    for (const auto& piece : probe->pieces) ++replayed[wire::Frame(piece.bytes.data(), {}).id()];
    for (const wire::MessageId id : {1, 22, 24, 30, 33, 109}) {
      EXPECT_EQ(replayed[id], recorded[id]) << path << ' ' << id;
    }
    for (const wire::MessageId id : {11, 21, 23, 66, 69, 70, 75, 76}) {
      EXPECT_EQ(replayed[id], 0U) << path << ' ' << id;
      commands += recorded[id];
    }
  }
  EXPECT_GT(commands, 0U);
}

}  // namespace
}  // namespace mavloom::link
