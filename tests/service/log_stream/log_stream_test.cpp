#include <gmock/gmock.h>

#include <future>

#include "log/recording/fake_disk.hpp"
#include "log/recording/stream_recorder.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/logging_data.hpp"
#include "mavloom/messages/remote_log_data_block.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/log_stream/receiver.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "mavloom/wire/pack.hpp"
#include "node/hub/service_host.hpp"
#include "node/recording/flight_stack_log.hpp"
#include "service/support/stored.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

Content ulog_record(char type, std::size_t size, std::uint64_t seed) {
  Content record = noise(size + 3, seed);
  record[0] = size % 256;
  record[1] = size / 256;
  record[2] = type;
  return record;
}

Content ulog_header() {
  Content header = {'U', 'L', 'o', 'g', 1, 0x12, 0x35, 1, 0, 0, 0, 0, 0, 0, 0, 0};
  for (const std::uint8_t byte : ulog_record('F', 400, 0)) header.push_back(byte);
  return header;
}

// A flight stack that sends the same beginning in either format.
struct FlightStack {
  explicit FlightStack(Host& host)
      : commands(host),
        ulog(host, commands, {[this] { ulog.write(ulog_header(), UlogSender::Delivery::sure); }}),
        remote(host, {[this] { remote.write(dataflash); }}) {}

  bool is_streaming() const { return ulog.is_streaming() || remote.is_streaming(); }

  Content dataflash = noise(2000);
  CommandServer commands;
  UlogSender ulog;
  RemoteLogSender remote;
};

struct StreamPair {
  explicit StreamPair(LogFormat format, const Conditions& conditions = {})
      : link(conditions),
        receiver(
            link.ground(), VirtualLink::to_vehicle, format,
            {[this] { logs.emplace_back(); },
             [this](wire::Bytes bytes) {
               logs.back().insert(logs.back().end(), bytes.begin(), bytes.end());
             },
             [this] { ++ends; }, [this](std::string_view why) { troubles.emplace_back(why); }}) {
    receiver.start();
  }

  bool run_until_last_is(const Content& log) {
    return link.run_until(
        [&] { return !logs.empty() && logs.back().size() >= log.size() && logs.back() == log; },
        90s);
  }

  VirtualLink link;
  std::optional<FlightStack> stack{link.vehicle()};
  std::vector<Content> logs;
  std::vector<std::string> troubles;
  int ends = 0;
  LogStreamReceiver receiver;
};

TEST(LogStreamSeeds, RemoteLogArrivesWhole) {
  over_many_links([](const Conditions& conditions) {
    StreamPair pair(LogFormat::dataflash, conditions);
    const bool is_whole = pair.run_until_last_is(pair.stack->dataflash);
    for (const Content& log : pair.logs) {
      EXPECT_TRUE(std::equal(log.begin(), log.end(), pair.stack->dataflash.begin()));
    }
    return is_whole;
  });
}

TEST(LogStreamSeeds, UlogKeepsWholeRecordsInOrderAndMarksEachGap) {
  std::vector<Content> sent(12);
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = ulog_record('D', i * i * 3 + 1, i);
  const Content header = ulog_header();
  over_many_links([&](const Conditions& conditions) {
    StreamPair pair(LogFormat::ulog, conditions);
    if (!pair.run_until_last_is(header)) return false;
    for (const Content& record : sent) pair.stack->ulog.write(record, UlogSender::Delivery::fast);
    pair.link.run_for(6s);

    const Content& log = pair.logs.back();
    auto next = sent.begin();
    bool is_after_dropout = false;
    for (const auto* at = log.data() + header.size(); at < log.data() + log.size();) {
      const Content record(at, at + 3 + at[0] + 256 * at[1]);
      at += record.size();
      if (record[2] != 'O') {
        if (is_after_dropout) next = std::find(next, sent.end(), record);
        EXPECT_TRUE(next != sent.end() && *next == record);
        if (next != sent.end()) ++next;
      }
      is_after_dropout = record[2] == 'O';
    }
    return true;
  });
}

TEST(LogStream, NeitherStartsNorStopsTheLogsOfEverySystem) {
  for (const LogFormat format : {LogFormat::ulog, LogFormat::dataflash}) {
    StreamPair pair(format);
    std::vector<std::string> troubles;
    {
      LogStreamReceiver of_all(
          pair.link.ground(), Peer{}, format,
          {.on_begin = [] { FAIL(); },
           .on_trouble = [&](std::string_view why) { troubles.emplace_back(why); }});
      of_all.start();
      of_all.start();
      pair.link.run_for(3s);
    }
    pair.link.run_for(1s);
    EXPECT_THAT(troubles, ElementsAre(HasSubstr("one system")));
    EXPECT_TRUE(pair.stack->is_streaming());
    EXPECT_EQ(pair.logs.size(), 1);
  }
}

TEST(LogStream, TakesBlocksFromArduPilotsLogComponentOnly) {
  for (const std::uint32_t system : {1, 2}) {
    StreamPair pair(LogFormat::dataflash, {.loss = 1});
    wire::Encoder encoder({system, 155});
    const Packet block = msg::RemoteLogDataBlock{255, 190};
    pair.link.ground().receive(encoder.pack(block.spec(), block.payload()).frame(), Channel::any);
    EXPECT_EQ(pair.receiver.is_receiving(), system == 1);
  }
}

TEST(LogStream, ABlockTooFarAheadEndsTheLog) {
  StreamPair pair(LogFormat::dataflash, {.loss = 1});
  wire::Encoder encoder({1, 155});
  const auto troubles_after = [&](std::uint32_t number) {
    const msg::RemoteLogDataBlock block{255, 190, msg::MavRemoteLogDataBlockCommands{number}};
    pair.link.ground().receive(encoder.pack(block).frame(), Channel::any);
    return pair.troubles;
  };
  troubles_after(0);
  EXPECT_THAT(troubles_after(8193), ElementsAre());
  EXPECT_THAT(troubles_after(8194), ElementsAre(HasSubstr("more than 8192 blocks")));
}

TEST(LogStream, UlogSequenceWraps) {
  StreamPair pair(LogFormat::ulog);
  ASSERT_TRUE(pair.run_until_last_is(ulog_header()));
  const Content record = ulog_record('D', 249 * 200 - 3, 1);
  for (int i = 0; i < 330; ++i) {
    ASSERT_TRUE(pair.stack->ulog.write(record, UlogSender::Delivery::fast));
    pair.link.run_for(20ms);
  }
  EXPECT_EQ(pair.logs.back().size(), ulog_header().size() + 330 * record.size());
  EXPECT_EQ(pair.receiver.lost_messages(), 0U);
}

TEST(LogStream, BeginsAnewAfterARebootAndStopsWhenAsked) {
  for (const LogFormat format : {LogFormat::ulog, LogFormat::dataflash}) {
    StreamPair pair(format);
    pair.link.run_for(1s);
    pair.stack.emplace(pair.link.vehicle());
    pair.link.run_for(14s);
    ASSERT_EQ(pair.logs.size(), 2U);
    EXPECT_EQ(pair.logs[0], pair.logs[1]);
    EXPECT_THAT(pair.troubles, ElementsAre(HasSubstr("stopped sending")));

    // The first stop is lost, and more data draws another.
    pair.link.conditions.loss = 1;
    pair.receiver.stop();
    pair.link.conditions.loss = 0;
    pair.link.run_for(2s);
    EXPECT_TRUE(pair.stack->is_streaming());
    pair.stack->ulog.write(ulog_record('D', 9, 1), UlogSender::Delivery::fast);
    pair.stack->remote.write(noise(200));
    pair.link.run_for(2s);
    EXPECT_FALSE(pair.stack->is_streaming());
    EXPECT_EQ(pair.ends, 2);
    EXPECT_EQ(pair.logs[0], pair.logs[1]);
  }
}

TEST(LogStream, SendersRefuseWhatTheyCannotHoldAndDropASilentStation) {
  for (const LogFormat format : {LogFormat::ulog, LogFormat::dataflash}) {
    StreamPair pair(format);
    const auto write = [&](std::size_t size) {
      return pair.stack->ulog.write(Content(size), UlogSender::Delivery::sure) ||
             pair.stack->remote.write(Content(size));
    };
    EXPECT_FALSE(write(400));
    pair.link.run_for(1s);
    pair.link.conditions.loss = 1;
    EXPECT_FALSE(write(log_sender_buffer_bytes + 1));
    EXPECT_TRUE(write(400));
    pair.link.run_for(21s);
    EXPECT_FALSE(pair.stack->is_streaming());
  }
}

// A router and an autopilot on one simulated loop.
struct LoggedFlight {
  explicit LoggedFlight(msg::MavAutopilot autopilot) {
    EXPECT_TRUE(router.add_link("udpin:127.0.0.1:14550"));
    EXPECT_TRUE(aircraft.add_link("udpout:127.0.0.1:14550"));
    beating = loop.every(1s, [this, autopilot] {
      services.component().send(msg::Heartbeat{
          .type = msg::MavType::quadrotor,
          .autopilot = autopilot,
          .base_mode = is_armed ? msg::MavModeFlag::safety_armed : msg::MavModeFlag{}});
    });
  }

  void start(node::FlightStackLogConfig config,
             std::unique_ptr<log::Disk> disk = log::make_system_disk()) {
    config.folder = folder.path();
    const auto keep = [this](const node::Notice& notice) { notices.push_back(notice.text); };
    log = node::start_flight_stack_log(router, config, keep, std::move(disk)).value();
  }

  void fly() {
    for (const bool armed : {true, false}) {
      is_armed = armed;
      loop.run_for(3s);
      EXPECT_EQ(stack.is_streaming(), armed);
    }
  }

  TempFolder folder;
  node::EventLoop loop = node::EventLoop::simulated();
  node::Hub router{loop};
  node::Hub aircraft{loop};
  node::ServiceHost services{aircraft, {1, 1}};
  FlightStack stack{services.host()};
  bool is_armed = false;
  node::Subscription beating;
  std::vector<std::string> notices;
  std::unique_ptr<node::FlightStackLog> log;
};

TEST(FlightStackLog, TellsTheFormatFromTheHeartbeat) {
  for (const auto autopilot : {msg::MavAutopilot::px4, msg::MavAutopilot::ardupilotmega}) {
    const bool is_px4 = autopilot == msg::MavAutopilot::px4;
    LoggedFlight flight(autopilot);
    flight.start({});
    flight.loop.run_for(3s);
    flight.log.reset();
    flight.loop.run_for(1s);
    EXPECT_FALSE(flight.stack.is_streaming());
    const auto files = list_folder(flight.folder.path());
    ASSERT_THAT(files, ElementsAre(MatchesRegex(is_px4 ? ".*/00000-[-_0-9]+\\.ulg"
                                                       : ".*/00000-[-_0-9]+\\.bin")));
    EXPECT_EQ(read_bytes(files[0]), is_px4 ? ulog_header() : flight.stack.dataflash);
  }
}

TEST(FlightStackLog, KeepsAFileAFlightAndOnlyTheNewest) {
  LoggedFlight flight(msg::MavAutopilot::generic);
  const std::string other = flight.folder.write("00000-2020-01-01_00-00-00.tlog", "t");
  flight.start({.while_armed = true, .format = LogFormat::ulog, .max_files = 2});
  for (int i = 0; i < 3; ++i) flight.fly();
  flight.log.reset();
  EXPECT_THAT(list_folder(flight.folder.path()),
              ElementsAre(other, HasSubstr("/00002-"), HasSubstr("/00003-")));
}

TEST(FlightStackLog, AsksNoOtherSystemAndNoUnknownAutopilot) {
  LoggedFlight other(msg::MavAutopilot::px4);
  other.start({.system = 2});
  other.loop.run_for(5s);
  EXPECT_FALSE(other.stack.is_streaming());

  LoggedFlight unknown(msg::MavAutopilot::generic);
  unknown.start({});
  unknown.loop.run_for(5s);
  EXPECT_FALSE(unknown.stack.is_streaming());
  EXPECT_THAT(unknown.notices, ElementsAre(HasSubstr("MavlinkDialect")));
}

TEST(FlightStackLog, GoesOnBesideAStuckDiskAndThenBeginsANewLog) {
  DiskState disk;
  std::promise<void> mended;
  disk.before_write = [wait = mended.get_future().share()] { wait.wait(); };
  LoggedFlight flight(msg::MavAutopilot::px4);
  flight.start({}, std::make_unique<FakeDisk>(disk));
  flight.loop.run_for(3s);
  const Content record = ulog_record('D', 60'000, 1);
  while (flight.stack.ulog.write(record, UlogSender::Delivery::fast)) flight.loop.run_for(50ms);
  EXPECT_FALSE(flight.stack.is_streaming());
  EXPECT_TRUE(flight.log->status().failing);

  mended.set_value();
  while (flight.log->status().files == 0 || !flight.log->status().path.empty())
    std::this_thread::yield();
  flight.loop.run_for(13s);
  flight.log.reset();
  ASSERT_EQ(disk.files.size(), 2U);
  EXPECT_EQ((disk.files.begin()->second.size() - ulog_header().size()) % record.size(), 0U);
  EXPECT_EQ(disk.files.rbegin()->second, ulog_header());
}

TEST(StreamRecorder, MakesRoomAndEndsAFileAtTheFirstLoss) {
  DiskState disk{.capacity = 1000};
  disk.files["logs/00000-2020-01-01_00-00-00.ulg"] = Content(600);
  std::vector<std::string> notices;
  const auto recorder =
      log::StreamRecorder::open(
          {.folder = "logs", .min_free_bytes = 300, .delete_old = true, .numbered = true},
          [&](const std::string& text) { notices.push_back(text); },
          std::make_unique<FakeDisk>(disk))
          .value();
  recorder->begin({});
  for (const std::size_t size : {400, 400, 10}) {
    recorder->write(Content(size));
    recorder->flush();
  }
  EXPECT_TRUE(recorder->is_cut());
  ASSERT_EQ(disk.files.size(), 1U);
  EXPECT_EQ(disk.files.begin()->second.size(), 400U);
  EXPECT_THAT(notices, Contains(HasSubstr("cut short")));
  recorder->begin({});
  recorder->write(Content(10));
  recorder->flush();
  EXPECT_FALSE(recorder->is_cut());
  EXPECT_EQ(disk.files.size(), 2U);
}

}  // namespace
}  // namespace mavloom::test
