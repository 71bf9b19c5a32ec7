#include <gmock/gmock.h>

#include <filesystem>

#include "mavloom/node/ground/corrections.hpp"
#include "mavloom/node/ground/log_fetch.hpp"
#include "mavloom/node/ground/log_stream.hpp"
#include "mavloom/node/ground/mission_backup.hpp"
#include "mavloom/node/ground/parameter_load.hpp"
#include "mavloom/node/ground/shell.hpp"
#include "mavloom/node/vehicle_endpoint.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "mavloom/service/shell/shell.hpp"
#include "support/files.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using service::FailureKind;

// A station and a `VehicleEndpoint` that serves a folder, in simulated time.
struct GroundJobs : testing::Test {
  void connect() {
    hub.add_link("udpin:127.0.0.1:14550").value();
    const auto keep = [this](const Notice& notice) { notices.push_back(notice.text); };
    endpoint = VehicleEndpoint::open(air, {.links = plan_endpoint_links({}).value(),
                                           .folder = served.path(),
                                           .on_notice = keep})
                   .value();
    endpoint->vehicle().publish(msg::Heartbeat{.type = msg::MavType::quadrotor,
                                               .autopilot = msg::MavAutopilot::ardupilotmega});
    loop.run_for(2s);
    const auto found = ground.find_vehicle();
    ASSERT_TRUE(found) << found.message;
    vehicle = found.value;
  }

  test::TempFolder served;
  test::TempFolder local;
  std::vector<std::string> notices;
  EventLoop loop = EventLoop::simulated();
  Hub air{loop};
  std::unique_ptr<VehicleEndpoint> endpoint;
  Hub hub{loop};
  Ground ground{hub};
  service::RemoteComponent vehicle;
};

struct ParameterLoads : testing::Test {
  ParameterLoads() {
    hub.add_link("udpin:127.0.0.1:14550").value();
    air.add_link("udpout:127.0.0.1:14550").value();
    for (const service::Parameter& each :
         {service::Parameter{"GAIN", 1.5F}, {"LIMIT", 20.0F}, {"FENCE_TOTAL", 0.0F}})
      EXPECT_TRUE(server.declare({each.name, each.value}));
    server.set_booted();
    vehicle = ground.find_vehicle().value;
  }

  double held(const std::string& name) {
    const service::ParameterClient client(ground.host(), vehicle);
    return ground.await<service::Parameter>([&](auto done) { return client.get(name, done); })
        .value.value.number();
  }

  EventLoop loop = EventLoop::simulated();
  Hub air{loop};
  Vehicle aircraft{air,
                   {.heartbeat = {.type = msg::MavType::quadrotor,
                                  .autopilot = msg::MavAutopilot::ardupilotmega}}};
  service::ParameterServer server{aircraft.host()};
  Hub hub{loop};
  Ground ground{hub};
  service::RemoteComponent vehicle;
};

TEST_F(ParameterLoads, ALoadWritesWhatDiffersAndAccountsForTheRest) {
  const auto loaded = load_parameters(
      ground, vehicle, {{"gain", 2.5}, {"LIMIT", 20.0}, {"FENCE_TOTAL", 7.0}, {"ABSENT", 1.0}});
  EXPECT_EQ(loaded.status, service::Status::failed);
  EXPECT_EQ(loaded.cause, FailureKind::not_found);
  EXPECT_EQ(loaded.message, "1 changed, 1 already set, 1 left out, 1 did not take");
  ASSERT_EQ(loaded.value.changed.size(), 1U);
  EXPECT_EQ(loaded.value.changed[0].name, "GAIN");
  EXPECT_EQ(loaded.value.changed[0].from.number(), 1.5);
  EXPECT_EQ(loaded.value.left_out.at(0).name, "FENCE_TOTAL");
  EXPECT_EQ(loaded.value.problems.at(0).message, "ABSENT: the vehicle has no such parameter");
  EXPECT_EQ(held("GAIN"), 2.5);
  EXPECT_EQ(held("FENCE_TOTAL"), 0);
}

TEST_F(ParameterLoads, ADryRunARefusalAndACancelWriteNothing) {
  const std::vector<service::Parameter> wanted = {{"GAIN", 2.5}};
  const auto dry = load_parameters(ground, vehicle, wanted, {.dry_run = true});
  EXPECT_TRUE(dry);
  EXPECT_EQ(dry.message, "1 to change, 0 already set");

  const auto refuse = [](const auto&) -> Result<> { return fail(ErrorCode::refused, "not today"); };
  const auto refused = load_parameters(ground, vehicle, wanted, {.on_changes = refuse});
  EXPECT_FALSE(refused);
  EXPECT_EQ(refused.message, "not today");

  const auto cancel = [&](const auto&) {
    ground.cancel();
    return Result<>();
  };
  const auto cancelled = load_parameters(ground, vehicle, wanted, {.on_changes = cancel});
  EXPECT_EQ(cancelled.cause, FailureKind::cancelled);
  EXPECT_EQ(cancelled.message, "0 changed, 0 already set, 1 did not take");
  EXPECT_EQ(held("GAIN"), 1.5);
}

TEST_F(ParameterLoads, AStoppedLoopEndsTheLoad) {
  const auto stop = [&](const auto&) {
    loop.stop();
    return Result<>();
  };
  const auto stopped = load_parameters(ground, vehicle, {{"GAIN", 2.5}}, {.on_changes = stop});
  EXPECT_EQ(stopped.cause, FailureKind::cancelled);
  EXPECT_EQ(held("GAIN"), 1.5);

  // The stop comes with the last write, and a name is left that a second pass would look for.
  int passes = 0;
  ParameterLoadOptions options;
  options.on_changes = [&](const auto&) {
    ++passes;
    return Result<>();
  };
  options.on_progress = [&](ParameterLoadStep step, service::Progress progress) {
    if (step == ParameterLoadStep::writing && progress.done == progress.total) loop.stop();
  };
  EXPECT_FALSE(load_parameters(ground, vehicle, {{"GAIN", 2.5}, {"ABSENT", 1.0}}, options));
  EXPECT_EQ(passes, 1);
  EXPECT_EQ(held("GAIN"), 2.5);
}

TEST_F(GroundJobs, NoJobSucceedsIfAStoppedLoopCutsItShort) {
  served.write("stream.bin", std::string(4000, 'x'));
  served.write("logs/00000001.bin", std::string(500, 'a'));
  served.write("logs/00000002.bin", std::string(700, 'b'));
  connect();
  const auto stop_soon = [&] { return loop.after(1s, [&] { loop.stop(); }); };

  std::vector<std::uint8_t> ten_seconds;
  while (ten_seconds.size() < 10'000)
    ten_seconds.insert(ten_seconds.end(), {0xD3, 0, 0, 0x47, 0xEA, 0x4B});
  auto source = os::InputStream::open(local.write("base.rtcm", ten_seconds)).value();
  Subscription stop = stop_soon();
  const auto sent = send_corrections(ground, source, "base");
  ASSERT_FALSE(sent);
  EXPECT_EQ(sent.error().code, ErrorCode::cancelled);

  service::ShellServer echo(endpoint->vehicle().host(),
                            {[&](std::string_view typed) { echo.write(typed); }});
  stop = stop_soon();
  const Result<> ran = run_shell(ground, vehicle.peer, {.lines = {"ver"}, .quiet_time = 5s});
  ASSERT_FALSE(ran);
  EXPECT_EQ(ran.error().message, "cancelled before the shell's output had ended");

  const LocalPath file = open_local_path(local.path("live.bin")).value();
  const auto streamed = stream_log(ground, vehicle.peer, file,
                                   {.duration = 60s, .on_begin = [&] { stop = stop_soon(); }});
  EXPECT_EQ(streamed.cause, FailureKind::cancelled);
  EXPECT_TRUE(streamed.value.has_begun);

  const LocalPath folder = open_local_folder(local.path()).value();
  bool has_stopped = false;
  LogFetchOptions all{.choice = {service::LogChoice::Kind::all}};
  all.on_log = [&](const FetchedLog&) {
    if (!std::exchange(has_stopped, true)) loop.stop();
    return Result<>();
  };
  EXPECT_EQ(fetch_logs(ground, vehicle, folder, all).cause, FailureKind::cancelled);
  // The stop is used up, and does not cancel the next job too.
  EXPECT_TRUE(fetch_logs(ground, vehicle, folder, all));

  // A stop that is waiting for the next run counts as well.
  loop.stop();
  EXPECT_EQ(fetch_logs(ground, vehicle, folder, all).cause, FailureKind::cancelled);
}

TEST_F(GroundJobs, AFolderTakesLogsHoweverItWasOpened) {
  served.write("logs/00000001.bin", std::string(500, 'a'));
  served.write("logs/00000002.bin", std::string(700, 'b'));
  local.write("copies/notes.txt", "mine");
  connect();
  const LocalPath folder = open_local_path(local.path("copies")).value();
  const LogFetchOptions all{.choice = {service::LogChoice::Kind::all}};
  const auto first = fetch_logs(ground, vehicle, folder, all);
  ASSERT_TRUE(first) << first.message;
  EXPECT_THAT(first.value.at(1).path, testing::StartsWith(local.path("copies/log-")));
  EXPECT_EQ(test::read_text(first.value[1].path), std::string(700, 'b'));
  const auto latest = fetch_logs(ground, vehicle, folder);
  EXPECT_EQ(latest.value.at(0).path, first.value[1].path);
  EXPECT_EQ(latest.value[0].transfer.value.kept_bytes, 700U);
  EXPECT_EQ(test::list_folder(folder.path).size(), 3U);

  const std::string absent = local.path("new");
  EXPECT_EQ(open_log_destination(folder.path, all.choice).value().name, "");
  EXPECT_EQ(open_log_destination(absent, {}).value().name, "new");
  EXPECT_EQ(open_log_destination(absent, all.choice).error().message, absent + " is no folder");
  EXPECT_EQ(open_log_destination(absent + '/', {}).error().code, ErrorCode::not_found);
}

TEST_F(GroundJobs, LogsAreFetchedOnceAndNeverOverAnotherFile) {
  served.write("logs/00000001.bin", std::string(500, 'a'));
  served.write("logs/00000002.bin", std::string(700, 'b'));
  connect();
  const LocalPath folder = open_local_folder(local.path()).value();
  const LogFetchOptions all{.choice = {service::LogChoice::Kind::all}};
  const auto first = fetch_logs(ground, vehicle, folder, all);
  ASSERT_TRUE(first) << first.message;
  ASSERT_EQ(first.value.size(), 2U);
  EXPECT_EQ(test::read_text(first.value[0].path), std::string(500, 'a'));
  EXPECT_EQ(test::read_text(first.value[1].path), std::string(700, 'b'));

  const auto again = fetch_logs(ground, vehicle, folder, all);
  ASSERT_TRUE(again) << again.message;
  EXPECT_EQ(again.value.at(1).transfer.value.kept_bytes, 700U);
  EXPECT_EQ(test::list_folder(local.path()).size(), 2U);

  const LocalPath taken = open_local_path(local.write("mine.bin", "mine")).value();
  EXPECT_EQ(fetch_logs(ground, vehicle, taken).cause, FailureKind::refused);
  EXPECT_EQ(fetch_logs(ground, vehicle, taken, all).cause, FailureKind::bad_request);
  EXPECT_EQ(test::read_text(taken.path), "mine");
  EXPECT_TRUE(fetch_logs(ground, vehicle, taken, {.overwrite = true}));
  EXPECT_EQ(test::read_text(taken.path), std::string(700, 'b'));
}

TEST_F(GroundJobs, ALogThatEndsEarlyOnceIsFetchedWhole) {
  const std::string log(400'000, 'a');
  const std::string stored = served.write("logs/00000001.bin", log);
  connect();
  int setbacks = 0;
  LogFetchOptions options;
  options.on_download = [&](const std::string&, service::Progress) {
    if (setbacks == 0) std::filesystem::resize_file(stored, 200'000);
  };
  options.on_setback = [&](const service::Completion&) {
    ++setbacks;
    served.write("logs/00000001.bin", log);
  };
  const LocalPath file = open_local_path(local.path("flight.bin")).value();
  const auto fetched = fetch_logs(ground, vehicle, file, options);
  ASSERT_TRUE(fetched) << fetched.message;
  EXPECT_EQ(setbacks, 1);
  EXPECT_TRUE(test::read_text(file.path) == log);
}

TEST_F(GroundJobs, AStreamedLogReachesItsFile) {
  const std::string log(4000, 'x');
  served.write("stream.bin", log);
  connect();
  const LocalPath file = open_local_path(local.path("live.bin")).value();
  const auto streamed = stream_log(ground, vehicle.peer, file, {.duration = 5s});
  ASSERT_TRUE(streamed) << streamed.message;
  EXPECT_EQ(streamed.value.bytes, log.size());
  EXPECT_EQ(test::read_text(file.path), log);

  const Instant before = loop.now();
  const auto second = stream_log(ground, vehicle.peer, file, {.duration = 5s});
  EXPECT_EQ(second.cause, FailureKind::bad_request);
  EXPECT_EQ(second.message, file.path + " exists, and is not replaced");
  EXPECT_EQ(loop.now(), before) << "the vehicle was waited for";
  EXPECT_EQ(test::read_text(file.path), log);
}

TEST_F(GroundJobs, CorrectionsArePickedOutOfTheirSource) {
  connect();
  // Three bytes of something else, and then an RTCM 3 message without a payload.
  const std::vector<std::uint8_t> bytes = {1, 2, 3, 0xD3, 0, 0, 0x47, 0xEA, 0x4B};
  auto source = os::InputStream::open(local.write("base.rtcm", bytes)).value();
  const SentCorrections sent = send_corrections(ground, source, "base").value();
  EXPECT_EQ(sent.messages, 1U);
  EXPECT_EQ(sent.skipped_bytes, 3U);
  EXPECT_THAT(notices, testing::Contains(testing::StartsWith("6 bytes of corrections from 254/")));

  auto other = os::InputStream::open(local.write("other", "text")).value();
  EXPECT_EQ(send_corrections(ground, other, "other").error().message,
            "no RTCM 3 message in the 4 bytes of other");
}

TEST_F(GroundJobs, AShellSucceedsOnlyIfItAnswers) {
  connect();
  std::string output;
  const auto keep = [&](std::string_view bytes) {
    output += bytes;
    return Result<>();
  };
  const ShellOptions options{.lines = {"ver"}, .on_output = keep};
  EXPECT_EQ(run_shell(ground, vehicle.peer, options).error().code, ErrorCode::timed_out);
  service::ShellServer echo(endpoint->vehicle().host(),
                            {[&](std::string_view typed) { echo.write(typed); }});
  EXPECT_TRUE(run_shell(ground, vehicle.peer, options));
  EXPECT_EQ(output, "ver\n");
}

TEST(MissionBackup, SavesOnlyWhatMayBeLostUnderAFreeName) {
  using enum service::MissionType;
  const test::TempFolder folder;
  folder.write("old-mission.waypoints", "earlier");
  const autopilot::MissionItem item{.command = msg::MavCmd::nav_waypoint,
                                    .params = {0, 0, 0, 0, 47, 8, 30}};
  const service::Plan old{.mission = {item}, .rally = {item}};
  MissionBackup backup;
  for (const auto type : {mission, fence, rally}) backup.keep(type, old);
  const auto saved = backup.save_lost_lists(
      {{{mission, service::Holding::mixture}, {rally, service::Holding::old_list}}}, folder.path());
  ASSERT_EQ(saved.size(), 1U);
  EXPECT_EQ(saved[0].path.value(), folder.path("old-mission-2.waypoints"));
  EXPECT_EQ(service::read_plan_file(*saved[0].path).value().mission.at(0).params[6], 30);
  EXPECT_EQ(test::read_text(folder.path("old-mission.waypoints")), "earlier");
}

TEST(LocalPaths, ACopyKeepsItsNameInAFolder) {
  const test::TempFolder folder;
  EXPECT_EQ(download_path("@PARAM/param.pck?withdefaults=1", folder.path(), false).value(),
            folder.path("param.pck"));
  EXPECT_EQ(download_path("/logs", folder.path(), true).value(), folder.path());
  EXPECT_FALSE(download_path("/logs/..", "", false));
  const LocalPath absent = open_local_path(folder.path("a.lua")).value();
  EXPECT_EQ(upload_path(absent, "/scripts/"), "/scripts/a.lua");
  EXPECT_EQ(check_readable(absent).error().code, ErrorCode::not_found);
}

TEST(EndpointLinks, TheListenerLeavesLoopbackOnlyWhenAsked) {
  const auto spellings = [](const Px4LinkOptions& options) {
    std::vector<std::string> all;
    const EndpointLinks plan = plan_endpoint_links(options).value();
    all.reserve(plan.links.size());
    for (const LinkConfig& link : plan.links) all.push_back(link::to_string(link.transport));
    return all;
  };
  EXPECT_THAT(spellings({}),
              testing::ElementsAre("udpin:127.0.0.1:14556", "udpout:127.0.0.1:14550"));
  EXPECT_THAT(spellings({.local_port = 15000, .broadcasts = true}),
              testing::ElementsAre("udpin:0.0.0.0:15000", "udpbcast:255.255.255.255:14550"));
  EXPECT_EQ(plan_endpoint_links({.device = "/dev/radio", .baud = 115200})
                .value()
                .links.at(0)
                .shaping.budget,
            11520);
}

}  // namespace
}  // namespace mavloom::node
