#include "mavloom/log/recorder.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>

#include "fake_disk.hpp"
#include "log/recording/recording.hpp"
#include "support/files.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::log {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::SizeIs;

class RecorderTest : public testing::Test {
 protected:
  static constexpr std::size_t record_size = 29;

  void open_on(std::unique_ptr<Disk> on) {
    recorder = open_recorder(
                   config, [this](std::string notice) { notices.push_back(std::move(notice)); },
                   std::move(on))
                   .value();
  }
  void open() { open_on(make_system_disk()); }
  void open_fake() { open_on(std::make_unique<test::FakeDisk>(disk)); }

  void write(std::size_t count, const test::RawFrame& raw = {}) {
    const auto bytes = raw.bytes();
    for (std::size_t i = 0; i < count; ++i, time += 100ms) {
      recorder->write({bytes.data(), nullptr}, time);
    }
  }
  RecordingStatus write_through(std::size_t count) {
    write(count);
    recorder->flush();
    return recorder->status();
  }

  // How many records each file holds, once the recorder has closed.
  std::vector<double> close_and_count() {
    recorder.reset();
    std::vector<double> counts;
    for (const auto& path : test::list_folder(config.folder)) {
      counts.push_back(static_cast<double>(test::read_bytes(path).size()) / record_size);
    }
    return counts;
  }

  std::string old_name(int number) const {
    return config.folder + "/mavloom-0000" + std::to_string(number) + "-2020-01-01_00-00-00Z.tlog";
  }

  test::TempFolder temp;
  RecordingConfig config{.folder = temp.path("new/logs")};
  test::DiskState disk;
  WallTime time{std::chrono::microseconds(test::TlogBuilder::start_us)};
  std::vector<std::string> notices;
  std::unique_ptr<Recorder> recorder;
};

TEST_F(RecorderTest, WritesEveryFrameBehindItsStampWithTheLinkBitsClear) {
  open();
  time += 3us;
  test::TlogBuilder expected;
  for (const test::RawFrame& raw : {test::RawFrame{}, {.v1 = true}, {.is_signed = true}}) {
    write(1, raw);
    expected.add(raw);
  }
  recorder.reset();
  const std::string path = config.folder + "/mavloom-00000-2023-11-14_22-13-20Z.tlog";
  ASSERT_THAT(test::list_folder(config.folder), ElementsAre(path));
  EXPECT_EQ(test::read_bytes(path), expected.bytes);
  EXPECT_THAT(notices, ElementsAre("recording to " + path));
}

TEST_F(RecorderTest, OneFrameReachesTheDiskUnasked) {
  std::promise<void> written;
  disk.before_write = [&] { written.set_value(); };
  open_fake();
  write(1);
  EXPECT_EQ(written.get_future().wait_for(1min), std::future_status::ready);
  recorder.reset();
}

TEST_F(RecorderTest, LeavesNoFileWithoutFrames) {
  open();
  EXPECT_THAT(close_and_count(), IsEmpty());
}

TEST_F(RecorderTest, RefusesAFolderThatCannotHoldFiles) {
  config.folder = temp.write("file", "");
  const auto opened = Recorder::open(config, nullptr);
  ASSERT_FALSE(opened);
  EXPECT_EQ(opened.error().message, "cannot record in " + config.folder + ": Not a directory");
}

TEST_F(RecorderTest, NeverRecordsASigningKey) {
  open();
  write(1, {.id = 256, .crc_extra = 71});
  const RecordingStatus status = write_through(2);
  EXPECT_EQ(status.frames_withheld, 1);
  EXPECT_EQ(status.frames_written, 2);
  EXPECT_THAT(close_and_count(), ElementsAre(2));
}

TEST_F(RecorderTest, RotatesBySizeBetweenRecords) {
  config.max_file_bytes = 3 * record_size + 10;
  open();
  EXPECT_EQ(write_through(7).files, 3);
  EXPECT_THAT(close_and_count(), ElementsAre(3, 3, 1));
}

TEST_F(RecorderTest, ALimitBelowOneRecordLosesNothing) {
  config.max_file_bytes = 1;
  open();
  write(2);
  EXPECT_THAT(close_and_count(), ElementsAre(1, 1));
}

TEST_F(RecorderTest, RotatesByDurationThoughTheClockIsSetBack) {
  config.max_file_duration = 1s;
  open();
  write(15);
  time -= 24h;
  write(10);
  EXPECT_THAT(close_and_count(), ElementsAre(10, 11, 4));
}

TEST_F(RecorderTest, FollowsArmingWithAFileAFlight) {
  config.while_armed = true;
  open();
  for (const std::size_t frames : {2, 0, 3}) {
    write(5);
    recorder->set_armed(true);
    write(frames);
    recorder->set_armed(false);
  }
  const RecordingStatus status = write_through(5);
  EXPECT_EQ(status.path, "");
  EXPECT_EQ(status.frames_dropped, 0);
  EXPECT_THAT(close_and_count(), ElementsAre(2, 3));
}

TEST_F(RecorderTest, NumbersOnFromMavlinkRoutersFilesAndFinishesReadOnly) {
  temp.write("new/logs/00041-2020-01-01_00-00-00.bin", "x");
  config.numbered = true;
  open();
  const std::string path = write_through(1).path;
  EXPECT_THAT(path, MatchesRegex(".*/00042-2023-11-1[45]_..-..-20.tlog"));
  recorder.reset();
  struct stat status{};
  ASSERT_EQ(::stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0222U, 0);
}

TEST_F(RecorderTest, DeletesOnlyItsOwnOldestFiles) {
  std::vector<std::string> kept;
  for (const char* name : {"00000-2020-01-01_00-00-00.tlog", "flight.tlog", "mavloom-00000-x.tlog",
                           "mavloom-00000-2020-01-01_00-00-00Z.tlog.keep"}) {
    kept.push_back(temp.write(std::string("new/logs/") + name, "x"));
  }
  config.max_files = 2;
  open();
  for (int i = 0; i < 3; ++i) {
    time -= 1h;
    const std::string path = write_through(1).path;
    if (i > 0) kept.push_back(path);
    recorder.reset();
    open();
  }
  EXPECT_THAT(test::list_folder(config.folder), testing::UnorderedElementsAreArray(kept));
}

TEST_F(RecorderTest, TwoRecordersShareAFolderWithoutHarm) {
  config.max_files = 1;
  open();
  write_through(1);
  const auto first = std::move(recorder);
  open();
  write_through(2);
  EXPECT_THAT(close_and_count(), ElementsAre(1, 2));
}

TEST_F(RecorderTest, BeginsAgainWhenItsFolderIsRemoved) {
  open();
  ASSERT_EQ(::unlink(write_through(1).path.c_str()), 0);
  ASSERT_EQ(::rmdir(config.folder.c_str()), 0);
  write(2);
  EXPECT_THAT(close_and_count(), ElementsAre(2));
  EXPECT_THAT(notices, Contains(HasSubstr("was deleted while")));
}

TEST_F(RecorderTest, AFullDiskKeepsWholeRecordsAndRecordingResumes) {
  disk.capacity = 3 * record_size + 11;
  open_fake();
  write_through(5);
  RecordingStatus status = write_through(2);
  EXPECT_EQ(status.frames_written, 3);
  EXPECT_EQ(status.frames_dropped, 4);
  EXPECT_TRUE(status.failing);
  EXPECT_THAT(disk.files.at(status.path), SizeIs(3 * record_size));

  disk.capacity *= 10;
  status = write_through(2);
  EXPECT_FALSE(status.failing);
  EXPECT_EQ(status.bytes, 5 * record_size);
  EXPECT_THAT(disk.files.at(status.path), SizeIs(status.bytes));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("recording to"), HasSubstr("No space left"),
                                   "recording again, after dropping 4 frames"));
}

TEST_F(RecorderTest, AFailingDiskLeavesNoEmptyFilesAndCostsNoOldOnes) {
  config.max_files = 1;
  disk.files[old_name(0)].resize(10);
  disk.write_error = EIO;
  open_fake();
  write_through(1);
  EXPECT_EQ(write_through(1).frames_dropped, 2);
  EXPECT_THAT(disk.files, ElementsAre(testing::Key(old_name(0))));
  disk.write_error = 0;
  EXPECT_EQ(write_through(1).frames_written, 1);
}

TEST_F(RecorderTest, AFailedSyncIsReportedAndEndsTheFile) {
  Recording recording(config, nullptr, std::make_unique<test::FakeDisk>(disk));
  recording.write(test::TlogBuilder().add().bytes);
  disk.sync_error = EIO;
  recording.sync();
  EXPECT_THAT(recording.status().last_error, HasSubstr("Input/output error"));
  EXPECT_EQ(recording.status().path, "");
}

TEST_F(RecorderTest, AStuckDiskNeverHoldsUpTheCaller) {
  std::promise<void> stuck;
  std::promise<void> freed;
  bool is_first = true;
  disk.before_write = [&] {
    if (!std::exchange(is_first, false)) return;
    stuck.set_value();
    freed.get_future().wait();
  };
  open_fake();
  write(1);
  stuck.get_future().wait();
  constexpr std::size_t fitting = Recorder::queue_bytes / record_size;
  write(fitting + 100);
  EXPECT_EQ(recorder->status().frames_dropped, 100);
  EXPECT_TRUE(recorder->status().failing);

  freed.set_value();
  recorder->flush();
  const RecordingStatus status = write_through(1);
  EXPECT_EQ(status.frames_written, fitting + 2);
  EXPECT_EQ(status.frames_dropped, 100);
  EXPECT_FALSE(status.failing);
  EXPECT_THAT(notices, Contains(HasSubstr("too slow")));
}

TEST_F(RecorderTest, PausesRatherThanTakeTheSpaceThatIsToStayFree) {
  disk.capacity = 1000;
  disk.files[old_name(0)].resize(500);
  config.min_free_bytes = 500 - record_size;
  open_fake();
  EXPECT_EQ(write_through(1).frames_written, 1);
  EXPECT_EQ(write_through(1).frames_dropped, 1);
  EXPECT_EQ(disk.files.erase(old_name(0)), 1);
  EXPECT_EQ(write_through(1).frames_written, 2);
}

TEST_F(RecorderTest, DeletesNoMoreThanMakesRoom) {
  disk.capacity = 1000;
  for (const int number : {1, 2, 3}) disk.files[old_name(number)].resize(300);
  config.min_free_bytes = 500;
  config.delete_old = true;
  open_fake();
  const std::string path = write_through(1).path;
  EXPECT_THAT(disk.files, ElementsAre(testing::Key(old_name(3)), testing::Key(path)));
}

TEST_F(RecorderTest, DeletesNothingIfThatWouldNotMakeRoom) {
  disk.capacity = 1000;
  disk.files[old_name(1)].resize(100);
  config.min_free_bytes = 500;
  config.delete_old = true;
  open_fake();
  write_through(10);
  disk.files[config.folder + "/video.mp4"].resize(600);
  EXPECT_EQ(write_through(1).frames_dropped, 1);
  EXPECT_THAT(disk.files, SizeIs(3));
}

}  // namespace
}  // namespace mavloom::log
