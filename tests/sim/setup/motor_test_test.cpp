#include "mavloom/node/ground/motor_test.hpp"

#include "link/virtual_loop.hpp"
#include "mavloom/messages/servo_output_raw.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "node/internals.hpp"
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

  link::VirtualPath& path_to_radio() {
    return static_cast<link::VirtualLoop&>(node::Internals::driver(loop)).path(5800);
  }

  void expect_rest_from_now_on() {
    const node::Subscription look = loop.every(100ms, [this] { EXPECT_LT(third_output(), 1100); });
    loop.run_for(6s);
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

TEST_P(TestingMotors, OnALateLinkItEndsOnlyAfterTheMotorHasRun) {
  options.motors = {"3"};
  options.on_start = [&](const auto&) { path_to_radio().set_model({.latency = 2500ms}); };
  const auto tested = run();
  EXPECT_TRUE(tested) << tested.message;
  expect_rest_from_now_on();
}

TEST_P(TestingMotors, OnALateLinkACancelEndsOnlyAfterTheMotorHasStopped) {
  options.motors = {"3"};
  options.duration = 10s;
  node::Subscription interrupt;
  options.on_start = [&](const auto&) {
    path_to_radio().set_model({.latency = 4s});
    interrupt = cancel_after(2s);
  };
  EXPECT_EQ(run().message, "cancelled: the motor has stopped");
  expect_rest_from_now_on();
}

TEST_P(TestingMotors, ATestWithoutAnAnswerWarnsThatTheMotorMayYetSpin) {
  options.on_start = [&](const auto&) { path_to_radio().cut(); };
  EXPECT_THAT(run().message, HasSubstr("may yet spin"));
}

class TestingAPx4Plane : public TestingMotors {};
INSTANTIATE_TEST_SUITE_P(, TestingAPx4Plane,
                         testing::Values(BenchSetting{"Wire", FlightStack::px4, 0}),
                         testing::PrintToStringParamName());

TEST_P(TestingAPx4Plane, AControlSurfaceThatMovesIsNoMotor) {
  aircraft.reset();
  node::Vehicle plane(air, {.heartbeat = vehicle.heartbeat});
  service::ParameterServer parameters(plane.host());
  for (const auto& [name, value] : std::map<std::string, int>{
           {"CA_ROTOR_COUNT", 2}, {"PWM_MAIN_FUNC1", 201}, {"PWM_MAIN_FUNC2", 101}}) {
    ASSERT_TRUE(parameters.declare({name, value}));
  }
  parameters.set_booted();
  Instant end{};
  bool runs_first = false;
  plane.commands().handle(msg::MavCmd::actuator_test, [&](const service::CommandRequest& asked) {
    end = loop.now() + from_seconds(asked.command().params[1]);
    runs_first = asked.command().params[4] == 1;
    asked.accept();
  });
  plane.provide<msg::ServoOutputRaw>([&] {
    const bool is_testing = loop.now() < end;
    msg::ServoOutputRaw outputs;
    outputs.servo1_raw = is_testing ? 1500 : 1200;
    outputs.servo2_raw = is_testing && runs_first ? 1100 : 1000;
    return outputs;
  });

  options.motors = {"1", "2"};
  const auto tested = run();
  ASSERT_EQ(tested.value.size(), 1U) << tested.message;
  EXPECT_EQ(tested.value[0].output, 2);
  EXPECT_THAT(tested.message, HasSubstr("test of motor 2, but no output that it reports rose"));
}

}  // namespace
}  // namespace mavloom::sim
