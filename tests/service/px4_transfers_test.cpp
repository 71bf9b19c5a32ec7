// The clients against what PX4 was recorded to answer.

#include <gmock/gmock.h>

#include <map>

#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/time/server.hpp"
#include "service/support/recorded_ftp.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using namespace service;

TEST(RecordedPx4Logs, TheNewestIsNotTheLastIdAndALogEndsWithoutAnEmptyChunk) {
  SKIP_WITHOUT_SHARED();
  VirtualLink link;
  const auto frames = recorded_px4_frames("logs.tlog");
  RecordedVehicle vehicle(link.vehicle(), frames);
  vehicle.matches = [](wire::Frame, wire::Frame request) {
    return !request.is<msg::LogRequestData>();
  };
  // Our ranges are not the recorded ones, so each request gets the recorded chunks that it covers.
  std::map<std::uint32_t, msg::LogData> chunks;
  for (const auto& frame : frames) {
    if (const auto chunk = frame.frame().as<msg::LogData>()) chunks[chunk->ofs] = *chunk;
  }
  const Script data(link.vehicle(), ids_of<msg::LogRequestData>(),
                    [&](wire::Frame frame, const Peer& from) {
                      const auto request = *frame.as<msg::LogRequestData>();
                      const auto end = chunks.lower_bound(request.ofs + request.count);
                      for (auto each = chunks.lower_bound(request.ofs); each != end; ++each) {
                        link.vehicle().send(from.channel, each->second);
                      }
                    });
  const LogClient client(link.ground(), VirtualLink::to_vehicle);
  const auto listed =
      link.await<std::vector<autopilot::ListedLog>>([&](const auto& then) { client.list(then); });
  ASSERT_EQ(listed.value,
            (std::vector<autopilot::ListedLog>{
                {1, 185790, 1798700689}, {2, 487846, 1798700704}, {0, 2876561, 1798700793}}));
  EXPECT_EQ(autopilot::newest_log(listed.value)->id, 0);

  const auto local = make_memory_storage();
  EXPECT_TRUE(link.await<Transferred>(
      [&](const auto& then) { client.download(listed.value[0], local, "log", then); }));
  EXPECT_EQ(stored(*local, "log"), read_bytes(shared_path("px4/protocol/logs_downloaded.ulg")));
}

TEST(RecordedPx4Logs, WithoutLogsItSendsOnlyHeartbeats) {
  SKIP_WITHOUT_SHARED();
  VirtualLink link;
  RecordedVehicle vehicle(link.vehicle(), recorded_px4_frames("logs_none.tlog"));
  const LogClient client(link.ground(), VirtualLink::to_vehicle);
  const auto list = [&](const auto& then) { client.list(then); };
  EXPECT_EQ(link.await<std::vector<autopilot::ListedLog>>(list).cause, FailureKind::no_answer);

  const TimeServer clock(link.vehicle(), link.now());
  const auto listed = link.await<std::vector<autopilot::ListedLog>>(list);
  EXPECT_TRUE(listed && listed.value.empty()) << listed;
  EXPECT_TRUE(link.await([&](const auto& then) { client.erase(then); }));
}

// Here PX4 gives "exists", left over from making a folder twice, for the end of the file.
TEST(RecordedPx4Ftp, ReadsAFileWhoseEndComesAsAStaleError) {
  SKIP_WITHOUT_SHARED();
  auto frames = recorded_px4_frames("ftp.tlog");
  std::erase_if(frames, [](const wire::FrameBuffer& frame) {
    const auto packet = FtpPacket::from(frame.frame());
    return packet && packet->request == FtpOpcode::open_to_read && !packet->is_ack();
  });
  RecordedFtp ftp(std::move(frames));
  const auto read = ftp.read("d/a.bin");
  ASSERT_TRUE(read && read.message.empty()) << read;
  ASSERT_EQ(read.value.size(), 1000U);
  EXPECT_EQ(read.value[999], 999 * 7 % 256);
}

TEST(RecordedPx4Ftp, AStaleErrorForASecondOpenMeansBusy) {
  SKIP_WITHOUT_SHARED();
  RecordedFtp ftp(recorded_px4_frames("ftp.tlog"));
  ftp.vehicle.matches = [](wire::Frame recorded, wire::Frame request) {
    constexpr std::uint16_t second_open = 419;
    EXPECT_EQ(FtpPacket::from(request)->opcode, FtpOpcode::open_to_read);
    return FtpPacket::from(recorded)->sequence == second_open;
  };
  EXPECT_EQ(ftp.read("d/a.bin").cause, FailureKind::busy);
}

TEST(RecordedPx4Ftp, AnUploadIsWrittenBesideItsNameAndRenamed) {
  SKIP_WITHOUT_SHARED();
  RecordedFtp ftp(recorded_px4_frames("ftp.tlog"));
  std::string renamed;
  ftp.vehicle.matches = [&](wire::Frame recorded, wire::Frame request) {
    const FtpPacket theirs = *FtpPacket::from(recorded);
    const FtpPacket ours = *FtpPacket::from(request);
    if (ours.opcode == FtpOpcode::rename) renamed = ours.text();
    return theirs.opcode == ours.opcode && theirs.offset == ours.offset &&
           (ours.opcode != FtpOpcode::open_to_read || theirs.text() == "nope");
  };
  Content content(1000);
  for (std::size_t i = 0; i < content.size(); ++i) content[i] = i * 7 % 256;
  const auto written =
      ftp.link.await<Transferred>([&](const auto& then) { ftp.client.write("a", content, then); });
  EXPECT_TRUE(written && written.message.empty()) << written;
  EXPECT_EQ(renamed, std::string("a.1741c27f.part") + '\0' + "a");
}

}  // namespace
}  // namespace mavloom::test
