#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "mavloom/messages/home_position.hpp"
#include "mavloom/service/mission/server.hpp"
#include "service/mission/station.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using autopilot::Family;
using msg::MavAutopilot;
using testing::HasSubstr;
using Recording = std::vector<wire::FrameBuffer>;

// The first whole list of this type that the recording's station sent.
autopilot::MissionItems uploaded_in(const Recording& frames, MissionType type) {
  WireItems items;
  for (const auto& buffer : frames) {
    const auto item = buffer.frame().as<msg::MissionItemInt>();
    if (item && buffer.frame().source().system != 1 && item->mission_type == type &&
        item->seq == items.size())
      items.push_back(*item);
  }
  return from_wire(items);
}

// Recorded requests match by their number, or by their count.
struct RecordedMissions : MissionStation {
  RecordedMissions(Recording recording, MavAutopilot autopilot)
      : MissionStation({}, autopilot),
        frames(std::move(recording)),
        vehicle(link.vehicle(), frames) {
    vehicle.matches = [](wire::Frame recorded, wire::Frame request) {
      if (const auto item = request.as<msg::MissionItemInt>()) {
        const auto other = recorded.as<msg::MissionItemInt>();
        return item->seq == other->seq && item->mission_type == other->mission_type;
      }
      return std::ranges::equal(recorded.payload(), request.payload());
    };
  }

  Recording frames;
  test::RecordedVehicle vehicle;
};

TEST(MissionRecordings, ArduPilotsRoundingIsNoFailure) {
  SKIP_WITHOUT_SHARED();
  const std::tuple<const char*, MissionType, const char*> cases[] = {
      {"mission.tlog", the_mission, "item 2 (NAV_WAYPOINT): parameter 1 is 2, not 2.7"},
      {"fence.tlog", MissionType::fence, ""},
      {"rally.tlog", MissionType::rally, "is 30, not 30."}};
  for (const auto& [name, type, remark] : cases) {
    for (const bool loses_ack : {false, true}) {
      RecordedMissions station(test::recorded_frames(name), MavAutopilot::ardupilotmega);
      station.link.filter = [&](wire::Frame frame) {
        return !loses_ack || !frame.is<msg::MissionAck>();
      };
      const Completion verdict = station.upload(uploaded_in(station.frames, type), type);
      EXPECT_TRUE(verdict) << name << ": " << verdict;
      EXPECT_THAT(verdict.message, HasSubstr(remark));
    }
  }
}

TEST(MissionRecordings, ArduPilotsClearing) {
  SKIP_WITHOUT_SHARED();
  Recording frames = test::recorded_frames("mission_errors.tlog");
  // The counts from before the clearing are of no use here.
  frames.erase(frames.begin(), std::ranges::find_if(frames, [](const wire::FrameBuffer& each) {
                 return each.frame().is<msg::MissionClearAll>();
               }));
  RecordedMissions station(frames, MavAutopilot::ardupilotmega);
  EXPECT_EQ(station.clear(MissionType::all).cause,
            FailureKind::bad_request);  // It does not support 255.
  for (const MissionType type : mission_types) EXPECT_TRUE(station.clear(type));
}

TEST(MissionRecordings, ArduPilotsCurrentItem) {
  SKIP_WITHOUT_SHARED();
  RecordedMissions station(test::recorded_frames("mission_errors.tlog"),
                           MavAutopilot::ardupilotmega);
  EXPECT_TRUE(station.set_current(2));
}

TEST(MissionRecordings, Px4GivesBackThePlanThatWasUploaded) {
  SKIP_WITHOUT_SHARED();
  const Recording frames = test::recorded_px4_frames("mission.tlog");
  Plan sent;
  Plan back;
  for (const MissionType type : mission_types) {
    RecordedMissions station(frames, MavAutopilot::px4);
    const Completion verdict = station.upload(uploaded_in(frames, type), type);
    EXPECT_TRUE(verdict) << verdict;
    EXPECT_EQ(verdict.message, "");
    take_from_vehicle(sent, type, uploaded_in(frames, type), HomeItem::absent);
    take_from_vehicle(back, type, station.download(type).value, HomeItem::absent);
  }
  EXPECT_EQ(to_plan_json(back).value(), to_plan_json(sent).value());
}

// The items, requests and acks that a vehicle sent, without what names the list or the station.
std::vector<std::string> mission_answers_in(const Recording& frames) {
  std::vector<std::string> answers;
  for (const auto& buffer : frames) {
    const wire::Frame frame = buffer.frame();
    if (frame.source().system != 1) continue;
    std::ostringstream text;
    if (const auto item = frame.as<msg::MissionItemInt>()) {
      text << "item " << item->seq << ' ' << int(item->command) << ' ' << int(item->frame) << ' '
           << int(item->autocontinue) << ' ' << item->x << ' ' << item->y;
      for (const float value : {item->param1, item->param2, item->param3, item->param4, item->z})
        text << ' ' << (std::isnan(value) ? "unset" : std::to_string(value));
    } else if (const auto count = frame.as<msg::MissionCount>()) {
      text << "count " << count->count << ' ' << (count->opaque_id != 0);
    } else if (const auto ack = frame.as<msg::MissionAck>()) {
      text << "ack " << int(ack->type) << ' ' << int(ack->mission_type);
    } else if (const auto request = request_in(frame)) {
      text << "request " << request->seq << ' ' << frame.is<msg::MissionRequest>();
    } else {
      continue;
    }
    answers.push_back(text.str());
  }
  return answers;
}

// Plays the recording's station at our server.
void expect_server_to_answer_as_recorded(const Recording& frames, Family family) {
  test::VirtualLink link;
  MissionServerOptions options{.traits = autopilot::mission_traits(family)};
  options.home = [] {
    return autopilot::MissionItem{msg::MavCmd::nav_waypoint,
                                  msg::MavFrame::global,
                                  {0, 0, 0, 0, -35.363261, 149.1652299, 584.095}};
  };
  const MissionServer server(link.vehicle(), options);
  Recording ours;
  link.filter = [&](wire::Frame frame) {
    ours.emplace_back(frame);
    return true;
  };
  for (const auto& buffer : frames) {
    const wire::Frame frame = buffer.frame();
    if (frame.source().system == 1) continue;
    link.ground().send(Channel::any, Packet(*frame.spec(), frame.payload()));
    link.run_for(25ms);
  }
  EXPECT_THAT(mission_answers_in(ours), testing::ElementsAreArray(mission_answers_in(frames)));
}

TEST(MissionServerTraits, AsPx4ItAnswersAsTheRecordingDoes) {
  SKIP_WITHOUT_SHARED();
  expect_server_to_answer_as_recorded(test::recorded_px4_frames("mission.tlog"), Family::px4);
}

TEST(MissionServerTraits, AsArduPilotItAnswersAsTheRecordingsDo) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"mission.tlog", "fence.tlog", "rally.tlog"})
    expect_server_to_answer_as_recorded(test::recorded_frames(name), Family::ardupilot);
}

TEST(MissionServerTraits, AsArduPilotARefusedUploadLeavesAMixtureThatTheClientUndoes) {
  MissionStation station({}, MavAutopilot::ardupilotmega);
  std::vector<std::size_t> sizes;
  MissionServer server(station.link.vehicle(),
                       {.on_changed = [&](MissionType) { sizes.push_back(server.status().total); },
                        .traits = autopilot::mission_traits(Family::ardupilot)});
  ASSERT_TRUE(server.replace(the_mission, route_of(8, 5)));
  autopilot::MissionItems items = route_of(5);
  items[3].command = msg::MavCmd::set_camera_mode;
  EXPECT_THAT(station.upload(items).message, HasSubstr("was put back"));
  EXPECT_THAT(sizes, testing::ElementsAre(7, 4, 7)) << "ArduPilot's total leaves out home";
}

TEST(MissionServerTraits, AsPx4EveryPlanOfTheCorpusComesBackWithTheRealHome) {
  SKIP_WITHOUT_SHARED();
  for (const std::string name : {"qgc-survey.plan", "qgc-rally.plan", "qgc-old-coordinate.plan",
                                 "mp-crlf.waypoints", "wpl-fence.txt", "legacy-rally.txt"}) {
    SCOPED_TRACE(name);
    MissionStation station({}, MavAutopilot::px4);
    CommandServer commands(station.link.vehicle());
    commands.provide(msg::HomePosition::message_spec.id,
                     [] { return msg::HomePosition{473977420, 85455940, 489400}; });
    const MissionServer server(station.link.vehicle(),
                               {.traits = autopilot::mission_traits(Family::px4)});
    const Plan plan = read_plan_file(test::shared_path("corpus/missions/" + name)).value();
    const auto uploaded = station.upload_plan(plan);
    ASSERT_TRUE(uploaded) << uploaded;
    const Plan back = parse_plan(to_plan_json(station.download_plan().value).value(), "f").value();
    EXPECT_EQ(back.mission.size(), plan.mission.size());
    if (!plan.mission.empty()) {
      EXPECT_EQ(back.home.value().params[6], 489.4);
    }
    EXPECT_TRUE(station.upload_plan(back));
  }
}

}  // namespace
}  // namespace mavloom::service
