#include <gmock/gmock.h>

#include <optional>
#include <tuple>
#include <vector>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "slow_link.hpp"

namespace mavloom::test {
namespace {

class SlowTransfer : public SlowLink {
 protected:
  /// Whether a transfer has ended, and then whether it brought everything.
  using Ending = std::optional<bool>;

  void fetch_parameters(Ending& ending) {
    const auto on_done = [&](const service::Outcome<service::ParameterList>& list) {
      ending = list && list.value.parameters.size() == BusyVehicle::parameter_count;
    };
    operations.push_back(
        service::ParameterClient(add_station().host(), vehicle_component(), {.use_packed = false})
            .download({on_done}));
  }

  void fetch_file(Ending& ending) {
    const auto on_done = [&](const service::Outcome<std::vector<std::uint8_t>>& file) {
      std::vector<std::uint8_t> expected(BusyVehicle::file_size);
      for (std::uint32_t i = 0; i < expected.size(); ++i) expected[i] = BusyVehicle::file_byte(i);
      ending = file && file.value == expected;
    };
    operations.push_back(
        service::FtpClient(add_station().host(), {autopilot}).read("f", {on_done}));
  }

  void fetch_log(Ending& ending) {
    const auto on_done = [&](const service::Outcome<service::Transferred>& log) {
      ending = log && log.value.bytes == BusyVehicle::file_size;
    };
    operations.push_back(service::LogClient(add_station().host(), {autopilot})
                             .download({.id = 1, .size = BusyVehicle::file_size},
                                       service::make_memory_storage(), "log", {on_done}));
  }

  std::vector<service::Operation> operations;
};

/// Whether the router has the key, the rate of the streams, and the pace of the transfer.
class SignedTransfer : public SlowTransfer,
                       public testing::WithParamInterface<std::tuple<bool, int, std::size_t>> {
 protected:
  void SetUp() override {
    const auto [has_key, hz, pace] = GetParam();
    start({.vehicle = {.signs = true, .stream_hz = hz, .transfer_pace = pace},
           .router_has_key = has_key});
  }

  void expect_a_live_link(Duration time) {
    EXPECT_LT(view.heartbeat_age, 1900ms);
    EXPECT_LT(view.position_age, 1900ms);
    EXPECT_LT(view.ack_delay, 900ms);
    EXPECT_GT(view.attitudes, 0.15 * to_seconds(time));
    EXPECT_EQ(far_statistics().in.dropped(DropReason::replayed), 0);
    EXPECT_EQ(far_statistics().in.dropped(DropReason::bad_signature), 0);
    EXPECT_EQ(complaints(), 0);
  }

  /// The limit is for a transfer that has a third of the link.
  void expect_end(const Ending& ending, int signed_bytes) {
    const Duration time = time_until([&] { return ending.has_value(); });
    EXPECT_EQ(ending, true);
    EXPECT_LT(to_seconds(time), signed_bytes / 800);
    expect_a_live_link(time);
  }
};

TEST_P(SignedTransfer, OfParametersEndsAndKeepsTheHeartbeat) {
  Ending ending;
  fetch_parameters(ending);
  expect_end(ending, 30000);
}

TEST_P(SignedTransfer, OfAFileEndsAndKeepsTheHeartbeat) {
  Ending ending;
  fetch_file(ending);
  expect_end(ending, 21000);
}

TEST_P(SignedTransfer, OfALogEndsAndKeepsTheHeartbeat) {
  Ending ending;
  fetch_log(ending);
  expect_end(ending, 21000);
}

TEST_P(SignedTransfer, ThatNeverPausesKeepsTheHeartbeatAndAcks) {
  vehicle->send_log(0, UINT32_MAX, 90 * 2000);
  repeat(8, 1300ms, [&](int) {
    vehicle->say(
        msg::CommandAck{.result_param2 = static_cast<int>(net.now().time_since_epoch() / 1ms)});
  });
  EXPECT_GT(view.ack_delay, 0ms);
  expect_a_live_link(10s);
}

TEST_P(SignedTransfer, OfAWholeMissionAtOnceKeepsTheHeartbeat) {
  vehicle->send_mission();
  net.run_for(10s);
  expect_a_live_link(10s);
}

INSTANTIATE_TEST_SUITE_P(Slow, SignedTransfer,
                         testing::Combine(testing::Bool(), testing::Values(1, 10),
                                          testing::Values(2, 100)));

TEST_F(SlowTransfer, WithTheKeyNoSignedValueIsDropped) {
  start({.vehicle = {.signs = true}, .router_has_key = true});
  vehicle->send_parameters();
  net.run_for(30s);
  EXPECT_EQ(view.parameter_values, BusyVehicle::parameter_count);
  EXPECT_EQ(far_statistics().in.dropped(DropReason::replayed), 0);
}

TEST_F(SlowTransfer, AKeyOnTheSlowLinkAloneVouchesForNoStranger) {
  open(far_hub, "udpin:127.0.0.1:7001?key=" + folder.write("far.key", "passphrase=other\n"));
  open(hub, "tcpin:127.0.0.1:7000");
  open(hub, "udpout:127.0.0.1:7001?budget=2400&key=" + folder.write("k", "passphrase=other\n"));
  vehicle.emplace(net, "tcpout:127.0.0.1:7000", BusyVehicleOptions{.signs = true});
  vehicle->send_parameters();
  net.run_for(5s);
  EXPECT_GT(view.parameter_values, 0);
  EXPECT_EQ(far_statistics().in.dropped(DropReason::bad_signature), far_statistics().in.frames);
}

// The list is 22 kB on the link, the file 18 and the log 18, and transfers have 1,180 B/s.
TEST_F(SlowTransfer, TwoListsCostLittleMoreThanOne) {
  start({.vehicle = {.stream_hz = 10}, .loss = 0.03});
  Ending first;
  Ending second;
  fetch_parameters(first);
  net.run_for(3s);
  fetch_parameters(second);
  EXPECT_LT(time_until([&] { return first && second; }), 27s);
  EXPECT_EQ(first, true);
  EXPECT_EQ(second, true);
  EXPECT_EQ(statistics("radio").out.dropped(DropReason::queue_full), 0);
}

TEST_F(SlowTransfer, AListAFileAndALogShareTheLink) {
  start({.vehicle = {.stream_hz = 10}, .loss = 0.03});
  Ending list;
  Ending file;
  Ending log;
  fetch_parameters(list);
  net.run_for(1s);
  fetch_file(file);
  fetch_log(log);
  EXPECT_LT(time_until([&] { return list && file && log; }), 60s);
  EXPECT_THAT((std::vector{list, file, log}), testing::Each(true));
  EXPECT_EQ(statistics("radio").out.dropped(DropReason::queue_full), 0);
  EXPECT_LT(view.heartbeat_age, 3500ms);
}

TEST_F(SlowTransfer, ALogThatFillsTheQueueKeepsNoListOut) {
  start({});
  vehicle->send_log(0, UINT32_MAX, 90 * 3000);
  net.run_for(1s);
  Ending list;
  fetch_parameters(list);
  EXPECT_LT(time_until([&] { return list.has_value(); }), 45s);
  EXPECT_EQ(list, true);
}

TEST_F(SlowTransfer, TwoSignedTransfersBothEndWithoutTheKey) {
  start({.vehicle = {.signs = true, .stream_hz = 10}, .loss = 0.03});
  Ending list;
  Ending file;
  fetch_parameters(list);
  fetch_file(file);
  EXPECT_LT(time_until([&] { return list && file; }), 65s);
  EXPECT_EQ(list, true);
  EXPECT_EQ(file, true);
  EXPECT_EQ(far_statistics().in.dropped(DropReason::replayed), 0);
}

}  // namespace
}  // namespace mavloom::test
