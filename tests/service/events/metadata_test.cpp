#include <gmock/gmock.h>

#include <filesystem>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/messages/component_information.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/service/metadata/cache.hpp"
#include "mavloom/service/metadata/client.hpp"
#include "service/events/event_vehicle.hpp"
#include "service/ftp/packet.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class MetadataFetch : public testing::Test {
 protected:
  Outcome<std::string> fetch(msg::CompMetadataType type = msg::CompMetadataType::events) {
    return link.await<std::string>([&](const auto& then) {
      MetadataClient(link.ground(), test::VirtualLink::to_vehicle).fetch(type, then);
    });
  }

  // Whether a fetch by a program that has just started gives the file without FTP.
  bool comes_from_folder() {
    link.ground().metadata_cache() = node::folder_metadata_cache(folder.path("a/cache"));
    const std::size_t before = link.count<msg::FileTransferProtocol>();
    EXPECT_EQ(fetch().value, vehicle.list.metadata());
    return link.count<msg::FileTransferProtocol>() == before;
  }

  void put_file(const std::string& path, std::string_view bytes) {
    const auto file = vehicle.files->open(path, Storage::Mode::replace).value();
    ASSERT_TRUE(
        file->write(0, {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}));
  }

  void name_general_file(const std::string& json) {
    put_file("general.json", json);
    vehicle.commands.provide(msg::ComponentMetadata::message_spec.id, [json] {
      return msg::ComponentMetadata{0, autopilot::metadata_crc(json), "mftp://general.json"};
    });
  }

  test::TempFolder folder;
  test::VirtualLink link;
  test::EventVehicle vehicle{link.vehicle()};
};

TEST_F(MetadataFetch, AFileCrossesTheLinkOnceAndAgainWhenItChanges) {
  EXPECT_FALSE(comes_from_folder());
  EXPECT_TRUE(comes_from_folder());
  vehicle.serve("{}");
  EXPECT_EQ(fetch().value, "{}");
}

TEST_F(MetadataFetch, ADamagedCacheIsMended) {
  EXPECT_FALSE(comes_from_folder());
  for (const std::string& path : test::list_folder(folder.path("a/cache")))
    std::filesystem::resize_file(path, 40);
  EXPECT_FALSE(comes_from_folder());
  EXPECT_TRUE(comes_from_folder());
}

TEST_F(MetadataFetch, ACacheThatCannotBeWrittenDoesNoHarm) {
  folder.write("a", "a file in the folder's place");
  EXPECT_FALSE(comes_from_folder());
  EXPECT_FALSE(comes_from_folder());
  EXPECT_EQ(test::read_text(folder.path("a")), "a file in the folder's place");
}

TEST_F(MetadataFetch, TheCacheHasALimitAndRemovesOnlyItsOwnFiles) {
  folder.write("notes.txt", "mine");
  MetadataCache cache = node::folder_metadata_cache(folder.path());
  for (std::size_t count = 0; count < node::max_cached_metadata_files + 5; ++count)
    cache.keep(autopilot::metadata_crc(std::to_string(count)), std::to_string(count));
  EXPECT_EQ(test::list_folder(folder.path()).size(), node::max_cached_metadata_files + 1);
  EXPECT_EQ(test::read_text(folder.path("notes.txt")), "mine");
}

TEST_F(MetadataFetch, AFileThatFailsItsChecksumIsNotUsed) {
  put_file("metadata/events.json.xz", "{}");
  EXPECT_EQ(fetch().cause, FailureKind::mismatch);
}

TEST_F(MetadataFetch, OneOnTheInternetIsNamedAndMayBePutInTheCache) {
  const std::uint32_t crc = autopilot::metadata_crc("{}");
  name_general_file(autopilot::write_general_metadata(
      {{msg::CompMetadataType::events, "https://example.invalid/e.json", crc}}));
  EXPECT_THAT(fetch().message, HasSubstr("'https://example.invalid/e.json'; save that in the "
                                         "metadata cache as " +
                                         MetadataCache::name_for(crc)));
  folder.write(MetadataCache::name_for(crc), "{}");
  link.ground().metadata_cache() = node::folder_metadata_cache(folder.path());
  EXPECT_EQ(fetch().value, "{}");
}

TEST_F(MetadataFetch, TheOlderMessageIsUsedAndAVehicleWithNeitherSaysSoAtOnce) {
  vehicle.commands.provide(msg::ComponentMetadata::message_spec.id, {});
  EXPECT_EQ(fetch().cause, FailureKind::unsupported);
  EXPECT_LT(link.elapsed(), 4s);
  vehicle.commands.provide(msg::ComponentInformation::message_spec.id, [] {
    return msg::ComponentInformation{.general_metadata_uri = "mftp://metadata/general.json.xz"};
  });
  EXPECT_EQ(fetch().value, vehicle.list.metadata());
  EXPECT_EQ(fetch(msg::CompMetadataType::parameter).cause, FailureKind::not_found);
}

TEST_F(MetadataFetch, Px4sOwnFilesComeOverALossyLink) {
  SKIP_WITHOUT_SHARED();
  ASSERT_TRUE(vehicle.files->make_folder("etc") && vehicle.files->make_folder("etc/extras"));
  for (const std::string name : {"component_general", "all_events", "parameters"}) {
    put_file("etc/extras/" + name + ".json.xz",
             test::read_text(test::shared_path("px4/protocol/metadata/" + name + ".json.xz")));
  }
  vehicle.commands.provide(msg::ComponentMetadata::message_spec.id, [] {
    return msg::ComponentMetadata{0, 943624549, "mftp://etc/extras/component_general.json.xz"};
  });
  link.conditions = test::quarter_lost(1);
  EXPECT_EQ(fetch().value.size(), 176476U);
  EXPECT_EQ(fetch(msg::CompMetadataType::parameter).value.size(), 634146U);
}

// PX4 has one session, number 0, which anybody's reset or terminate closes.
TEST(MetadataFetchFromABusyServer, NeverClosesAnotherStationsFile) {
  test::VirtualLink link;
  CommandServer commands(link.vehicle());
  commands.provide(msg::ComponentMetadata::message_spec.id,
                   [] { return msg::ComponentMetadata{0, 1, "mftp://general.json"}; });
  std::size_t opens = 0;
  const test::Script server(
      link.vehicle(), ids_of<msg::FileTransferProtocol>(),
      [&](wire::Frame frame, const Peer& from) {
        const FtpPacket request = FtpPacket::from(frame).value();
        EXPECT_NE(request.opcode, FtpOpcode::reset);
        EXPECT_FALSE(request.opcode == FtpOpcode::terminate && request.session == 0);
        opens += request.opens() ? 1 : 0;
        link.vehicle().send(from.channel, request.nak(FtpError::no_sessions).to(from));
      });
  for (int round = 0; round < 600; ++round) {
    const Instant start = link.now();
    ASSERT_FALSE(link.await<std::string>([&](const auto& then) {
      MetadataClient(link.ground(), test::VirtualLink::to_vehicle)
          .fetch(msg::CompMetadataType::events, then);
    }));
    ASSERT_LT(link.now() - start, MetadataClient::stall_time + 1s);
  }
  EXPECT_GE(opens, 600U);
}

}  // namespace
}  // namespace mavloom::service
