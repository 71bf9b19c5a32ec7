#include <gmock/gmock.h>

#include <set>

#include "mavloom/link/scheme_traits.hpp"

namespace mavloom::link {
namespace {

TEST(SchemeTable, EachSpellingIsReadAsItsOwnSchemeAndPrintedAsTheFirst) {
  std::set<std::string_view> seen;
  for (const Scheme scheme : all_schemes()) {
    const SchemeTraits& traits = traits_of(scheme);
    const std::string address = traits.joins_group ? ":239.1.2.3:14550" : ":127.0.0.1:14550";
    ASSERT_FALSE(traits.spellings.front().empty());
    for (const std::string_view spelling : traits.spellings) {
      if (spelling.empty()) continue;
      EXPECT_TRUE(seen.insert(spelling).second) << spelling;
      const auto config = parse_transport(std::string(spelling) + address);
      ASSERT_TRUE(config) << config.error().message;
      EXPECT_EQ(config->scheme, scheme);
      EXPECT_EQ(to_string(*config), std::string(traits.spellings.front()) + address);
    }
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"udpin", "tcp", "file"}));
}

TEST(SchemeTable, TheRefusalOfAnUnknownSchemeNamesEveryOne) {
  const std::string message = parse_transport("pigeon:home").error().message;
  for (const Scheme scheme : all_schemes()) {
    EXPECT_THAT(message,
                testing::HasSubstr(std::string(traits_of(scheme).spellings.front()) + ':'));
  }
}

TEST(SchemeTable, ASparePlaceIsNoSpellingOrOption) {
  EXPECT_FALSE(parse_transport(":/dev/ttyUSB0"));
  EXPECT_FALSE(traits_of(Scheme::serial).has_own_option(""));
  EXPECT_TRUE(traits_of(Scheme::serial).has_own_option("baud"));
  EXPECT_FALSE(traits_of(Scheme::udp_in).has_own_option("baud"));
}

}  // namespace
}  // namespace mavloom::link
