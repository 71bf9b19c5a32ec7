#include <random>

#include "mavloom/signing/key.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

class WrongKey : public HubBench {
 protected:
  struct Signer {
    explicit Signer(const char* passphrase)
        : state(signing::key_from_passphrase(passphrase), signing::sha256, {}) {}

    wire::SigningState state;
    std::uint8_t sequence = 0;
  };

  ByteVector next_frame(Signer& signer) {
    const auto now = wire::timestamp_from_unix(net.wall_time().time_since_epoch().count());
    const auto frame = frame_of(msg::Attitude{.yawspeed = 1}, autopilot, signer.sequence++);
    return bytes_of(signer.state.sign(frame.frame(), 0, now));
  }

  /// Sends frames in packets that ignore their boundaries, as a radio does, and loses some.
  void send_through_a_radio(Signer& signer, int packets) {
    constexpr std::ptrdiff_t packet_size = 118;
    ByteVector waiting;
    repeat(packets, 20ms, [&](int) {
      while (std::ssize(waiting) < packet_size) append(waiting, next_frame(signer));
      if (random() % 5 != 0) sender.probe.send(wire::Bytes(waiting).first(packet_size));
      waiting.erase(waiting.begin(), waiting.begin() + packet_size);
    });
  }

  std::size_t warnings() const { return notices_with("another key"); }

  TempFolder folder;
  FarEnd& sender = connect("radio", "key=" + folder.write("key", "passphrase=test\n"));
  Signer right{"test"};
  Signer wrong{"other"};
  std::mt19937 random{1};
};

TEST_F(WrongKey, IsNotBlamedForLostPackets) {
  send_through_a_radio(right, 2000);
  EXPECT_GT(statistics("radio").in.dropped(DropReason::bad_signature), 20);
  EXPECT_EQ(notices_with("dropped"), 0);
}

TEST_F(WrongKey, IsNotBlamedForAFirstFrameThatLostItsEnd) {
  ByteVector cut = next_frame(right);
  cut.resize(cut.size() - 4);
  sender.probe.send(join(cut, next_frame(right)));
  settle();
  EXPECT_EQ(statistics("radio").in.dropped(DropReason::bad_signature), 1);
  EXPECT_EQ(warnings(), 0);
}

TEST_F(WrongKey, IsFoundThroughLostPackets) {
  sender.probe.send(ByteVector{1, 2, 3});
  send_through_a_radio(wrong, 10);
  EXPECT_EQ(warnings(), 1);
}

TEST_F(WrongKey, IsFoundWhenASenderChangesItsKey) {
  send_through_a_radio(right, 50);
  send_through_a_radio(wrong, 20);
  EXPECT_EQ(warnings(), 1);
}

TEST_F(WrongKey, IsFoundBesideARightOneWithTheSameId) {
  repeat(10, 100ms, [&](int) { sender.probe.send(join(next_frame(right), next_frame(wrong))); });
  EXPECT_EQ(warnings(), 1);
}

}  // namespace
}  // namespace mavloom::test
