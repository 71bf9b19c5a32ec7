#include <gmock/gmock.h>

#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/file.hpp"
#include "mavloom/service/parameter/names.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

TEST(PackedDefaults, ArduPilotsAreReadAndPackedAgain) {
  SKIP_WITHOUT_SHARED();
  const auto read = [](const std::string& name) {
    const auto bytes = test::read_bytes(test::shared_path("ardupilot/protocol/" + name));
    return unpack_parameters_and_defaults(bytes).value();
  };
  EXPECT_THAT(read("ftp_param_burst.pck").defaults, testing::IsEmpty());
  const PackedParameters list = read("ftp_param_withdefaults_burst.pck");
  ASSERT_EQ(list.defaults.size(), list.parameters.size());
  const auto index_of = [&](std::string_view name) {
    return std::ranges::find(list.parameters, name, &Parameter::name) - list.parameters.begin();
  };
  EXPECT_EQ(list.defaults.at(index_of("RTL_ALT")).number(), 1500);
  EXPECT_EQ(list.defaults.at(index_of("BARO1_GND_PRESS")).number(), 0);
  EXPECT_GT(list.parameters.at(index_of("BARO1_GND_PRESS")).value.number(), 90'000);

  const auto again = unpack_parameters_and_defaults(pack_parameters(list).value());
  EXPECT_EQ(again.value().parameters, list.parameters);
  EXPECT_EQ(again.value().defaults, list.defaults);
}

TEST(PackedDefaults, WhatTheFormatCannotHoldIsRefused) {
  EXPECT_FALSE(pack_parameters({{{"WIDE", 1.0}}}));
  EXPECT_FALSE(pack_parameters({{{"SEVENTEEN_LETTERS", 1}}}));
  EXPECT_FALSE(pack_parameters({{{"GAIN", 1}}, {1.0F}}));
}

// ArduPilot answers so when an integer is set to the default that it has.
struct EchoesTenAsAFloat final : Service {
  explicit EchoesTenAsAFloat(Host& host) : Service(host, {msg::ParamSet::message_spec.id}) {}
  void on_frame(wire::Frame /*frame*/, const Peer& from) override {
    send(from.channel,
         msg::ParamValue{
             .param_id = "TIMER", .param_value = 10, .param_type = msg::MavParamType::real32});
  }
};

TEST(ParameterEcho, AFloatConfirmsOnlyTheSameInteger) {
  test::VirtualLink link;
  const EchoesTenAsAFloat vehicle(link.vehicle());
  const ParameterClient client(link.ground(), {test::VirtualLink::to_vehicle},
                               {.encoding = ParameterEncoding::cast});
  const auto write = [&](std::int8_t value) {
    return link.await<std::vector<Outcome<Parameter>>>(
        [&](auto done) { client.write({{"TIMER", value}}, done); });
  };
  EXPECT_TRUE(write(10));
  EXPECT_EQ(write(11).value.at(0).cause, FailureKind::mismatch);
}

TEST(SimilarParameterNames, AreTheFewThatASlipExplains) {
  const std::string names[] = {"RTL_ALT", "RTL_ALT_FINAL", "RTL_SPEED", "WPNAV_SPEED",
                               "FS_OPTIONS"};
  using testing::ElementsAre;
  EXPECT_THAT(similar_parameter_names("rtl_atl", names), ElementsAre("RTL_ALT"));
  EXPECT_THAT(similar_parameter_names("WP_NAV_SPEED", names), ElementsAre("WPNAV_SPEED"));
  EXPECT_THAT(similar_parameter_names("RTL_ALTITUDE", names), ElementsAre("RTL_ALT"));
  EXPECT_THAT(similar_parameter_names("BATTERY", names), ElementsAre());
  EXPECT_THAT(similar_parameter_names("", names), ElementsAre());
  const std::string alike[] = {"BATT2_MONITOR", "BATT3_MONITOR", "BATT4_MONITOR",
                               "BATT_MONITOR",  "RTL_ALT",       "RTL_ALT_TYPE"};
  EXPECT_EQ(similar_parameter_names("battery_monitor", alike).at(0), "BATT_MONITOR");
  EXPECT_EQ(similar_parameter_names("RTL_ALTITUDE", alike).at(0), "RTL_ALT");
}

}  // namespace
}  // namespace mavloom::service
