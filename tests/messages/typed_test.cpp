#include <gtest/gtest.h>

#include <acme/link/message_table.hpp>
#include <acme/link/messages/acme_pump.hpp>
#include <acme/link/messages/enums/mav_component.hpp>
#include <algorithm>
#include <mavloom/messages/command_long.hpp>
#include <mavloom/messages/enums/gps_fix_type.hpp>
#include <mavloom/messages/heartbeat.hpp>
#include <mavloom/messages/param_value.hpp>
#include <mavloom/messages/statustext.hpp>
#include <random>

#include "mavloom/dialect/dialect.hpp"
#include "support/files.hpp"
#include "typed_codecs.hpp"

namespace mavloom::dialect {
namespace {

/// The size of one element in the struct, which for an enum may exceed that on the wire.
std::size_t member_size(const Dialect& dialect, const Field& field) {
  std::size_t size = size_of(field.type);
  if (field.enumeration == nullptr || field.is_real()) return size;
  for (const Message& message : dialect.messages()) {
    for (const Field& other : message.fields) {
      if (other.enumeration != field.enumeration || other.is_real()) continue;
      size = std::max(size, size_of(other.type));
    }
  }
  for (const EnumEntry& entry : field.enumeration->entries) {
    while (field.is_bitmask && size < 8 && entry.value >> (8 * size) != 0) size *= 2;
  }
  return size;
}

void expect_typed_as_by_name(const Dialect& dialect, const test::TypedCodec& codec) {
  SCOPED_TRACE(codec.name);
  const Message* message = dialect.message(codec.name);
  ASSERT_NE(message, nullptr);
  EXPECT_EQ(message->spec, codec.spec);

  std::mt19937 random(codec.spec.id);
  std::vector<std::uint8_t> payload(codec.spec.full_length);
  for (std::uint8_t& byte : payload) byte = random();
  std::vector<std::uint8_t> image(codec.struct_size);
  std::vector<std::uint8_t> typed(payload.size());
  codec.round_trip(payload.data(), image.data(), typed.data());
  EXPECT_EQ(typed, payload);

  // Members lie in the XML's order, each at its natural alignment.
  std::vector<std::uint8_t> by_name(payload.size());
  std::size_t position = 0;
  for (const Field& field : message->fields) {
    const std::size_t size = member_size(dialect, field);
    position = (position + size - 1) / size * size;
    ASSERT_LE(position + size * field.count(), image.size());
    for (std::size_t i = 0; i < field.count(); ++i, position += size) {
      std::uint64_t member = 0;
      std::memcpy(&member, &image[position], size_of(field.type));
      EXPECT_EQ(member, field.bits(payload, i)) << field.name;
      EXPECT_TRUE(field.set_bits(by_name, member, i));
    }
  }
  EXPECT_EQ(by_name, payload);
}

void expect_all_typed_as_by_name(const Dialect& dialect, std::span<const test::TypedCodec> codecs,
                                 const wire::MessageTable& table) {
  ASSERT_EQ(codecs.size(), dialect.messages().size());
  EXPECT_EQ(table.specs().size(), codecs.size());
  for (const test::TypedCodec& codec : codecs) {
    expect_typed_as_by_name(dialect, codec);
    ASSERT_NE(table.find(codec.spec.id), nullptr);
    EXPECT_EQ(*table.find(codec.spec.id), codec.spec);
  }
}

TEST(TypedMessages, EveryOneAgreesWithTheReaderByName) {
  expect_all_typed_as_by_name(Dialect::builtin(), test::builtin_codecs(), wire::builtin_messages());
}

TEST(TypedMessages, HeartbeatHasItsKnownBytes) {
  const msg::Heartbeat beat{
      .type = msg::MavType::quadrotor,
      .autopilot = msg::MavAutopilot::px4,
      .base_mode = msg::MavModeFlag::safety_armed | msg::MavModeFlag::custom_mode_enabled,
      .custom_mode = 0x01020304,
      .system_status = msg::MavState::active};
  std::array<std::uint8_t, 9> bytes{};
  beat.encode(bytes.data());
  EXPECT_EQ(bytes, (std::array<std::uint8_t, 9>{4, 3, 2, 1, 2, 12, 0x81, 4, 3}));
  EXPECT_EQ(msg::Heartbeat::decode(bytes.data()), beat);
  EXPECT_NE(msg::Heartbeat{}, beat);
}

TEST(TypedMessages, EnumsHaveShortNamesAndBitmasksHaveOperators) {
  EXPECT_EQ(static_cast<int>(msg::MavCmd::component_arm_disarm), 400);
  EXPECT_EQ(name_of(msg::GpsFixType::type_3d_fix), "GPS_FIX_TYPE_3D_FIX");
  EXPECT_EQ(name_of(msg::GpsFixType::static_), "GPS_FIX_TYPE_STATIC");
  EXPECT_EQ(name_of(msg::GpsFixType{200}), "");

  using Mode = msg::MavModeFlag;
  Mode mode = Mode::safety_armed;
  EXPECT_FALSE(has(mode, Mode::safety_armed | Mode::auto_enabled));
  mode |= Mode::auto_enabled;
  EXPECT_TRUE(has(mode, Mode::safety_armed | Mode::auto_enabled));
  mode &= ~Mode::safety_armed;
  EXPECT_EQ(mode, Mode::auto_enabled);
}

TEST(TypedMessages, SignallingNanKeepsItsBitsAndEqualsItself) {
  const std::array<std::uint8_t, 25> sent{0x01, 0x00, 0x80, 0x7F};
  const auto parameter = msg::ParamValue::decode(sent.data());
  std::array<std::uint8_t, 25> again{};
  parameter.encode(again.data());
  EXPECT_EQ(again, sent);
  EXPECT_EQ(parameter, msg::ParamValue::decode(again.data()));
}

TEST(FixedText, FillsItsArrayWithoutNulAndIsCutThere) {
  msg::ParamValue parameter{.param_id = "SIXTEEN_LETTERS_"};
  EXPECT_EQ(parameter.param_id.view(), "SIXTEEN_LETTERS_");
  parameter.param_id = std::string("SEVENTEEN_LETTERS");
  EXPECT_EQ(parameter.param_id.view(), "SEVENTEEN_LETTER");
  parameter.param_id = std::string_view("A\0B", 3);
  EXPECT_TRUE(parameter.param_id == "A");
  EXPECT_EQ(parameter.param_id.chars()[2], 'B');
  EXPECT_EQ(parameter.param_id.chars()[3], '\0');

  char buffer[100] = "from a buffer";
  EXPECT_EQ(msg::Statustext{.text = buffer}.text.view(), "from a buffer");
  EXPECT_TRUE(msg::Statustext{}.text.empty());
}

TEST(GeneratedDialect, AgreesWithTheSameXmlLoadedAtRunTime) {
  const auto acme =
      Dialect::load(test::source_path("tests/messages/acme.xml"), Dialect::Base::nothing);
  ASSERT_TRUE(acme) << acme.error().message;
  EXPECT_EQ(acme->messages().size(), 3U);
  expect_all_typed_as_by_name(*acme, test::acme_codecs(), acme::link::message_table());
}

TEST(GeneratedDialect, AwkwardNamesAreUsable) {
  using acme::link::AcmeMode;
  const acme::link::AcmePump pump{.target_system = 7,
                                  .class_ = AcmeMode::reverse,
                                  .flow_rate = 1,
                                  .encode_ = "left",
                                  .errno_ = {acme::link::AcmePump_2::dry},
                                  .field_2nd = 2,
                                  .flow_rate_ = 9,
                                  .std = 'x'};
  std::array<std::uint8_t, 24> bytes{};
  pump.encode(bytes.data());
  EXPECT_EQ(bytes,
            (std::array<std::uint8_t, 24>{0,   0,   0x80, 0x3F, 1, 0, 0, 0, 7, 0xFF, 'l', 'e',
                                          'f', 't', 0,    0,    0, 0, 0, 0, 0, 0x40, 9,   'x'}));
  EXPECT_EQ(static_cast<int>(AcmeMode::reverse), -1);
  EXPECT_EQ(static_cast<int>(AcmeMode::linux_), 1);
  EXPECT_EQ(name_of(AcmeMode::mode_2_speed), "ACME_MODE_2_SPEED");
  EXPECT_EQ(AcmeMode::default_2, AcmeMode::alias);
  EXPECT_EQ(name_of(AcmeMode::value_4), "4");
  EXPECT_EQ(name_of(acme::link::MavComponent::autopilot1), "MAV_COMP_ID_AUTOPILOT1");
}

}  // namespace
}  // namespace mavloom::dialect
