#include "mavloom/node/ground/signing_setup.hpp"

#include "mavloom/messages/setup_signing.hpp"
#include "mavloom/signing/key.hpp"
#include "sim/setup/on_the_bench.hpp"
#include "support/files.hpp"

namespace mavloom::sim {
namespace {

using testing::HasSubstr;

class SettingUpSigning : public OnTheBench {
 protected:
  std::string new_key(const std::string& name) const {
    signing::create_key_file(folder.path(name)).value();
    return folder.path(name);
  }

  service::Completion change_a_parameter() {
    return set_parameter(is_px4() ? "COM_DL_LOSS_T" : "RTL_ALT", 20);
  }

  test::TempFolder folder;
};

INSTANTIATE_TEST_SUITE_P(, SettingUpSigning, bench_settings(), testing::PrintToStringParamName());

TEST_P(SettingUpSigning, LocksOutWhoeverLacksTheKeyUntilItIsRemoved) {
  const std::string key = new_key("first");
  const auto set_up = node::set_up_signing(*ground, vehicle, key);
  ASSERT_TRUE(set_up) << set_up.message;
  EXPECT_TRUE(set_up.value.signs);
  EXPECT_FALSE(set_up.value.accepts_unsigned);
  EXPECT_TRUE(change_a_parameter());
  EXPECT_THAT(at_aircraft.all<msg::SetupSigning>(),
              AllOf(testing::Not(testing::IsEmpty()),
                    Each(testing::Field(&msg::SetupSigning::secret_key, wire::Key{}))));

  ASSERT_TRUE(connect(radio_link));
  const auto refused = node::remove_signing(*ground, vehicle);
  EXPECT_FALSE(refused);
  EXPECT_THAT(refused.message, HasSubstr("we have no key"));

  ASSERT_TRUE(connect(std::string(radio_link) + "?key=" + key));
  const auto removed = node::remove_signing(*ground, vehicle);
  ASSERT_TRUE(removed) << removed.message;
  EXPECT_FALSE(removed.value.signs);
  ASSERT_TRUE(connect(radio_link));
  EXPECT_TRUE(change_a_parameter());
}

TEST_P(SettingUpSigning, ReplacesAKey) {
  const std::string old_key = new_key("old");
  ASSERT_TRUE(node::set_up_signing(*ground, vehicle, old_key));
  const auto replaced = node::set_up_signing(*ground, vehicle, new_key("new"));
  ASSERT_TRUE(replaced) << replaced.message;
  EXPECT_THAT(connect(std::string(radio_link) + "?key=" + old_key).message,
              HasSubstr("another key"));
}

TEST_P(SettingUpSigning, AdmitsThatArduPilotsFirstPortStaysOpen) {
  ASSERT_TRUE(connect(wire_link));
  const auto result = node::set_up_signing(*ground, vehicle, new_key("key"));
  ASSERT_TRUE(result) << result.message;
  EXPECT_EQ(result.value.accepts_unsigned, !is_px4());
  EXPECT_EQ(result.message.empty(), is_px4());
}

TEST_P(SettingUpSigning, IsNotConfirmedIfTheKeyNeverArrives) {
  ASSERT_TRUE(connect(std::string(radio_link) + "?block-msg-id-out=256"));
  EXPECT_THAT(node::set_up_signing(*ground, vehicle, new_key("key")).message,
              HasSubstr("does not sign with the key"));
  EXPECT_TRUE(change_a_parameter());
}

TEST_P(SettingUpSigning, SendsAnArmedVehicleNoKey) {
  ASSERT_TRUE(arm());
  EXPECT_THAT(node::set_up_signing(*ground, vehicle, new_key("key")).message,
              HasSubstr("is armed"));
  EXPECT_THAT(at_aircraft.all<msg::SetupSigning>(), testing::IsEmpty());
}

}  // namespace
}  // namespace mavloom::sim
