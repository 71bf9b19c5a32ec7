#include <gtest/gtest.h>

#include "mavloom/service/command/client.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "mavloom/service/rate/client.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

constexpr wire::MessageId attitude_id = 30;

struct RateTest : testing::Test {
  Outcome<std::optional<double>> set(wire::MessageId id, double hz) {
    return link.await<std::optional<double>>([&](auto done) { client.set(id, hz, done); });
  }

  test::VirtualLink link;
  RateClient client{link.ground(), test::VirtualLink::to_vehicle};
};

TEST_F(RateTest, ArduPilotRoundsClampsAndRefuses) {
  SKIP_WITHOUT_SHARED();
  const test::RecordedVehicle vehicle(link.vehicle(), test::recorded_frames("intervals.tlog"));
  const struct {
    double asked;
    FailureKind cause;
    std::optional<double> held;
  } cases[] = {{10, FailureKind::none, 10},      {30, FailureKind::none, 1e6 / 33000},
               {1000, FailureKind::refused, {}}, {1.0 / 120, FailureKind::mismatch, 1.0 / 60},
               {0, FailureKind::none, 0},        {RateClient::default_rate, FailureKind::none, 0}};
  for (const auto& [asked, cause, held] : cases) {
    const auto outcome = set(attitude_id, asked);
    EXPECT_EQ(outcome.cause, cause) << asked << ": " << outcome;
    EXPECT_EQ(outcome.value, held) << asked;
  }
  EXPECT_EQ(link.await<double>([&](auto done) { client.get(9999, done); }).cause,
            FailureKind::not_found);
}

TEST_F(RateTest, ArduPilotRefusesUnknownMessagesAndCommands) {
  SKIP_WITHOUT_SHARED();
  const test::RecordedVehicle vehicle(link.vehicle(), test::recorded_frames("intervals.tlog"));
  const CommandClient commands(link.ground(), test::VirtualLink::to_vehicle);
  for (const wire::MessageId id : {242U, 33U, 300U, 435U, 9999U}) {
    const auto outcome =
        link.await<wire::FrameBuffer>([&](auto done) { commands.request_message(id, done); });
    EXPECT_EQ(outcome.cause, id == 300 || id == 9999 ? FailureKind::refused : FailureKind::none)
        << id;
  }
  const auto unknown =
      link.await<msg::CommandAck>([&](auto done) { commands.send({msg::MavCmd{31999}}, done); });
  EXPECT_EQ(unknown.cause, FailureKind::unsupported);
}

TEST_F(RateTest, WhatCannotBeAskedOrReadBackIsSaid) {
  EXPECT_EQ(set(attitude_id, -5).cause, FailureKind::bad_request);
  EXPECT_EQ(set(attitude_id, 5).status, Status::unconfirmed);
  CommandServer server(link.vehicle());
  server.handle(msg::MavCmd::set_message_interval, [](auto& request) { request.accept(); });
  const auto outcome = set(attitude_id, 5);
  EXPECT_TRUE(outcome);
  EXPECT_FALSE(outcome.value);
}

TEST_F(RateTest, MeasuringCountsWhatArrives) {
  const HeartbeatSender beats(link.vehicle(), {});
  using Rates = std::map<wire::MessageId, double>;
  const auto rates = link.await<Rates>(
      [&](auto done) { client.measure({0, attitude_id}, std::chrono::seconds(4), done); });
  EXPECT_EQ(rates.value, (Rates{{0, 1}, {attitude_id, 0}}));
}

}  // namespace
}  // namespace mavloom::service
