#include "mavloom/node/ground/motor_test.hpp"

#include "mavloom/messages/servo_output_raw.hpp"
#include "sim/setup/on_the_bench.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class TestingMotors : public OnTheBench {
 protected:
  service::Outcome<std::vector<node::TestedMotor>> run() {
    return node::test_motors(*ground, vehicle, options);
  }

  std::ptrdiff_t test_commands() const {
    return at_aircraft.commands(is_px4() ? msg::MavCmd::actuator_test : msg::MavCmd::do_motor_test);
  }

  std::uint16_t third_output() const {
    return at_aircraft.all<msg::ServoOutputRaw>().back().servo3_raw;
  }

  node::MotorTestOptions options{.confirm = [](const auto&) { return true; }};
};

INSTANTIATE_TEST_SUITE_P(, TestingMotors, bench_settings(), testing::PrintToStringParamName());

TEST_P(TestingMotors, EachRunsOnItsOwnOutput) {
  const auto tested = run();
  ASSERT_TRUE(tested) << tested.message;
  std::vector<int> numbers;
  for (const node::TestedMotor& each : tested.value) {
    numbers.push_back(each.motor.number);
    EXPECT_EQ(each.output, each.motor.number);
    EXPECT_EQ(each.running, 1100);
  }
  EXPECT_EQ(numbers, is_px4() ? std::vector({1, 2, 3, 4}) : std::vector({1, 4, 2, 3}));
}

TEST_P(TestingMotors, NothingSpinsWithoutAYesOrOutOfBoundsOrWhenArmed) {
  options.motors = {"5"};
  EXPECT_EQ(run().cause, service::FailureKind::bad_request);
  options.motors = {"1"};
  options.throttle_percent = 31;
  EXPECT_EQ(run().cause, service::FailureKind::bad_request);
  options.throttle_percent = 10;
  options.duration = 11s;
  EXPECT_EQ(run().cause, service::FailureKind::bad_request);
  options.duration = 1s;
  options.confirm = nullptr;
  EXPECT_EQ(run().cause, service::FailureKind::cancelled);
  options.confirm = [](const auto&) { return false; };
  EXPECT_EQ(run().cause, service::FailureKind::cancelled);
  options.confirm = [this](const auto&) { return static_cast<bool>(arm()); };
  EXPECT_THAT(run().message, HasSubstr("is armed"));
  EXPECT_EQ(test_commands(), 0);
}

TEST_P(TestingMotors, ACancelStopsTheMotorAndStartsNoOther) {
  options.motors = {"3", "1"};
  options.duration = 10s;
  node::Subscription interrupt;
  node::Subscription look;
  int starts = 0;
  options.on_start = [&](const auto&) {
    ++starts;
    interrupt = loop.after(3s, [this] {
      EXPECT_EQ(third_output(), 1100);
      ground->cancel();
    });
    look = loop.after(4200ms, [this] { EXPECT_LT(third_output(), 1100); });
  };
  EXPECT_EQ(run().message, "cancelled: the motor has stopped");
  loop.run_for(2s);
  EXPECT_EQ(starts, 1);
}

TEST_P(TestingMotors, ALostLinkStopsTheMotorAndConfirmsNothing) {
  options.motors = {"3"};
  options.duration = 10s;
  node::Subscription cut;
  node::Subscription look;
  options.on_start = [&](const auto&) {
    cut = loop.after(3s, [this] { hub->remove_link(link); });
    look = loop.after(5300ms, [this] { EXPECT_LT(third_output(), 1100); });
  };
  const auto tested = run();
  EXPECT_EQ(tested.status, service::Status::unconfirmed);
  EXPECT_THAT(tested.message, HasSubstr("has not shown that motor 3"));
}

}  // namespace
}  // namespace mavloom::sim
