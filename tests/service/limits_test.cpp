// The services past their limits: tables that invented senders fill, and transfers too large.

#include <gmock/gmock.h>

#include <map>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/gps_rtcm_data.hpp"
#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "mavloom/service/text/text.hpp"
#include "service/files/chunk_assembler.hpp"
#include "service/ftp/packet.hpp"
#include "service/support/stored.hpp"
#include "support/files.hpp"
#include "support/frames.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::HasSubstr;

struct ServiceLimits : testing::Test {
  static constexpr wire::Address real = VirtualLink::to_ground.address;

  static wire::Address invented(unsigned number) {
    return {2 + number / 200, static_cast<std::uint8_t>(1 + number % 200)};
  }
  template <class T>
  void hear(const T& message, wire::Address from, Channel channel = Channel{1}) {
    link.vehicle().receive(frame_of(message, from).frame(), channel);
  }
  FtpError ask_ftp(const FtpPacket& request, wire::Address from) {
    FtpError error = FtpError::fail;
    link.filter = [&](wire::Frame frame) {
      error = FtpPacket::from(frame).value().error();
      return false;
    };
    hear(request.to(VirtualLink::to_vehicle), from);
    link.run_for(1ms);
    link.filter = {};
    return error;
  }

  VirtualLink link;
  std::shared_ptr<Storage> storage = make_memory_storage();
};

TEST_F(ServiceLimits, OpenFiles) {
  const FtpServer server(link.vehicle(), storage);
  put(*storage, "f", noise(9));
  const FtpPacket open = FtpPacket::about(FtpOpcode::open_to_read, "f");
  ASSERT_EQ(ask_ftp(open, real), FtpError::none);
  for (unsigned i = 1; i < FtpServer::max_sessions; ++i) ask_ftp(open, invented(i));
  link.run_for(2s);
  EXPECT_EQ(ask_ftp(open, invented(0)), FtpError::no_sessions);
  EXPECT_EQ(ask_ftp({.opcode = FtpOpcode::read}, real), FtpError::none);
  link.run_for(2s);
  EXPECT_EQ(ask_ftp(open, invented(0)), FtpError::none);
  EXPECT_EQ(ask_ftp({.opcode = FtpOpcode::read}, real), FtpError::none);
}

TEST_F(ServiceLimits, RememberedFtpReplies) {
  const FtpServer server(link.vehicle(), storage);
  const FtpPacket create = FtpPacket::about(FtpOpcode::create, "f");
  ask_ftp(create, real);
  ask_ftp({.sequence = 2, .opcode = FtpOpcode::write, .size = 1, .data = {7}}, real);
  for (unsigned i = 0; i < 100; ++i) ask_ftp({.opcode = FtpOpcode::terminate}, invented(i));
  ask_ftp(create, real);
  EXPECT_EQ(stored(*storage, "f"), Content{7});
}

TEST_F(ServiceLimits, FileSizes) {
  const TempFolder folder;
  const auto disk = open_folder_storage(folder.path("")).value();
  const auto grow_to = [&](std::uint64_t size) {
    ASSERT_TRUE(disk->open("f", Storage::Mode::update).value()->resize(size));
  };
  const FtpServer server(link.vehicle(), disk);
  FtpClient client(link.ground(), VirtualLink::to_vehicle);
  grow_to(FtpClient::max_read_bytes + 1);
  EXPECT_EQ(link.await<Content>([&](const auto& then) { client.read("f", then); }).message,
            "f is larger than the limit of 67108864 bytes");
  grow_to(std::uint64_t{4} << 30U);
  const auto upload = [&](const auto& then) { client.upload(disk, "f", "g", then); };
  EXPECT_EQ(link.await<Transferred>(upload).message,
            "f is larger than the limit of 4294967295 bytes");
  const auto download = [&](const auto& then) { client.download("f", storage, "g", then); };
  EXPECT_THAT(link.await<Transferred>(download).message, HasSubstr("too large"));
}

TEST_F(ServiceLimits, EndlessListingsAndTrees) {
  std::string page;
  const Script server(link.vehicle(), ids_of<msg::FileTransferProtocol>(),
                      [&](wire::Frame frame, const Peer& from) {
                        const FtpPacket request = *FtpPacket::from(frame);
                        FtpPacket reply = request.ack();
                        if (request.offset == 0 || page.size() > 3) reply.set_text(page);
                        link.vehicle().send(from.channel, reply.to(from));
                      });
  FtpClient client(link.ground(), VirtualLink::to_vehicle);
  const auto download = [&](const auto& then) { client.download_folder("/", storage, "in", then); };
  page.assign("Dd\0", 3);
  EXPECT_THAT(link.await<Transferred>(download).message, HasSubstr("32 folders deep"));
  while (page.size() < 230) page.append("S\0", 2);
  EXPECT_THAT(link.await<Transferred>(download).message, HasSubstr("more than 100000 entries"));
}

TEST_F(ServiceLimits, DataBehindAGap) {
  const auto file = storage->open("f", Storage::Mode::replace).value();
  ChunkAssembler assembler(*file);
  EXPECT_TRUE(assembler.add(ChunkAssembler::max_lead - 1, Content{1}).value());
  EXPECT_FALSE(assembler.add(ChunkAssembler::max_lead, Content{1}).value());
}

TEST_F(ServiceLimits, DeclaredParameters) {
  ParameterServer server(link.vehicle());
  for (std::size_t i = 0; i < ParameterServer::max_parameters; ++i)
    ASSERT_TRUE(server.declare({"P" + std::to_string(i), 1.0F}));
  EXPECT_THAT(server.declare({"LAST", 1.0F}).error().message, HasSubstr("32,767"));
}

TEST_F(ServiceLimits, AStoreTakesNoMoreThanItCanLoad) {
  const TempFolder folder;
  const std::string too_much((std::size_t{64} << 20U) + 1, ' ');
  const auto store = make_file_store(folder.write("store", "old"));
  Result<> saved;
  store->save(too_much, [&](Result<> result) { saved = std::move(result); });
  EXPECT_THAT(saved.error().message, HasSubstr("limit of 67108864"));
  EXPECT_EQ(store->load().value(), "old");
  folder.write("store", too_much);
  EXPECT_THAT(store->load().error().message, HasSubstr("limit of 67108864"));
}

TEST_F(ServiceLimits, LogReaders) {
  const LogServer server(link.vehicle(), storage, {.first_id = 1});
  put(*storage, "a.bin", noise(9000));
  for (unsigned i = 0; i < 16; ++i) link.add_station(invented(i));
  const auto ask = [&](std::uint64_t channel) {
    hear(msg::LogRequestData{1, 1, 1, 0, channel == 1 ? 9000U : 90U}, real, Channel{channel});
  };
  for (std::uint64_t channel = 1; channel <= 17; ++channel) ask(channel);
  link.run_for(11s);
  EXPECT_EQ(link.count<msg::LogData>(), 100 + 15);
  ask(17);
  link.run_for(1s);
  EXPECT_EQ(link.count<msg::LogData>(), 100 + 16);
}

TEST_F(ServiceLimits, TheNewestLogsAreServed) {
  const LogServer server(link.vehicle(), storage);
  const Inbox<msg::LogEntry> entries(link.ground());
  for (unsigned i = 0; i < 65'000; ++i) put(*storage, std::to_string(100'000 + i) + ".bin", {1});
  put(*storage, "165000.bin", noise(7));
  hear(msg::LogRequestList{1, 1, 64'999, 65'535}, real);
  link.run_for(1s);
  EXPECT_EQ(entries.messages.at(0).num_logs, 65'000);
  EXPECT_EQ(entries.messages.at(0).size, 7U);
}

TEST_F(ServiceLimits, ChecksumsBeingComputed) {
  const FtpServer server(link.vehicle(), storage);
  put(*storage, "f", noise(9));
  const FtpPacket crc = FtpPacket::about(FtpOpcode::crc32, "f");
  std::map<FtpError, std::size_t> answers;
  link.filter = [&](wire::Frame frame) {
    ++answers[FtpPacket::from(frame).value().error()];
    return false;
  };
  for (unsigned i = 0; i < 20; ++i) hear(crc.to(VirtualLink::to_vehicle), invented(i));
  link.run_for(1s);
  EXPECT_EQ(answers[FtpError::none], FtpServer::max_sessions);
  EXPECT_EQ(answers[FtpError::no_sessions], 4U);
}

TEST_F(ServiceLimits, MissionDownloads) {
  const MissionServer server(link.vehicle());
  const msg::MissionRequestList request{1, 1};
  hear(request, real);
  for (unsigned i = 0; i < 64; ++i) hear(request, invented(i));
  hear(request, real);
  link.run_for(10s);
  EXPECT_EQ(link.count<msg::MissionAck>(), 1);
  hear(request, invented(99));
  link.run_for(1s);
  EXPECT_EQ(link.count<msg::MissionCount>(), 66);
}

TEST_F(ServiceLimits, WaitingCommands) {
  const Inbox<msg::CommandAck> acks(link.ground());
  std::vector<CommandRequest> waiting;
  CommandServer server(link.vehicle());
  server.handle_others([&](const CommandRequest& request) { waiting.push_back(request); });
  for (unsigned i = 0; i <= CommandServer::max_waiting; ++i) {
    hear(msg::CommandLong{1, 1, static_cast<msg::MavCmd>(i)}, real);
  }
  link.run_for(100ms);
  EXPECT_EQ(waiting.size(), CommandServer::max_waiting);
  EXPECT_EQ(acks.messages.at(0).result, msg::MavResult::temporarily_rejected);
}

TEST_F(ServiceLimits, KnownComponents) {
  const Discovery discovery(link.vehicle());
  hear(msg::Heartbeat{}, real);
  for (unsigned i = 0; i < Discovery::max_components; ++i) hear(msg::Heartbeat{}, invented(i));
  EXPECT_EQ(discovery.ignored(), 1);
  EXPECT_TRUE(discovery.find(real));
  link.run_for(6s);
  hear(msg::Heartbeat{}, {200, 1});
  EXPECT_TRUE(discovery.find({200, 1}));
}

TEST_F(ServiceLimits, TextsBeingJoined) {
  std::vector<StatusText> texts;
  const TextReceiver receiver(link.vehicle(), [&](const StatusText& t) { texts.push_back(t); });
  const std::string fifty(50, 'a');
  const msg::Statustext first{{}, std::string_view(fifty), 1, 0};
  hear(first, real);
  for (unsigned i = 0; i < 64; ++i) hear(first, invented(i));
  hear(msg::Statustext{{}, std::string_view("end"), 1, 1}, real);
  ASSERT_EQ(texts.size(), 2);
  EXPECT_FALSE(texts[0].has_end);
  EXPECT_EQ(texts[1].text, fifty + "end");
}

TEST_F(ServiceLimits, RtcmSenders) {
  std::vector<std::size_t> sizes;
  const RtcmReceiver receiver(link.vehicle(),
                              [&](wire::Bytes set, wire::Address) { sizes.push_back(set.size()); });
  const msg::GpsRtcmData first{.flags = 1, .len = 180};
  hear(first, real);
  for (unsigned i = 0; i < 100; ++i) hear(first, invented(i));
  hear(msg::GpsRtcmData{.flags = 3, .len = 20}, real);
  hear(msg::GpsRtcmData{.len = 5}, {200, 1});
  link.run_for(10s);
  hear(msg::GpsRtcmData{.len = 6}, {200, 1});
  EXPECT_THAT(sizes, testing::ElementsAre(200, 6));
  EXPECT_EQ(receiver.ignored(), 100 + 2 - RtcmReceiver::max_senders);
}

}  // namespace
}  // namespace mavloom::test
