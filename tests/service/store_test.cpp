#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "service/store_format.hpp"
#include "service/support/memory_store.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using testing::HasSubstr;

// The kernel kills the child at the moment that a file grows past `limit` bytes.
bool is_killed_writing(rlim_t limit, const std::function<void()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    const rlimit size{limit, limit};
    ::setrlimit(RLIMIT_FSIZE, &size);
    if (std::signal(SIGXFSZ, [](int) { ::kill(::getpid(), SIGKILL); }) != SIG_ERR) work();
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFSIGNALED(status);
}

TEST(StoreTest, AMissionServerKilledWhileWritingRestartsWhole) {
  const autopilot::MissionItems before(3, {msg::MavCmd::nav_land});
  const autopilot::MissionItems after(100, {msg::MavCmd::nav_waypoint});
  for (const rlim_t limit : {0UL, 10UL, 2000UL, 3800UL, 100000UL}) {
    const test::TempFolder folder;
    const auto run = [&](const autopilot::MissionItems* next) {
      test::VirtualLink link;
      MissionServer server(link.vehicle());
      EXPECT_TRUE(server.use_store(make_file_store(folder.path("missions"))));
      if (next != nullptr) {
        EXPECT_TRUE(server.replace(MissionType::mission, *next));
      }
      return server.items(MissionType::mission);
    };
    run(&before);
    const bool is_killed = is_killed_writing(limit, [&] { run(&after); });
    EXPECT_EQ(is_killed, limit < 100000);
    EXPECT_EQ(run(nullptr), is_killed ? before : after) << limit;
  }
}

TEST(StoreTest, AParameterServerKilledWhileWritingRestartsWhole) {
  for (const rlim_t limit : {0UL, 20UL, 45UL, 1000UL}) {
    const test::TempFolder folder;
    const auto run = [&](int next) {
      test::VirtualLink link;
      ParameterServer server(link.vehicle());
      EXPECT_TRUE(server.declare({"A", 0}));
      EXPECT_TRUE(server.use_store(make_file_store(folder.path("parameters"))));
      if (next != 0) {
        EXPECT_TRUE(server.set("A", next));
      }
      return server.get("A")->number();
    };
    run(1);
    const bool is_killed = is_killed_writing(limit, [&] { run(2); });
    EXPECT_EQ(is_killed, limit < 1000);
    EXPECT_EQ(run(0), is_killed ? 1 : 2) << limit;
  }
}

TEST(StoreTest, WhatIsNotOursIsRefusedByName) {
  const std::string good = with_store_header("missions", "body");
  const std::pair<std::string, const char*> cases[] = {
      {good.substr(0, good.size() - 1), "is damaged"},
      {"mavloom missions 2 00000000\n", "another version"},
      {with_store_header("parameters", "body"), "something else"},
      {"", "something else"}};
  for (const auto& [bytes, fault] : cases) {
    test::MemoryDisk disk{bytes};
    EXPECT_THAT(load_store_body(*disk.open(), "missions").error().message, HasSubstr(fault));
  }
  EXPECT_EQ(crc32_of("123456789"), 0x2DFD2D88);
}

TEST(StoreTest, ABackgroundWriteReportsOnTheHostsThreadUnlessItsStoreIsGone) {
  const test::TempFolder folder;
  for (const bool is_destroyed : {false, true}) {
    std::promise<std::function<void()>> posted;
    auto store =
        make_file_store(folder.path("store"), [&](const auto& task) { posted.set_value(task); });
    bool is_reported = false;
    store->save("new", [&](const Result<>& result) { is_reported = result.has_value(); });
    const auto report = posted.get_future().get();
    EXPECT_FALSE(is_reported);
    if (is_destroyed) store.reset();
    report();
    EXPECT_NE(is_reported, is_destroyed);
    EXPECT_EQ(test::read_text(folder.path("store")), "new");
  }
}

}  // namespace
}  // namespace mavloom::service
