#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "mavloom/log/writers.hpp"
#include "report/entry.hpp"
#include "report/unlocated_report.hpp"

namespace mavloom::reports {
namespace {

using testing::ElementsAre;

class ShownUlogEntries : public testing::Test {
 protected:
  // The last entry of that name, with its location or without.
  ShownEntry shown(std::string_view name, bool with_location = true) {
    const auto reader = log::Reader::from_bytes(
        {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
    std::vector<ShownEntry> found;
    log::Cursor cursor = reader->records();
    while (const log::Entry* entry = cursor.next_entry()) {
      if (ShownEntry(*entry).name != name) continue;
      found.push_back(with_location ? ShownEntry(*entry) : UnlocatedReport({}, {}).show(0, *entry));
    }
    return found.at(found.size() - 1);
  }

  static std::vector<std::string> fields_of(const ShownEntry& entry) {
    std::vector<std::string> all;
    all.reserve(entry.fields.size());
    for (const ShownEntry::Field& field : entry.fields)
      all.push_back(field.name + "=" + field.text);
    return all;
  }

  std::string bytes;
  log::UlogWriter out{bytes, 0};
};

TEST_F(ShownUlogEntries, HaveTheFieldsOfTextsParametersAndInformation) {
  ASSERT_TRUE(out.information("sys_name", "PX4"));
  ASSERT_TRUE(out.parameter("MPC_XY_P", 0.5F));
  ASSERT_TRUE(out.text(1234, 3, "Motor failure"));
  out.dropout(40);
  EXPECT_THAT(fields_of(shown("information")),
              ElementsAre("key length=16", "key=char[3] sys_name", "value=PX4"));
  EXPECT_THAT(fields_of(shown("parameter")),
              ElementsAre("key length=14", "key=float MPC_XY_P", "value=0.5"));
  EXPECT_THAT(fields_of(shown("dropout")), ElementsAre("milliseconds=40"));
  EXPECT_THAT(fields_of(shown("file header")), ElementsAre());

  const ShownEntry text = shown("text");
  ASSERT_THAT(fields_of(text), ElementsAre("level=error", "timestamp=1234", "text=Motor failure"));
  const auto [offset, length] = text.fields[2].position;
  EXPECT_EQ(bytes.substr(offset, length), "Motor failure");
}

TEST_F(ShownUlogEntries, LoseATextWithACoordinateButKeepItsTime) {
  ASSERT_TRUE(out.text(1234, 6, "home 47.397742"));
  const ShownEntry text = shown("text", false);
  EXPECT_THAT(fields_of(text), ElementsAre("level=info", "timestamp=1234", "text=[left out]"));
  EXPECT_EQ(std::ranges::count(text.bytes, '7'), 0);
}

TEST_F(ShownUlogEntries, LoseWhatIsTrueOfOnePlaceAndTheirPadding) {
  ASSERT_TRUE(out.define("estimator_status",
                         "uint64_t timestamp;float[1] states;float mag_inclination_ref_deg;"
                         "float mag_strength_ref_gs;float alt_ellipsoid;uint8_t[4] _padding0;"
                         "float hgt_test_ratio;"));
  const auto topic = out.subscribe("estimator_status").value();
  ASSERT_TRUE(out.write(topic, {1000, 0.21, 63.3, 0.48, 536.1, 0.5}));
  bytes.replace(bytes.size() - 8, 4, "lat!");

  const ShownEntry record = shown("estimator_status", false);
  EXPECT_THAT(fields_of(record),
              ElementsAre("timestamp=1000", "states[0]=[left out]",
                          "mag_inclination_ref_deg=[left out]", "mag_strength_ref_gs=[left out]",
                          "alt_ellipsoid=[left out]", "hgt_test_ratio=0.5"));
  EXPECT_THAT(record.hex(), testing::EndsWith(std::string(40, '0') + "0000003f"));
}

}  // namespace
}  // namespace mavloom::reports
