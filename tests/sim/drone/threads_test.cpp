#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <mutex>
#include <stop_token>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/node/drone.hpp"
#include "support/program.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;

class DroneWithThreads : public testing::Test {
 protected:
  test::Program aircraft{{"sim", "tcpin:127.0.0.1:0?name=tcp"}};
  std::optional<node::Drone> drone =
      node::Drone::connect(fmt::format("tcpout:127.0.0.1:{}", aircraft.await_port("tcp")),
                           {.vehicle = {.target = {1, 0}}})
          .value();
  std::promise<void> entered;
  std::once_flag once;
};

TEST_F(DroneWithThreads, ACallbackThatWaitsForALockHoldsNothingUp) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const node::Subscription subscription = drone->subscribe<msg::Attitude>([&](const auto&) {
    std::call_once(once, [&] { entered.set_value(); });
    const std::scoped_lock theirs(mutex);
  });
  entered.get_future().wait();
  EXPECT_EQ(drone->status().mode, "STABILIZE");
  EXPECT_TRUE(drone->parameter("RTL_ALT"));
  lock.unlock();
}

TEST_F(DroneWithThreads, ABlockingJobRunsBesideOtherCallsAndCanBeCancelled) {
  ASSERT_TRUE(drone->set_parameter("RTL_ALT", 2500, {.pdef_folder = "no such folder"}));
  auto job = std::async(std::launch::async, [&] {
    return drone->with_ground([&](node::Ground& ground, const service::RemoteComponent&) {
      entered.set_value();
      return ground.find_vehicle({.target = {99, 0}, .timeout = 1h});
    });
  });
  entered.get_future().wait();
  EXPECT_EQ(drone->parameter("RTL_ALT").value.value.number(), 2500);
  drone->cancel();
  EXPECT_EQ(job.get().cause, service::FailureKind::cancelled);
  EXPECT_TRUE(drone->parameter("RTL_ALT"));
}

TEST_F(DroneWithThreads, AStopEndsOneCallersCallAndNoOther) {
  std::stop_source stop;
  std::atomic<bool> is_met = false;
  std::promise<void> other_entered;
  std::once_flag other_once;
  auto stopped = std::async(std::launch::async, [&] {
    const auto never_met = [&](const auto&) {
      std::call_once(once, [&] { entered.set_value(); });
      return false;
    };
    return drone->on_behalf_of({stop.get_token()}).wait_until(never_met, 1h);
  });
  auto other = std::async(std::launch::async, [&] {
    const auto condition = [&](const auto&) {
      std::call_once(other_once, [&] { other_entered.set_value(); });
      return is_met.load();
    };
    return drone->wait_until(condition, 1h);
  });
  entered.get_future().wait();
  other_entered.get_future().wait();
  stop.request_stop();
  EXPECT_EQ(stopped.get().cause, service::FailureKind::cancelled);
  is_met = true;
  EXPECT_TRUE(other.get());

  node::Drone late = drone->on_behalf_of({stop.get_token()});
  EXPECT_EQ(late.arm().cause, service::FailureKind::cancelled);
  EXPECT_EQ(late.set_velocity({1, 0}).cause, service::FailureKind::cancelled);
  EXPECT_EQ(late.set_parameter("RTL_ALT", 2500, {.pdef_folder = "no such folder"}).cause,
            service::FailureKind::cancelled);
  EXPECT_EQ(drone->parameter("RTL_ALT").value.value.number(), 1500);
  EXPECT_FALSE(drone->status().armed);
}

TEST_F(DroneWithThreads, AStopEndsABlockingJobAndNotTheNext) {
  std::stop_source stop;
  auto job = std::async(std::launch::async, [&] {
    return drone->on_behalf_of({stop.get_token()})
        .with_ground([&](node::Ground& ground, const service::RemoteComponent&) {
          entered.set_value();
          return ground.find_vehicle({.target = {99, 0}, .timeout = 1h});
        });
  });
  entered.get_future().wait();
  stop.request_stop();
  EXPECT_EQ(job.get().cause, service::FailureKind::cancelled);
  EXPECT_TRUE(drone->set_parameter("RTL_ALT", 2500, {.pdef_folder = "no such folder"}));
}

TEST(DroneConnecting, AStopEndsTheSearchForAVehicle) {
  node::EventLoop loop = node::EventLoop::simulated();
  node::Hub hub(loop);
  std::stop_source stop;
  const Instant began = loop.now();
  const node::Subscription timer = loop.after(2s, [&] { stop.request_stop(); });
  const auto drone =
      node::Drone::connect(hub, {.vehicle = {.timeout = 1h}, .stop = stop.get_token()});
  ASSERT_FALSE(drone);
  EXPECT_EQ(drone.error().code, ErrorCode::cancelled);
  EXPECT_LT(loop.now() - began, 3s);
}

TEST_F(DroneWithThreads, EndingItCancelsACallThatACallbackWaitsIn) {
  service::Completion waited;
  node::Drone& shared = *drone;
  const node::Subscription subscription = drone->subscribe<msg::Attitude>([&](const auto&) {
    const auto never_met = [&](const auto&) {
      std::call_once(once, [&] { entered.set_value(); });
      return false;
    };
    waited = shared.wait_until(never_met, 1h);
  });
  entered.get_future().wait();
  drone.reset();
  EXPECT_EQ(waited.cause, service::FailureKind::cancelled);
}

}  // namespace
}  // namespace mavloom::sim
