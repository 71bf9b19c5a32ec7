#include <gmock/gmock.h>

#include <bit>

#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

using msg::MavParamType;

constexpr std::uint32_t text_dron = 0x4E4F5244;  // It is also the float 869,568,768.

// A component without capabilities, which keeps the four bytes of each value as they travel.
struct UndeclaredComponent {
  struct Entry {
    std::string name;
    MavParamType type;
    std::uint32_t bits;
  };

  explicit UndeclaredComponent(std::vector<Entry> initial) : entries(std::move(initial)) {}

  void answer(wire::Frame frame, const Peer& from) {
    const auto set = frame.as<msg::ParamSet>();
    const auto read = frame.as<msg::ParamRequestRead>();
    for (std::size_t index = 0; index < entries.size(); ++index) {
      Entry& entry = entries[index];
      if ((set && set->param_id != entry.name) || (read && read->param_id != entry.name)) continue;
      if (set) entry.bits = std::bit_cast<std::uint32_t>(set->param_value);
      link.vehicle().send(from.channel,
                          msg::ParamValue{entry.name, std::bit_cast<float>(entry.bits), entry.type,
                                          static_cast<std::uint16_t>(entries.size()),
                                          static_cast<std::uint16_t>(index)});
    }
  }

  ParameterClient client(const ParameterOptions& options = {}) {
    return {link.ground(), {test::VirtualLink::to_vehicle, {}}, options};
  }
  Outcome<Parameter> get(const std::string& name) {
    return link.await<Parameter>([&](auto done) { client().get(name, done); });
  }
  Outcome<Parameter> set(const std::string& name, const ParameterValue& value,
                         const ParameterOptions& options = {}) {
    return link.await<Parameter>([&](auto done) { client(options).set(name, value, done); });
  }
  Outcome<ParameterList> download() {
    return link.await<ParameterList>([&](auto done) { client().download(done); });
  }

  std::vector<Entry> entries;
  test::VirtualLink link;
  test::Script script{link.vehicle(),
                      ids_of<msg::ParamSet, msg::ParamRequestRead, msg::ParamRequestList>(),
                      [this](wire::Frame frame, const Peer& from) { answer(frame, from); }};
};

std::uint32_t cast_bits(float number) { return std::bit_cast<std::uint32_t>(number); }

TEST(UndeclaredEncoding, ATextThatLooksLikeACastIsReadAsTheOtherParametersShow) {
  UndeclaredComponent bridge({{"WIFI_SSID1", MavParamType::uint32, text_dron},
                              {"UART_BAUDRATE", MavParamType::uint32, 921600}});
  EXPECT_EQ(bridge.get("WIFI_SSID1").value.value, text_dron);
  EXPECT_EQ(bridge.download().value.parameters.at(0).value, text_dron);
  EXPECT_TRUE(bridge.set("WIFI_SSID1", 0x454E4F42U));
  EXPECT_EQ(bridge.entries[0].bits, 0x454E4F42U);
}

TEST(UndeclaredEncoding, OneValueThatCouldBeEitherIsNeitherReadNorWritten) {
  for (const std::uint32_t bits : {text_dron, 0x40000000U}) {
    UndeclaredComponent component({{"A", MavParamType::uint32, bits},
                                   {"B", MavParamType::int32, 0},
                                   {"C", MavParamType::real32, cast_bits(0.5F)}});
    EXPECT_THAT(component.get("A").message, testing::HasSubstr("name the encoding"));
    EXPECT_FALSE(component.download());
    EXPECT_FALSE(component.set("A", 5));
    EXPECT_FALSE(component.set("B", 5));
    EXPECT_EQ(component.link.count<msg::ParamSet>(), 0U);
    EXPECT_EQ(component.get("B").value.value, 0);
    EXPECT_TRUE(component.set("C", 1.5));
    EXPECT_TRUE(component.set("A", 5, {.encoding = ParameterEncoding::bytewise}));
    EXPECT_EQ(component.entries[0].bits, 5U);
  }
}

TEST(UndeclaredEncoding, AShortIntegerOrSeveralSmallNumbersShowACast) {
  for (const MavParamType other : {MavParamType::uint8, MavParamType::int32}) {
    UndeclaredComponent component(
        {{"A", MavParamType::int32, cast_bits(1500)}, {"B", other, cast_bits(3)}});
    EXPECT_EQ(component.get("A").value.value, 1500);
    EXPECT_TRUE(component.set("A", 7));
    EXPECT_EQ(component.entries[0].bits, cast_bits(7));
  }
}

TEST(UndeclaredEncoding, MasksBesideATextShowNoCast) {
  UndeclaredComponent component({{"A", MavParamType::uint32, text_dron},
                                 {"B", MavParamType::uint32, 0x40000000},
                                 {"C", MavParamType::uint32, 0x40400000}});
  EXPECT_FALSE(component.set("A", 7));
  EXPECT_EQ(component.entries[0].bits, text_dron);
}

TEST(UndeclaredFtp, IsGivenUpSoonForThePlainList) {
  UndeclaredComponent copter({{"A", MavParamType::int32, cast_bits(1500)}});
  ParameterClient client(copter.link.ground(), {test::VirtualLink::to_vehicle,
                                                {.autopilot = msg::MavAutopilot::ardupilotmega}});
  const auto list = copter.link.await<ParameterList>([&](auto done) { client.download(done); });
  EXPECT_EQ(list.value.parameters.at(0).value, 1500);
  EXPECT_LT(copter.link.elapsed(), std::chrono::seconds(12));
}

TEST(UndeclaredEncoding, NanIsWrittenOnlyIfForced) {
  UndeclaredComponent component({{"GAIN", MavParamType::real32, cast_bits(1)}});
  EXPECT_EQ(component.set("GAIN", "nan").cause, FailureKind::bad_request);
  EXPECT_EQ(component.entries[0].bits, cast_bits(1));
  EXPECT_TRUE(component.set("GAIN", "nan", {.force = true}));
}

}  // namespace
}  // namespace mavloom::service
