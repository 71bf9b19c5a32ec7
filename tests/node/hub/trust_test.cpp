#include "mavloom/messages/radio_status.hpp"
#include "mavloom/messages/setup_signing.hpp"
#include "mavloom/signing/key.hpp"
#include "node/bench.hpp"
#include "node/hub/hub_core.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

struct KeyFolder {
  TempFolder folder;
  std::string key_option = "key=" + folder.write("key", "passphrase=test\n");
};

class Trust : protected KeyFolder, public HubBench {
 protected:
  wire::Timestamp timestamp() const {
    return wire::timestamp_from_unix(net.wall_time().time_since_epoch().count());
  }

  template <wire::TypedMessage T>
  wire::FrameBuffer sign(const T& message, wire::Address source) {
    return signer.sign(frame_of(message, source).frame(), 0, timestamp());
  }

  std::vector<wire::Verdict> verdicts(const FarEnd& end) {
    std::array<wire::SignedStream, 8> table;
    wire::SigningState verifier(signing::key_from_passphrase("test"), signing::sha256, table);
    std::vector<wire::Verdict> all;
    for (const auto& each : end.frames()) all.push_back(verifier.verify(each.frame(), timestamp()));
    return all;
  }

  FarEnd& connect_vehicle() {
    FarEnd& vehicle = connect("vehicle", key_option);
    vehicle.probe.send(sign(vehicle_beat, autopilot).bytes());
    settle();
    return vehicle;
  }

  std::array<wire::SignedStream, 8> streams;
  wire::SigningState signer{signing::key_from_passphrase("test"), signing::sha256, streams};
};

TEST_F(Trust, T14OnlyTrustedLinksAndOurOwnFramesAreSigned) {
  FarEnd& vehicle = connect_vehicle();
  connect("guest").say(command_to(autopilot), {253, 190});
  connect("pilot", "trusted").say(command_to(autopilot), station);
  settle();
  hub.attach({254, 190}, nullptr).send(command_to(autopilot));
  settle();
  using enum wire::Verdict;
  EXPECT_EQ(verdicts(vehicle), (std::vector{unsigned_frame, ok, ok}));
}

TEST_F(Trust, T14ASignedFramePassesByteForByteAndItsRepeatIsRejected) {
  FarEnd& vehicle = connect_vehicle();
  FarEnd& ground = connect("ground", key_option + "&trusted");
  FarEnd& other = connect("other", key_option);
  const auto command = sign(command_to(autopilot), station);
  repeat(2, 5s, [&](int) { ground.probe.send(command.bytes()); });
  other.probe.send(command.bytes());
  settle();
  EXPECT_EQ(vehicle.probe.received, bytes_of(command));
  EXPECT_EQ(statistics("ground").in.dropped(DropReason::replayed), 1U);
  EXPECT_EQ(statistics("other").in.dropped(DropReason::replayed), 1U);
}

TEST_F(Trust, AKeyedLinkTakesOnlyGoodSignaturesAndItsRadio) {
  FarEnd& ground = connect("ground");
  FarEnd& strict = connect("strict", key_option);
  FarEnd& lenient = connect("lenient", key_option + "&require-signed=off");
  ByteVector forged = bytes_of(sign(vehicle_beat, {3, 1}));
  forged.back() ^= 1U;
  strict.probe.send(forged);
  lenient.probe.send(forged);
  strict.say(vehicle_beat, autopilot);
  strict.say(msg::RadioStatus{}, {51, 68});
  lenient.say(msg::Attitude{}, {2, 1});
  settle();
  EXPECT_EQ(ground.count<msg::Heartbeat>(), 0U);
  EXPECT_EQ(ground.frames().size(), 2U);
  EXPECT_EQ(statistics("strict").in.dropped(DropReason::missing_signature), 1U);
  EXPECT_EQ(statistics("lenient").in.dropped(DropReason::bad_signature), 1U);
  EXPECT_TRUE(statistics("strict").peers.at(0).sources.empty());
  EXPECT_EQ(notices_with("from 3/1 that is signed with another key"), 2U);
}

TEST_F(Trust, SignedCopiesOnAGroupAreNoReplays) {
  FarEnd& ground = connect("ground");
  FarEnd& a = connect("a", key_option + "&group=air");
  FarEnd& b = connect("b", key_option + "&group=air");
  repeat(20, 100ms, [&](int i) {
    const auto frame = sign(msg::Attitude{.time_boot_ms = 100U * i}, autopilot);
    a.probe.send(frame.bytes());
    settle();
    b.probe.send(frame.bytes());
  });
  EXPECT_EQ(ground.frames().size(), 20U);
  EXPECT_EQ(statistics("b").in.dropped(DropReason::duplicate), 20U);
  EXPECT_EQ(notices_with("dropped a frame"), 0U);
}

TEST_F(Trust, T14SetupSigningIsNotForwardedRecordedOrShown) {
  struct Watcher : node::Observer {
    void on_frame(const node::Crossing& /*at*/, wire::Frame frame) override { append(seen, frame); }
    ByteVector seen;
  } watcher;
  const auto watch = hub.observe(watcher);
  ASSERT_TRUE(hub.configure({.recording = log::RecordingConfig{.folder = folder.path("logs")}}));
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = connect("ground", "trusted");
  vehicle.say(vehicle_beat, autopilot);
  msg::SetupSigning setup{.target_system = 1, .target_component = 1};
  setup.secret_key.fill(0xA5);
  ground.say(setup, station);
  settle();
  EXPECT_TRUE(vehicle.probe.received.empty());
  EXPECT_EQ(statistics("ground").in.dropped(DropReason::setup_signing), 1U);
  EXPECT_LT(std::ranges::count(watcher.seen, 0xA5), 4);

  ASSERT_TRUE(hub.configure({}));
  node::Internals::core(hub).recording().await_closing();
  EXPECT_EQ(read_bytes(list_folder(folder.path("logs")).at(0)).size(),
            8 + frame_of(vehicle_beat).bytes().size());
}

}  // namespace
}  // namespace mavloom::test
