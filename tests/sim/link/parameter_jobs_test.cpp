// The jobs on parameters and rates, on either flight stack, over a radio that is clean or lossy.

#include "mavloom/node/ground/parameter_jobs.hpp"

#include <gmock/gmock.h>

#include <random>

#include "mavloom/messages/statustext.hpp"
#include "mavloom/node/ground/parameter_load.hpp"
#include "mavloom/node/radio_bridge.hpp"
#include "mavloom/node/stream_groups.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/metadata/server.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "mavloom/service/rate/client.hpp"
#include "mavloom/service/rate/group.hpp"
#include "mavloom/sim/simulation.hpp"
#include "support/files.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using service::FailureKind;
using testing::HasSubstr;

struct ParameterStation {
  // Joins `air` by a 57,600 baud radio that loses this share of its packets.
  void connect(node::Hub& air, double loss) {
    air.add_link("tcpin:127.0.0.1:5760").value();
    radio = node::RadioBridge::open(loop, node::parse_link("tcpout:127.0.0.1:5760")->transport,
                                    node::parse_link("tcpin:127.0.0.1:5761")->transport,
                                    {.radio = {.loss = loss}})
                .value();
    hub.add_link("tcpout:127.0.0.1:5761").value();
    vehicle = ground.find_vehicle().value;
  }

  void keep_copter_pdef() {
    ASSERT_TRUE(node::keep_parameter_documentation(test::source_path("fuzz/inputs/pdef_xml/seed"),
                                                   folder.path(), ground.host().metadata_cache()));
  }

  service::Outcome<node::DescribedParameter> set(const std::string& name,
                                                 const std::string& value) {
    return node::set_parameter(ground, vehicle, name, value, options);
  }

  double held(const std::string& name) {
    return node::read_parameters(ground, vehicle, {name}, options).value.at(0).value.number();
  }

  service::Outcome<node::ParameterLoadReport> load(std::vector<service::Parameter> wanted) {
    return node::load_parameters(ground, vehicle, std::move(wanted),
                                 {.protocol = options.protocol, .pdef_folder = folder.path()});
  }

  test::TempFolder folder;
  std::vector<std::string> warnings;
  node::ParameterJobOptions options{
      .pdef_folder = folder.path(),
      .on_warning = [this](const std::string& text) { warnings.push_back(text); }};
  node::EventLoop loop = node::EventLoop::simulated();
  std::unique_ptr<node::RadioBridge> radio;
  node::Hub hub{loop};
  node::Ground ground{hub};
  service::RemoteComponent vehicle;
};

struct SimulatedParameters : testing::TestWithParam<std::tuple<FlightStack, double>>,
                             ParameterStation {
  SimulatedParameters() {
    connect(simulation->hub(), std::get<double>(GetParam()));
    keep_copter_pdef();
  }

  bool is_px4 = std::get<FlightStack>(GetParam()) == FlightStack::px4;
  std::unique_ptr<Simulation> simulation =
      Simulation::open(loop, {.aircraft = {.flight_stack = std::get<FlightStack>(GetParam())}})
          .value();
  std::string height = is_px4 ? "RTL_RETURN_ALT" : "RTL_ALT";
  double usual_height = is_px4 ? 15 : 1500;
};

INSTANTIATE_TEST_SUITE_P(, SimulatedParameters,
                         testing::Combine(testing::Values(FlightStack::ardupilot, FlightStack::px4),
                                          testing::Values(0.0, 0.2)),
                         [](const auto& test) {
                           const bool px4 = std::get<FlightStack>(test.param) == FlightStack::px4;
                           return std::string(px4 ? "Px4" : "ArduPilot") +
                                  (std::get<double>(test.param) > 0 ? "Lossy" : "");
                         });

TEST_P(SimulatedParameters, AreDescribedWithValueAndDefault) {
  ASSERT_TRUE(set(height, "40"));
  const auto described = node::describe_parameters(ground, vehicle, {"rtl_*"}, options);
  ASSERT_EQ(described.value.size(), 1) << described.message;
  EXPECT_THAT(
      node::to_text(described.value[0]),
      HasSubstr(is_px4 ? "Value    40 m\n  Default  15 m\n  Unit     m\n  Range    0 to 3000"
                       : "Value    40 cm\n  Default  1500 cm\n  Unit     cm\n  Range    30"));
}

TEST_P(SimulatedParameters, AValueOutOfRangeNeedsForce) {
  const auto refused = set(height, "9000");
  EXPECT_EQ(refused.cause, FailureKind::refused);
  EXPECT_THAT(refused.message, HasSubstr("--force"));
  const auto loaded = load({{height, 9000.0}, {"SIM_WIND_SPD", 3.0}});
  EXPECT_EQ(loaded.message, "1 changed, 0 already set, 1 did not take");
  EXPECT_EQ(held(height), usual_height);

  options.protocol.force = true;
  EXPECT_TRUE(set(height, "9000"));
  EXPECT_TRUE(load({{height, 9001.0}}));
  EXPECT_EQ(held(height), 9001);

  // What the vehicle holds already is no change, so its own dump loads.
  options.protocol.force = false;
  EXPECT_TRUE(set(height, "9001"));
  EXPECT_TRUE(load(node::read_parameters(ground, vehicle, {}, options).value));
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_P(SimulatedParameters, AValueIsSetByItsName) {
  const std::string name = is_px4 ? "NAV_DLL_ACT" : "FS_THR_ENABLE";
  const auto named = set(name, is_px4 ? "land mode" : "off");
  EXPECT_TRUE(named) << named.message;
  EXPECT_EQ(held(name), is_px4 ? 3 : 0);
  EXPECT_THAT(set(name, "panic").message, HasSubstr(is_px4 ? "Hold mode" : "Off, Fly home"));
}

TEST_P(SimulatedParameters, OnlyWhatWasChangedIsListed) {
  const auto before = node::read_parameters(ground, vehicle, {}, options).value;
  ASSERT_TRUE(set(height, "40"));
  const auto read = node::read_changed_parameters(ground, vehicle, {"*_ALT", "*_P"}, options);
  ASSERT_EQ(read.value.changed.size(), 1) << read.message;
  EXPECT_EQ(read.value.changed[0].name, height);
  EXPECT_EQ(read.value.changed[0].default_value->number(), usual_height);
  EXPECT_EQ(read.value.has_airframe_defaults, !is_px4);
  EXPECT_EQ(read.message.find("airframe") != std::string::npos, is_px4);

  const auto differences = node::compare_parameters(ground, vehicle, before, options);
  ASSERT_EQ(differences.value.size(), 1);
  EXPECT_EQ(differences.value[0].left->number(), usual_height);
  EXPECT_EQ(differences.value[0].right->number(), 40);
}

TEST_P(SimulatedParameters, AMistypedNameGetsASuggestion) {
  const std::string typed = is_px4 ? "RTL_RETRUN_ALT" : "RTL_ATL";
  const std::string suggestion = "did you mean " + height + "?";
  EXPECT_THAT(node::read_parameters(ground, vehicle, {typed}, options).message,
              HasSubstr(suggestion));
  EXPECT_THAT(set(typed, "40").message, HasSubstr(suggestion));
  EXPECT_THAT(load({{typed, 40.0}}).value.problems.at(0).message, HasSubstr(suggestion));
  EXPECT_EQ(node::read_parameters(ground, vehicle, {"NONE_*"}, options).cause,
            FailureKind::not_found);
}

TEST_P(SimulatedParameters, AGroupsRatesAreSetAndReadBack) {
  using Rates = std::vector<service::MessageRate>;
  const service::RateGroupClient groups(ground.host(), vehicle);
  const auto set_group = [&](std::string_view name, double hz) {
    return ground.await<Rates>(
        [&](auto done) { return groups.set(node::stream_group(name), hz, done); });
  };
  const auto rate_of = [&](wire::MessageId id) {
    const service::RateClient client(ground.host(), vehicle.peer);
    return ground.await<double>([&](auto done) { return client.get(id, done); }).value;
  };
  constexpr wire::MessageId system_status = 1;
  const double usual = rate_of(system_status);
  const auto faster = set_group("ext_stat", 4);
  EXPECT_TRUE(faster) << faster.message;
  EXPECT_THAT(faster.value, testing::AllOf(testing::SizeIs(testing::Ge(2)),
                                           Each(testing::Field(&service::MessageRate::hz, 4))));
  EXPECT_EQ(rate_of(system_status), 4);
  EXPECT_TRUE(set_group("EXTENDED_STATUS", service::RateClient::default_rate));
  EXPECT_EQ(rate_of(system_status), usual);

  EXPECT_EQ(set_group("position", 50'000).cause, FailureKind::refused);
  EXPECT_EQ(set_group("adsb", 1).cause, FailureKind::not_found);
}

// A vehicle whose heartbeat, parameters and metadata each test chooses.
struct ServedParameters : testing::Test, ParameterStation {
  void serve(msg::MavAutopilot autopilot, msg::MavType type) {
    served.emplace(air, node::VehicleOptions{.heartbeat = {.type = type, .autopilot = autopilot}});
    server.emplace(served->host());
    EXPECT_TRUE(server->declare({"RTL_ALT", 1500.0F}));
    server->set_booted();
    connect(air, 0);
  }

  // This is as large, and packs as poorly, as the real PX4's.
  void serve_long_metadata() {
    std::mt19937 random(1);
    std::string text(100'000, ' ');
    std::ranges::generate(text, [&] { return static_cast<char>('a' + random() % 26); });
    const autopilot::ParameterCatalogue catalogue(
        autopilot::Firmware::px4, {{.name = "RTL_ALT", .description = text, .max = 8000}});
    const auto storage = service::make_memory_storage();
    files.emplace(served->host(), storage);
    EXPECT_TRUE(service::serve_metadata(
        served->host(), served->commands(), *storage,
        {{msg::CompMetadataType::parameter, catalogue.write_metadata({})}}));
  }

  node::Hub air{loop};
  std::optional<node::Vehicle> served;
  std::optional<service::ParameterServer> server;
  std::optional<service::FtpServer> files;
};

TEST_F(ServedParameters, ASetDoesNotWaitForMetadataOnASlowRadio) {
  serve(msg::MavAutopilot::px4, msg::MavType::quadrotor);
  serve_long_metadata();
  Instant start = loop.now();
  const auto unchecked = set("RTL_ALT", "2000");
  EXPECT_TRUE(unchecked) << unchecked.message;
  EXPECT_FALSE(unchecked.value.description);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("no range is checked")));
  EXPECT_LT(loop.now() - start, 4s);

  start = loop.now();
  ASSERT_TRUE(node::fetch_parameter_catalogue(ground, vehicle, options));
  ASSERT_GT(loop.now() - start, 10s);
  start = loop.now();
  EXPECT_EQ(set("RTL_ALT", "9000").cause, FailureKind::refused);
  EXPECT_LT(loop.now() - start, 3s);
}

TEST_F(ServedParameters, ACoptersRangesAreNotAppliedToAPlane) {
  serve(msg::MavAutopilot::ardupilotmega, msg::MavType::fixed_wing);
  keep_copter_pdef();
  EXPECT_TRUE(set("RTL_ALT", "9000"));
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("ArduPlane's")));
}

TEST_F(ServedParameters, AQuadplaneThatClaimsACoptersTypeIsStillAPlane) {
  serve(msg::MavAutopilot::ardupilotmega, msg::MavType::quadrotor);
  served->commands().handle(msg::MavCmd::do_send_banner, [&](const auto& request) {
    request.accept();
    served->send(msg::Statustext{msg::MavSeverity::info, "ArduPlane V4.5.7 (2a3dc4b7)"});
  });
  keep_copter_pdef();
  EXPECT_TRUE(set("RTL_ALT", "9000"));
}

TEST_F(ServedParameters, WithoutDefaultsWhatWasChangedIsNotGuessed) {
  serve(msg::MavAutopilot::ardupilotmega, msg::MavType::quadrotor);
  const auto read = node::read_changed_parameters(ground, vehicle, {}, options);
  EXPECT_EQ(read.cause, FailureKind::unsupported);
  EXPECT_THAT(read.message, HasSubstr("cannot be known"));
}

struct CopterParameters : testing::Test, ParameterStation {
  CopterParameters() {
    connect(simulation->hub(), 0);
    keep_copter_pdef();
  }
  std::unique_ptr<Simulation> simulation = Simulation::open(loop, {}).value();
};

TEST_F(CopterParameters, ADefaultOutsideItsRangeCanBeRestored) {
  ASSERT_TRUE(set("ATC_RAT_RLL_P", "0.3"));
  EXPECT_EQ(set("ATC_RAT_RLL_P", "0.07").cause, FailureKind::refused);
  EXPECT_TRUE(set("ATC_RAT_RLL_P", "0.06"));
  ASSERT_TRUE(set("ATC_RAT_RLL_P", "0.1"));
  EXPECT_TRUE(load({{"ATC_RAT_RLL_P", 0.06}}));
}

TEST_F(CopterParameters, ALoadRestoresCalibrationsAndNamesWhatNeedsAReboot) {
  const auto loaded = load({{"BATT_LOW_VOLT", 5.0}, {"FS_THR_ENABLE", 0.0}});
  EXPECT_TRUE(loaded) << loaded.message;
  EXPECT_THAT(loaded.value.needing_reboot, testing::ElementsAre("FS_THR_ENABLE"));
}

TEST_F(CopterParameters, TheHighestBitOfASignedMaskCanBeNamed) {
  EXPECT_TRUE(set("FS_CRASH_CHECK", "lean+standstill"));
  EXPECT_EQ(held("FS_CRASH_CHECK"), 3);
  EXPECT_EQ(set("FS_CRASH_CHECK", "highest").value.value, service::ParameterValue(INT32_MIN));
}

TEST_F(CopterParameters, ABadFileDoesNotReplaceTheKeptOne) {
  EXPECT_FALSE(node::keep_parameter_documentation(folder.write("cut.xml", "<paramfile><vehicles>"),
                                                  folder.path(), ground.host().metadata_cache()));
  EXPECT_EQ(set("RTL_ALT", "1").cause, FailureKind::refused);
}

}  // namespace
}  // namespace mavloom::sim
