#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "mavloom/autopilot/event_list.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/metadata/server.hpp"
#include "mavloom/service/text/text.hpp"

namespace mavloom::test {

/// A vehicle that speaks in events and serves their words, as PX4 does.
struct EventVehicle {
  static constexpr std::uint32_t hold = 10;
  static constexpr std::uint32_t mission = 20;

  explicit EventVehicle(service::Host& own_host) : host(own_host) {
    serve(list.metadata());
    commands.handle(msg::MavCmd::run_prearm_checks, [this](const service::CommandRequest& request) {
      report();
      request.accept();
    });
  }

  void serve(const std::string& json) {
    EXPECT_TRUE(
        service::serve_metadata(host, commands, *files, {{msg::CompMetadataType::events, json}}));
  }

  void say(std::string_view name, msg::MavSeverity severity = msg::MavSeverity::critical) {
    events.publish(autopilot::EventList::event(name, severity));
  }

  void report() {
    for (const msg::Event& event : list.report(failures)) events.publish(event);
  }

  service::Host& host;
  const autopilot::EventList list{
      {{hold, "Hold"}, {mission, "Mission"}},
      {{"denied", "Will not arm"}, {"landed", "Has landed"}, {"odd", "Red \x1b[31m"}},
      {{"plan", "No plan"}, {"cell", "Weak cell"}, {"sticks", "No sticks"}}};
  std::vector<autopilot::EventList::Failure> failures;
  std::shared_ptr<service::Storage> files = service::make_memory_storage();
  service::CommandServer commands{host};
  service::FtpServer ftp{host, files};
  service::EventServer events{host, host.now()};
  service::TextSender texts{host};
};

}  // namespace mavloom::test
