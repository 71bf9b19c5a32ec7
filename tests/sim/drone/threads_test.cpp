#include <fmt/core.h>
#include <gmock/gmock.h>

#include <future>
#include <mutex>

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
