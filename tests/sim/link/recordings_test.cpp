// A station's recorded requests go to the simulator at their recorded times, and its answers are
// compared with the real autopilot's.

#include <gmock/gmock.h>

#include <map>

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/messages/param_error.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/position_target_global_int.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/sim/simulation.hpp"
#include "mavloom/wire/message_table.hpp"
#include "support/files.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using Frames = std::vector<wire::FrameBuffer>;

struct StampedFrame {
  std::chrono::microseconds time;
  wire::FrameBuffer buffer;
};

std::vector<StampedFrame> read_recording(const std::string& path) {
  const auto bytes = test::read_bytes(test::shared_path(path));
  std::vector<StampedFrame> frames;
  for (std::size_t at = 0; at < bytes.size();) {
    std::int64_t stamp = 0;
    for (int i = 0; i < 8; ++i) stamp = stamp * 256 + bytes[at++];
    const wire::MessageId id = wire::Frame(&bytes[at], nullptr).id();
    const wire::Frame frame(&bytes[at], wire::builtin_messages().find(id));
    if (frame.spec() != nullptr)
      frames.push_back({std::chrono::microseconds(stamp), wire::FrameBuffer(frame)});
    at += frame.size();
  }
  return frames;
}

bool is_autopilots(wire::Frame frame) { return frame.source() == wire::Address{1, 1}; }

/// What `describe` makes of each message of one type.
template <class Message, class Describe>
auto each_of(const Frames& frames, Describe describe) {
  std::vector<std::decay_t<std::invoke_result_t<Describe, const Message&>>> found;
  for (const wire::FrameBuffer& buffer : frames) {
    if (const auto message = buffer.frame().as<Message>())
      found.push_back(std::invoke(describe, *message));
  }
  return found;
}

template <class Message>
Message last_of(const Frames& frames) {
  const auto all = each_of<Message>(frames, std::identity());
  return all.at(all.size() - 1);
}

auto acks_in(const Frames& frames) {
  return each_of<msg::CommandAck>(frames, [](const msg::CommandAck& ack) {
    return std::pair(static_cast<int>(ack.command), static_cast<int>(ack.result));
  });
}

// The simulator does not name its log's file, or its height for the return.
std::vector<std::string> texts_in(const Frames& frames) {
  auto texts = each_of<msg::Statustext>(frames, [](const msg::Statustext& said) {
    return std::string(said.text.view()) + " at " + std::to_string(static_cast<int>(said.severity));
  });
  std::erase_if(texts, [](const std::string& text) {
    return text.starts_with("[logger]") || text.starts_with("RTL: start") || text.starts_with(")");
  });
  return texts;
}

std::string state_in(const Frames& frames) {
  const auto beat = last_of<msg::Heartbeat>(frames);
  return autopilot::mode_name(autopilot::likely_firmware(beat), beat.custom_mode) + ", flags " +
         std::to_string(static_cast<int>(beat.base_mode)) + ", status " +
         std::to_string(static_cast<int>(beat.system_status));
}

bool has_event(const Frames& frames, std::string_view name) {
  return std::ranges::count(each_of<msg::Event>(frames, &msg::Event::id),
                            autopilot::px4_event_id(name)) > 0;
}

// The floats are shown, so that NaN equals NaN.
std::vector<std::string> items_in(const Frames& frames) {
  return each_of<msg::MissionItemInt>(frames, [](const msg::MissionItemInt& item) {
    return testing::PrintToString(
        std::tuple(static_cast<int>(item.mission_type), item.seq, static_cast<int>(item.frame),
                   static_cast<int>(item.command), item.autocontinue, item.param1, item.param2,
                   item.param3, item.param4, item.x, item.y, item.z));
  });
}

class Replayed : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED(); }

  // Neither recorded vehicle had a mission, and PX4 had no RC.
  void boot(FlightStack flight_stack) {
    const bool is_px4 = flight_stack == FlightStack::px4;
    folder_ = is_px4 ? "px4/protocol/" : "ardupilot/protocol/";
    senders_.clear();
    simulation_.reset();
    simulation_ =
        Simulation::open(
            loop, {.aircraft = {.flight_stack = flight_stack,
                                .scenario = {.has_rc = !is_px4},
                                .home = is_px4 ? StartPoint{47.397743, 8.545594, 489.43}
                                               : StartPoint{-35.363261, 149.1652299, 584.09}},
                   .on_frame =
                       [this](wire::Frame frame, WallTime) {
                         if (is_autopilots(frame)) ours.emplace_back(frame);
                       }})
            .value();
    loop.run_for(3s);
    sender({255, 190}).send(msg::MissionClearAll{1, 1});
  }

  void set(std::string_view name, float value, msg::MavParamType type = msg::MavParamType::real32) {
    sender({255, 190}).send(msg::ParamSet{1, 1, name, value, type});
    loop.run_for(100ms);
  }

  void play(const std::string& name) {
    const std::vector<StampedFrame> frames = read_recording(folder_ + name + ".tlog");
    // The station's heartbeat had begun before the recording did.
    const auto beat = std::ranges::find_if(frames, [](const StampedFrame& each) {
      return each.buffer.frame().is<msg::Heartbeat>() && !is_autopilots(each.buffer.frame());
    });
    if (beat != frames.end()) send(beat->buffer.frame());
    loop.run_for(100ms);

    ours.clear();
    real.clear();
    const Instant start = loop.now();
    for (const auto& [time, buffer] : frames) {
      const Duration wait = start + (time - frames.front().time) - loop.now();
      if (wait > Duration::zero()) loop.run_for(wait);
      if (is_autopilots(buffer.frame())) {
        real.push_back(buffer);
      } else {
        send(buffer.frame());
        loop.run_for(1ms);
      }
    }
    loop.run_for(100ms);
  }

  void play_and_compare(const std::string& name) {
    SCOPED_TRACE(name);
    play(name);
    EXPECT_EQ(acks_in(ours), acks_in(real));
    EXPECT_EQ(texts_in(ours), texts_in(real));
    EXPECT_EQ(state_in(ours), state_in(real));
  }

  void expect_same_place() const {
    const auto here = last_of<msg::GlobalPositionInt>(ours);
    const auto there = last_of<msg::GlobalPositionInt>(real);
    constexpr int two_metres = 200;  // In 1e-7 degrees.
    EXPECT_NEAR(here.lat, there.lat, two_metres);
    EXPECT_NEAR(here.lon, there.lon, two_metres);
    EXPECT_NEAR(here.alt, there.alt, 1500);
  }

  node::EventLoop loop = node::EventLoop::simulated();
  Frames ours;
  Frames real;

 private:
  node::Component& sender(wire::Address address) {
    const std::pair key(address.system, address.component);
    if (!senders_.contains(key))
      senders_.emplace(key, simulation_->hub().attach(address, [](auto&&...) {}));
    return senders_.at(key);
  }

  void send(wire::Frame frame) {
    std::vector<std::uint8_t> payload(frame.payload().begin(), frame.payload().end());
    payload.resize(frame.spec()->full_length);
    sender(frame.source()).send(*frame.spec(), payload);
  }

  std::string folder_;
  std::unique_ptr<Simulation> simulation_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, node::Component> senders_;
};

TEST_F(Replayed, Px4TakesOffRepositionsAndFollowsSetpoints) {
  boot(FlightStack::px4);
  play_and_compare("takeoff");
  expect_same_place();
  play_and_compare("reposition");
  expect_same_place();
  play_and_compare("offboard");
  EXPECT_THAT(each_of<msg::Heartbeat>(ours, &msg::Heartbeat::custom_mode),
              testing::IsSupersetOf({*autopilot::find_mode(autopilot::Firmware::px4, "OFFBOARD"),
                                     *autopilot::find_mode(autopilot::Firmware::px4, "RETURN")}));
}

TEST_F(Replayed, Px4AcceptsAndIgnoresATakeoffToTenMetresAboveTheSea) {
  boot(FlightStack::px4);
  play_and_compare("takeoff_zeros_alt10");
  expect_same_place();
  EXPECT_TRUE(has_event(real, "navigator_takeoff_already_higher"));
  EXPECT_TRUE(has_event(ours, "navigator_takeoff_already_higher"));
}

TEST_F(Replayed, Px4MovesHomeToZeroForZeros) {
  boot(FlightStack::px4);
  play("takeoff");
  play_and_compare("set_home_zeros");
  const auto homes = [](const Frames& frames) {
    return each_of<msg::HomePosition>(frames, [](const msg::HomePosition& home) {
      return std::tuple(home.latitude, home.longitude, home.altitude);
    });
  };
  for (const Frames* frames : {&real, &ours}) {
    EXPECT_THAT(homes(*frames), testing::Contains(std::tuple(0, 0, 0)));
    EXPECT_THAT(each_of<msg::GlobalPositionInt>(*frames, &msg::GlobalPositionInt::relative_alt),
                testing::Contains(testing::Gt(489'000)));
  }
  EXPECT_EQ(homes(ours).back(), homes(real).back());
}

TEST_F(Replayed, Px4DescendsIntoTheGroundForAHeightAboveHome) {
  boot(FlightStack::px4);
  play("takeoff");
  play_and_compare("reposition_relative_frame");
  EXPECT_FLOAT_EQ(last_of<msg::PositionTargetGlobalInt>(ours).alt,
                  last_of<msg::PositionTargetGlobalInt>(real).alt);
  EXPECT_NEAR(last_of<msg::GlobalPositionInt>(ours).relative_alt, 0, 1000);
}

TEST_F(Replayed, Px4RefusesToArmWithoutSticksAndReportsItsChecks) {
  boot(FlightStack::px4);
  play_and_compare("events");
  for (const std::string_view name :
       {"commander_arming_check_summary", "check_modes_offboard_signal_lost", "check_modes_mission",
        "check_modes_manual_control", "commander_health_summary",
        "commander_arm_denied_resolve_failures", "commander_armed_by", "commander_disarmed_by"}) {
    EXPECT_TRUE(has_event(real, name)) << name;
    EXPECT_TRUE(has_event(ours, name)) << name;
  }
}

TEST_F(Replayed, Px4CountsOnlyAHeartbeatOfTypeGcsAsAStation) {
  for (const std::string type :
       {"gcs", "none", "generic_254", "onboard_254", "onboard_same-system_1"}) {
    boot(FlightStack::px4);
    set("NAV_DLL_ACT", std::bit_cast<float>(2), msg::MavParamType::int32);
    play_and_compare("heartbeat_" + type);
    EXPECT_EQ(texts_in(ours).empty(), type != "gcs");
    EXPECT_EQ(has_event(ours, "commander_arm_denied_resolve_failures"), type != "gcs");
  }
}

TEST_F(Replayed, Px4IsSilentWithoutLogsAndThenListsTheNewestFirst) {
  boot(FlightStack::px4);
  play("logs_none");
  EXPECT_THAT(each_of<msg::LogEntry>(ours, &msg::LogEntry::id), testing::IsEmpty());

  for (const std::string flight : {"events", "takeoff_zeros_alt10", "takeoff"}) play(flight);
  play("logs");
  const auto ids_by_age = [](const Frames& frames) {
    std::map<std::uint32_t, int> ids;
    for (const auto& entry : each_of<msg::LogEntry>(frames, std::identity()))
      ids[entry.time_utc] = entry.id;
    std::vector<int> sorted;
    sorted.reserve(ids.size());
    for (const auto& [time, id] : ids) sorted.push_back(id);
    return sorted;
  };
  EXPECT_EQ(ids_by_age(ours), ids_by_age(real));
}

TEST_F(Replayed, Px4RefusesTheSameParameterRequests) {
  boot(FlightStack::px4);
  play("parameters");
  const auto errors = [](const Frames& frames) {
    return each_of<msg::ParamError>(frames, [](const msg::ParamError& error) {
      return std::pair(std::string(error.param_id.view()), static_cast<int>(error.error));
    });
  };
  EXPECT_EQ(errors(ours).size(), 4);
  EXPECT_EQ(errors(ours).front(), errors(real).front());
  EXPECT_THAT(errors(ours), testing::IsSupersetOf({errors(real)[2], errors(real)[3]}));
}

TEST_F(Replayed, EachStoresAndReportsListsAsItsAutopilotDid) {
  const std::pair<FlightStack, std::string> cases[] = {{FlightStack::px4, "mission"},
                                                       {FlightStack::ardupilot, "mission"},
                                                       {FlightStack::ardupilot, "fence"},
                                                       {FlightStack::ardupilot, "rally"}};
  for (const auto& [flight_stack, name] : cases) {
    SCOPED_TRACE(name);
    boot(flight_stack);
    play(name);
    EXPECT_THAT(items_in(real), testing::Not(testing::IsEmpty()));
    EXPECT_EQ(items_in(ours), items_in(real));
    EXPECT_EQ(acks_in(ours), acks_in(real));
    EXPECT_EQ(each_of<msg::MissionAck>(ours, &msg::MissionAck::type),
              each_of<msg::MissionAck>(real, &msg::MissionAck::type));
    EXPECT_EQ(each_of<msg::MissionCount>(ours, &msg::MissionCount::count),
              each_of<msg::MissionCount>(real, &msg::MissionCount::count));
  }
}

TEST_F(Replayed, ArduPilotLosesTheOldMissionToAFailedUpload) {
  boot(FlightStack::ardupilot);
  play("mission");
  play("mission_errors");
  // ArduPilot also sends the count with its refusal of an item that it lacks.
  auto counts = each_of<msg::MissionCount>(real, &msg::MissionCount::count);
  counts.erase(counts.begin());
  EXPECT_EQ(each_of<msg::MissionCount>(ours, &msg::MissionCount::count), counts);
}

TEST_F(Replayed, ArduPilotNamesItsFirmwareAndFrameWithItsParameters) {
  boot(FlightStack::ardupilot);
  play("param_download");
  for (const Frames* frames : {&real, &ours}) {
    EXPECT_THAT(texts_in(*frames), testing::Contains(testing::StartsWith("ArduCopter V")));
    EXPECT_THAT(texts_in(*frames), testing::Contains("Frame: QUAD/X at 6"));
  }
}

TEST_F(Replayed, ArduPilotEchoesTimesyncToNobody) {
  boot(FlightStack::ardupilot);
  play("timesync");
  const auto echoes = [](const Frames& frames) {
    auto all = each_of<msg::Timesync>(frames, [](const msg::Timesync& sync) {
      return std::tuple(sync.tc1 != 0, sync.ts1, sync.target_system);
    });
    std::erase_if(all, [](const auto& each) { return !std::get<0>(each); });
    return all;
  };
  EXPECT_EQ(echoes(real).size(), 5);
  EXPECT_EQ(echoes(ours), echoes(real));
}

}  // namespace
}  // namespace mavloom::sim
