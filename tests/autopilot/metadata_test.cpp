#include "mavloom/autopilot/metadata.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace mavloom::autopilot {
namespace {

using testing::HasSubstr;

std::string px4_metadata_file(const std::string& name) {
  return test::read_text(test::shared_path("px4/protocol/metadata/" + name + ".json.xz"));
}

TEST(Metadata, Px4sGeneralFileNamesTheOthersWithTheirChecksums) {
  SKIP_WITHOUT_SHARED();
  const std::string general = px4_metadata_file("component_general");
  EXPECT_TRUE(matches_crc(general, 943624549)) << "COMPONENT_METADATA gives that of the JSON";
  EXPECT_EQ(metadata_crc(general), 151444605U) << "as PX4's FTP server computes it";
  EXPECT_FALSE(matches_crc(general, 943624548));

  const auto files = read_general_metadata(general).value();
  ASSERT_EQ(files.size(), 3U);
  EXPECT_EQ(files[1].type, msg::CompMetadataType::events);
  EXPECT_EQ(parse_ftp_uri(files[1].uri)->path, "etc/extras/all_events.json.xz");
  EXPECT_FALSE(parse_ftp_uri(files[1].fallback_uri));
  EXPECT_TRUE(matches_crc(px4_metadata_file("all_events"), files[1].crc.value()));
  EXPECT_EQ(unpack_metadata(px4_metadata_file("parameters"))->size(), 634146U);
}

TEST(Metadata, DamagedAndCutFilesAreRefused) {
  const std::string packed = pack_metadata(R"({"metadataTypes": []})").value();
  EXPECT_TRUE(read_general_metadata(packed));
  for (std::size_t at = 0; at < packed.size(); ++at) {
    std::string damaged = packed;
    damaged[at] = static_cast<char>(~damaged[at]);
    EXPECT_FALSE(read_general_metadata(damaged)) << at;
    EXPECT_FALSE(read_general_metadata(packed.substr(0, at))) << at;
  }
}

TEST(Metadata, SizeAndDepthHaveLimits) {
  EXPECT_THAT(unpack_metadata(std::string(max_metadata_bytes + 1, ' ')).error().message,
              HasSubstr("limit of 8 MiB"));
  const std::string bomb =
      test::read_text(test::source_path("fuzz/inputs/metadata/9-MiB-of-zeros"));
  EXPECT_THAT(unpack_metadata(bomb).error().message, HasSubstr("limit of 8 MiB"));
  EXPECT_THAT(read_general_metadata(std::string(1000, '[')).error().message, HasSubstr("nested"));
}

TEST(Metadata, AnAddressMayNameAnotherComponent) {
  EXPECT_EQ(parse_ftp_uri("mftp://[;comp=100]/a.json")->component, 100);
  EXPECT_EQ(parse_ftp_uri("mftp://[;comp=100]/a.json")->path, "/a.json");
  EXPECT_FALSE(parse_ftp_uri("mftp://a.json")->component);
  for (const char* uri : {"", "mftp://", "mftp://[;comp=0]a", "mftp://[;comp=1", "file:///a"})
    EXPECT_FALSE(parse_ftp_uri(uri)) << uri;
}

}  // namespace
}  // namespace mavloom::autopilot
