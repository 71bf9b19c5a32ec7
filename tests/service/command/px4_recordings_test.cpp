#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/command/client.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using msg::MavCmd;
using msg::MavFrame;
using testing::HasSubstr;

// Answers requests with the first state that a recording shows. When the command comes, it plays
// what PX4 sent after the recorded one, at the pace of its positions.
class Px4Playback final : public Service {
 public:
  Px4Playback(Host& host, std::string_view name, MavCmd id)
      : Service(host, ids_of<msg::CommandLong, msg::CommandInt>()),
        frames_(test::recorded_px4_frames(name)),
        id_(id) {}

  template <class Message>
  Message first() const {
    for (const wire::FrameBuffer& buffer : frames_) {
      const auto message = buffer.frame().as<Message>();
      if (message && buffer.frame().source().system == 1) return *message;
    }
    throw std::runtime_error("the recording lacks a message");
  }

  std::vector<msg::CommandInt> received;
  wire::MessageId withheld = msg::CommandInt::message_spec.id;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override {
    if (const auto command = frame.as<msg::CommandInt>()) {
      received.push_back(*command);
      const auto is_ack = [&](const wire::FrameBuffer& buffer) {
        const auto ack = buffer.frame().as<msg::CommandAck>();
        return ack && ack->command == id_;
      };
      next_ = static_cast<std::size_t>(std::ranges::find_if(frames_, is_ack) - frames_.begin());
      due_ = now();
    } else if (frame.as<msg::CommandLong>()->command == MavCmd::request_message && due_ == never) {
      send(from.channel, first<msg::HomePosition>());
      send(from.channel, first<msg::GlobalPositionInt>());
    }
  }

  Instant deadline() const override { return next_ < frames_.size() ? due_ : never; }

  void on_deadline() override {
    const wire::Frame frame = frames_[next_++].frame();
    if (frame.source().system != 1 || frame.id() == withheld) return;
    send(Channel::any, Packet(*frame.spec(), frame.payload()));
    if (frame.is<msg::GlobalPositionInt>()) due_ += std::chrono::milliseconds(200);
  }

  std::vector<wire::FrameBuffer> frames_;
  MavCmd id_;
  std::size_t next_ = 0;
  Instant due_ = never;
};

struct RecordedPx4Commands : testing::Test {
  void SetUp() override { SKIP_WITHOUT_SHARED(); }

  Outcome<msg::CommandAck> send(const Px4Playback& px4, const Command& command) {
    const RemoteComponent vehicle{test::VirtualLink::to_vehicle, px4.first<msg::Heartbeat>()};
    return link.await<msg::CommandAck>(
        [&](auto done) { CommandClient(link.ground(), vehicle).send(command, done); });
  }

  test::VirtualLink link;
};

TEST_F(RecordedPx4Commands, ARepositionGoesAsTheOneThatPx4FlewRightly) {
  const Px4Playback px4(link.vehicle(), "reposition.tlog", MavCmd::do_reposition);
  EXPECT_TRUE(send(px4, {MavCmd::do_reposition, {-1, 1, 0, NAN, 47.3979696, 8.5455915, 15.31}}));
  const auto recorded =
      test::recorded_px4_frames("reposition.tlog")[0].frame().as<msg::CommandInt>().value();
  ASSERT_EQ(px4.received.size(), 1);
  EXPECT_EQ(px4.received[0].frame, recorded.frame);
  EXPECT_EQ(px4.received[0].x, recorded.x);
  EXPECT_EQ(px4.received[0].y, recorded.y);
  EXPECT_NEAR(px4.received[0].z, recorded.z, 0.01);
}

TEST_F(RecordedPx4Commands, ARelativeFrameIsConvertedSincePx4FlewItIntoTheGround) {
  const Px4Playback px4(link.vehicle(), "reposition_relative_frame.tlog", MavCmd::do_reposition);
  EXPECT_TRUE(send(px4, {MavCmd::do_reposition,
                         {-1, 1, 0, NAN, 47.3980, 8.5460, 20},
                         MavFrame::global_relative_alt}));
  EXPECT_NEAR(px4.received.at(0).z, 509.432, 0.01);
  EXPECT_EQ(px4.received.at(0).frame, MavFrame::global);
}

TEST_F(RecordedPx4Commands, ATakeoffIsConfirmedByItsClimb) {
  const Px4Playback px4(link.vehicle(), "takeoff.tlog", MavCmd::nav_takeoff);
  EXPECT_TRUE(send(px4, {MavCmd::nav_takeoff, {0, 0, 0, 0, 0, 0, 12}}));
  EXPECT_GT(link.elapsed(), std::chrono::seconds(2));
  EXPECT_NEAR(px4.received.at(0).z, 501.5, 0.1);
  EXPECT_EQ(px4.received.at(0).x, INT32_MAX);
  EXPECT_EQ(px4.received.at(0).y, INT32_MAX);
}

TEST_F(RecordedPx4Commands, ATakeoffThatPx4IgnoresFailsWithItsReason) {
  const Px4Playback px4(link.vehicle(), "takeoff_zeros_alt10.tlog", MavCmd::nav_takeoff);
  const auto outcome = send(px4, Command::of(MavCmd::nav_takeoff, {10}));
  EXPECT_EQ(outcome.status, Status::failed);
  EXPECT_THAT(outcome.message, HasSubstr("Already higher than takeoff altitude"));
}

TEST_F(RecordedPx4Commands, ItsEventIsEnoughToFailThatTakeoff) {
  Px4Playback px4(link.vehicle(), "takeoff_zeros_alt10.tlog", MavCmd::nav_takeoff);
  px4.withheld = msg::Statustext::message_spec.id;
  EXPECT_THAT(send(px4, Command::of(MavCmd::nav_takeoff, {10})).message,
              HasSubstr("above that height already"));
}

TEST_F(RecordedPx4Commands, AHomeAtZeroIsNeitherSetNorUsedButCanBeMended) {
  const Px4Playback px4(link.vehicle(), "set_home_zeros.tlog", MavCmd::do_set_home);
  EXPECT_EQ(send(px4, Command::of(MavCmd::do_set_home)).cause, FailureKind::bad_request);
  EXPECT_THAT(send(px4, {MavCmd::do_set_home}).message, HasSubstr("0°N 0°E"));
  EXPECT_EQ(send(px4, {MavCmd::do_reposition, {-1, 1, 0, NAN, 47.3980, 8.5460, 20}}).cause,
            FailureKind::not_found);
  EXPECT_TRUE(px4.received.empty());
  EXPECT_TRUE(send(
      px4, {MavCmd::do_set_home, {0, 0, 0, NAN, 47.397743, 8.545594, 489.4}, MavFrame::global}));
}

}  // namespace
}  // namespace mavloom::service
