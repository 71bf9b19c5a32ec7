// The clients against what ArduCopter was recorded to answer, and against both autopilots' ways.
#include <gmock/gmock.h>

#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_erase.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/text/text.hpp"
#include "mavloom/service/time/client.hpp"
#include "service/ftp/packet.hpp"
#include "service/support/recorded_ftp.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::HasSubstr;
using Entries = std::vector<FileEntry>;

Content recorded_file(const std::string& name) {
  return read_bytes(shared_path("ardupilot/protocol/" + name));
}

TEST(RecordedFtp, ParamPckIsShorterThanItsAnnouncedSize) {
  SKIP_WITHOUT_SHARED();
  const std::tuple<std::string, std::string, std::uint8_t> cases[] = {
      {"ftp_param_read", "@PARAM/param.pck", 239},  // It has no bursts, so the client does without.
      {"ftp_param_burst", "@PARAM/param.pck", 110},
      {"ftp_param_withdefaults_burst", "@PARAM/param.pck?withdefaults=1", 239}};
  for (const auto& [name, path, chunk] : cases) {
    RecordedFtp ftp(recorded_frames(name + ".tlog"), {.chunk_size = chunk});
    const Content expected = recorded_file(name + ".pck");
    // The burst recordings hold no read at the end. This is the reply that the other one has.
    const Script end(ftp.link.vehicle(), ids_of<msg::FileTransferProtocol>(),
                     [&, size = chunk](wire::Frame frame, const Peer& from) {
                       const FtpPacket request = *FtpPacket::from(frame);
                       if (request.opcode != FtpOpcode::read) return;
                       EXPECT_EQ(request.size, size);
                       FtpPacket reply = request.nak(FtpError::end_of_file);
                       reply.offset = 0;
                       if (request.offset >= expected.size())
                         ftp.link.vehicle().send(from.channel, reply.to(from));
                     });
    const auto read = ftp.read(path);
    ASSERT_TRUE(read) << name << read;
    EXPECT_EQ(read.value, expected);
  }
}

TEST(RecordedFtp, ListsWithoutDotsAndNamesWhatIsMissing) {
  SKIP_WITHOUT_SHARED();
  RecordedFtp ftp(recorded_frames("ftp_list.tlog"));
  EXPECT_TRUE(ftp.link.await([&](const auto& then) { ftp.client.reset(then); }));
  EXPECT_EQ(ftp.list("/").value, (Entries{{"logs", true}, {"@ROMFS", true}, {"@SYS", true}}));
  EXPECT_EQ(ftp.list("logs").value,
            (Entries{{"00000001.BIN", false, 499712}, {"LASTLOG.TXT", false, 3}}));
  EXPECT_EQ(ftp.list("@SYS").value.size(), 11U);
  EXPECT_EQ(ftp.list("@PARAM").cause, FailureKind::not_found);
  EXPECT_EQ(ftp.list("nope").cause, FailureKind::not_found);
  EXPECT_EQ(ftp.vehicle.unmatched, 0U);
}

TEST(RecordedFtp, ListsWithoutTimesWhenThatOpcodeFails) {
  SKIP_WITHOUT_SHARED();
  RecordedFtp ftp(recorded_frames("ftp_list.tlog"), {.list_times = true});
  ftp.vehicle.matches = [exact = ftp.vehicle.matches](wire::Frame recorded, wire::Frame request) {
    const FtpOpcode opcode = FtpPacket::from(request)->opcode;
    return opcode == FtpOpcode::list ? exact(recorded, request)
                                     : FtpPacket::from(recorded)->opcode == opcode;
  };
  EXPECT_EQ(ftp.list("logs").value.size(), 2U);
}

TEST(RecordedFtp, WritesWithEmptyAcksAndMavlinksCrc) {
  SKIP_WITHOUT_SHARED();
  RecordedFtp ftp(recorded_frames("ftp_write_crc.tlog"));
  ftp.vehicle.matches = [](wire::Frame recorded, wire::Frame request) {
    const FtpPacket theirs = *FtpPacket::from(recorded);
    const FtpPacket ours = *FtpPacket::from(request);
    return theirs.opcode == ours.opcode &&
           (ours.opcode != FtpOpcode::write || theirs.offset == ours.offset);
  };
  // The recording opens only a file that exists, and has no rename, which old firmware refuses.
  ftp.vehicle.matches = [other = ftp.vehicle.matches](wire::Frame recorded, wire::Frame request) {
    return FtpPacket::from(request)->opcode != FtpOpcode::open_to_read && other(recorded, request);
  };
  const Script rest(ftp.link.vehicle(), ids_of<msg::FileTransferProtocol>(),
                    [&](wire::Frame frame, const Peer& from) {
                      const FtpPacket request = *FtpPacket::from(frame);
                      const bool opens = request.opcode == FtpOpcode::open_to_read;
                      if (!opens && request.opcode != FtpOpcode::rename) return;
                      const FtpError error = opens ? FtpError::not_found : FtpError::fail;
                      ftp.link.vehicle().send(from.channel, request.nak(error).to(from));
                    });
  Content content(1000);
  for (std::size_t i = 0; i < content.size(); ++i) content[i] = (i * 7 + 3) & 255U;
  const auto write = [&](const auto& then) { ftp.client.write("test.bin", content, then); };
  const auto written = ftp.link.await<Transferred>(write);
  EXPECT_TRUE(written && written.message.empty()) << written;
  content[0] = 0;
  EXPECT_EQ(ftp.link.await<Transferred>(write).cause, FailureKind::mismatch);
  EXPECT_THAT(
      ftp.link.await([&](const auto& then) { ftp.client.truncate("test.bin", 10, then); }).message,
      HasSubstr("does not support"));
  EXPECT_TRUE(ftp.link.await([&](const auto& then) { ftp.client.remove_file("test.bin", then); }));
}

// One open file, as both autopilots have it.
struct OneSessionServer {
  OneSessionServer(VirtualLink& on, bool is_px4) : link(on), px4(is_px4) {}

  void answer(const FtpPacket& request) {
    if (!px4 && request.session != session && link.now() - last_reply >= 3s) session.reset();
    last_reply = link.now();
    if (request.opcode == FtpOpcode::crc32) return reply(request.nak(FtpError::unknown_command));
    if (request.opens() && session) {
      return reply(request.nak(px4 ? FtpError::no_sessions : FtpError::invalid_session));
    }
    FtpPacket ack = request.ack();
    if (request.opens()) {
      session = ack.session = px4 ? 0 : request.session;
      ack.set_number(100'000);
      return reply(ack);
    }
    if (request.session != session) return reply(request.nak(FtpError::invalid_session));
    if (request.opcode == FtpOpcode::terminate) {
      session.reset();
      return reply(ack);
    }
    const bool is_burst = request.opcode == FtpOpcode::burst;
    for (; ack.offset < content.size(); ack.offset += ack.size, ++ack.sequence) {
      ack.size =
          std::min<std::size_t>(px4 && is_burst ? 239 : request.size, content.size() - ack.offset);
      std::copy_n(&content[ack.offset], ack.size, ack.data.begin());
      reply(ack);
      if (!is_burst) return;
    }
    reply(request.nak(FtpError::end_of_file));  // Without burst-complete, or the end's offset.
  }

  void reply(const FtpPacket& packet) {
    link.vehicle().send(Channel::any, packet.to(VirtualLink::to_ground));
  }

  VirtualLink& link;
  bool px4;
  Content content = noise(239 * 20);
  std::optional<std::uint8_t> session;
  Instant last_reply = link.now();
  Script script{link.vehicle(), ids_of<msg::FileTransferProtocol>(),
                [this](wire::Frame frame, const Peer&) { answer(*FtpPacket::from(frame)); }};
};

TEST(AutopilotFtp, TakesTheServersSessionAndChunkSize) {
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    VirtualLink link({.loss = 0.2, .seed = seed});
    const OneSessionServer server(link, seed % 2 == 0);
    FtpClient client(link.ground(), VirtualLink::to_vehicle, {.chunk_size = 110});
    link.filter =
        [&](wire::Frame frame) {  // These servers replay nothing, so the open gets through.
          link.conditions.loss =
              FtpPacket::from(frame)->request == FtpOpcode::open_to_read ? 0 : 0.2;
          return true;
        };
    const auto read = link.await<Content>([&](const auto& then) { client.read("f", then); });
    EXPECT_EQ(read.value, server.content) << seed << read;
    EXPECT_THAT(read.message, HasSubstr("no CRC32"));
  }
}

TEST(AutopilotFtp, WaitsQuietlyForAnAbandonedFileButTakesNoneAway) {
  for (const bool is_px4 : {false, true}) {
    VirtualLink link;
    OneSessionServer server(link, is_px4);
    server.session = 0;
    FtpClient client(link.ground(), VirtualLink::to_vehicle);
    const auto read = link.await<Content>([&](const auto& then) { client.read("f", then); });
    EXPECT_EQ(read.cause, is_px4 ? FailureKind::busy : FailureKind::none);
  }
}

TEST(RecordedLogs, ListsFromOneAndDownloadsWithoutATerminator) {
  SKIP_WITHOUT_SHARED();
  VirtualLink link;
  RecordedVehicle vehicle(link.vehicle(), recorded_frames("log_download.tlog"));
  vehicle.matches = [](wire::Frame recorded, wire::Frame request) {
    const auto ours = request.as<msg::LogRequestData>();
    return !ours || ours->ofs == recorded.as<msg::LogRequestData>()->ofs;
  };
  const LogClient client(link.ground(), VirtualLink::to_vehicle);
  const auto listed =
      link.await<std::vector<autopilot::ListedLog>>([&](const auto& then) { client.list(then); });
  ASSERT_EQ(listed.value, (std::vector<autopilot::ListedLog>{{1, 499712, 1798189941}}));

  // The recording holds only the log's beginning, and its ending on a full chunk is no success.
  const auto local = make_memory_storage();
  const auto done = link.await<Transferred>(
      [&](const auto& then) { client.download(listed.value[0], local, "1.bin", then); });
  EXPECT_EQ(done.cause, FailureKind::no_answer);
  EXPECT_EQ(stored(*local, "1.bin.part"), recorded_file("log_download.first45000.bin"));
}

TEST(AutopilotLogs, FillsGapsFromAServerThatIgnoresRequestsWhileItSends) {
  VirtualLink link({.loss = 0.05, .round_trip = 200ms, .bytes_per_s = 5760});
  const Content content = noise(200'000);
  Instant busy_until{};
  const Script vehicle(
      link.vehicle(), ids_of<msg::LogRequestList, msg::LogRequestData>(),
      [&](wire::Frame frame, const Peer& from) {
        if (link.now() < busy_until) return;
        const auto request = frame.as<msg::LogRequestData>();
        if (!request) return link.vehicle().send(from.channel, msg::LogEntry{1, 1, 1, 0, 200'000});
        busy_until = link.now() - 19ms;
        for (msg::LogData chunk{1, request->ofs, 90};
             chunk.count == 90 && chunk.ofs < request->ofs + request->count; chunk.ofs += 90) {
          chunk.count = std::clamp(200'000 - static_cast<int>(chunk.ofs), 0, 90);
          if (chunk.count > 0) std::copy_n(&content[chunk.ofs], chunk.count, chunk.data.begin());
          link.vehicle().send(from.channel, chunk);
          busy_until += 19ms;
        }
      });
  const auto local = make_memory_storage();
  const LogClient client(link.ground(), VirtualLink::to_vehicle);
  EXPECT_TRUE(
      link.await<Transferred>([&](const auto& then) { client.download({1}, local, "log", then); }));
  EXPECT_EQ(stored(*local, "log"), content);
  EXPECT_GT(200'000 / to_seconds(link.elapsed()) / 5760, 0.65);
}

TEST(AutopilotLogs, WaitsForAnEraseThatEachRequestWouldBeginAgain) {
  VirtualLink link;
  std::optional<Instant> erased_at;
  const Script vehicle(link.vehicle(), ids_of<msg::LogRequestList, msg::LogErase>(),
                       [&](wire::Frame frame, const Peer& from) {
                         if (frame.is<msg::LogErase>()) {
                           erased_at = link.now() + 25s;
                         } else if (erased_at && link.now() >= *erased_at) {
                           link.vehicle().send(from.channel, msg::LogEntry{1, 1, 1, 9, 4096});
                         } else {
                           link.vehicle().send(
                               from.channel, msg::LogEntry{1, 1, 1, 0, erased_at ? 0U : 500'000U});
                         }
                       });
  const LogClient client(link.ground(), VirtualLink::to_vehicle);
  EXPECT_TRUE(link.await([&](const auto& then) { client.erase(then); }));
  EXPECT_GE(link.elapsed(), 25s);
}

TEST(RecordedTime, TakesAnswersWithoutATargetButNotTheVehiclesOwnRequests) {
  SKIP_WITHOUT_SHARED();
  VirtualLink link;
  RecordedVehicle vehicle(link.vehicle(), recorded_frames("timesync.tlog"));
  vehicle.matches = [](wire::Frame, wire::Frame) { return true; };
  vehicle.adapt = [](wire::Frame reply, wire::Frame, wire::Frame request) {
    auto sync = reply.as<msg::Timesync>();
    if (!sync || sync->tc1 == 0) return Packet(*reply.spec(), reply.payload());
    EXPECT_EQ(reply.target(), wire::Address{});
    sync->ts1 = request.as<msg::Timesync>()->ts1;
    return Packet(*sync);
  };
  const TimeClient client(link.ground(), VirtualLink::to_vehicle);
  const auto done = link.await<ClockEstimate>([&](const auto& then) { client.measure(5, then); });
  EXPECT_NEAR(to_seconds(done.value.their_time(link.now())), 108.863, 0.02);
}

TEST(RecordedText, JoinsALongWarning) {
  SKIP_WITHOUT_SHARED();
  VirtualLink link;
  std::vector<std::string> texts;
  const TextReceiver receiver(link.ground(),
                              [&](const StatusText& text) { texts.push_back(text.text); });
  for (const auto& frame : recorded_frames("intervals.tlog"))
    link.ground().receive(frame.frame(), Channel::any);
  EXPECT_THAT(texts,
              Contains("Requested rate for message ID 30 too fast. Increase SCHED_LOOP_RATE"));
}

}  // namespace
}  // namespace mavloom::test
