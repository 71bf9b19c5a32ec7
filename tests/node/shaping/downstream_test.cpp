// What a router, a client or the doctor makes of frames that a scheduler upstream has shaped.
#include <gmock/gmock.h>

#include <algorithm>
#include <tuple>

#include "mavloom/node/statistics_text.hpp"
#include "slow_link.hpp"

namespace mavloom::test {
namespace {

class Downstream : public SlowLink {
 protected:
  bool doctor_finds(monitor::ProblemKind cause) {
    return std::ranges::count(view.doctor.diagnose(net.now()).findings, cause,
                              &monitor::Problem::cause) != 0;
  }

  double far_loss() const {
    const monitor::SourceLoss loss = far_statistics().loss.at(0);
    return static_cast<double>(loss.lost) / static_cast<double>(loss.lost + loss.received);
  }
};

/// The budget, the rate of the streams, the pace of the transfer, and whether the vehicle signs.
class ShapedDownload : public Downstream,
                       public testing::WithParamInterface<std::tuple<int, int, std::size_t, bool>> {
};

TEST_P(ShapedDownload, IsNeitherTwoSendersNorLoss) {
  const auto [budget, hz, pace, signs] = GetParam();
  start({.vehicle = {.signs = signs, .stream_hz = hz, .transfer_pace = pace},
         .budget = budget,
         .router_has_key = signs});
  vehicle->send_parameters();
  vehicle->send_log(0, UINT32_MAX);
  net.run_for(22s);
  EXPECT_EQ(complaints(), 0);
  EXPECT_FALSE(doctor_finds(monitor::ProblemKind::id_clash));
  EXPECT_FALSE(doctor_finds(monitor::ProblemKind::loss_elsewhere));
  EXPECT_EQ(view.doctor.diagnose(net.now()).loss.value_or(0), 0);
  EXPECT_EQ(far_loss(), 0);
}

INSTANTIATE_TEST_SUITE_P(Slow, ShapedDownload,
                         testing::Combine(testing::Values(2400, 5760), testing::Values(1, 4, 20),
                                          testing::Values(2, 100), testing::Bool()));

TEST_F(Downstream, ThinnedStreamsAreNamedAndTheirLossIsNotClaimedToBeKnown) {
  start({.vehicle = {.signs = true, .stream_hz = 20}});
  net.run_for(12s);
  const monitor::Diagnosis diagnosis = view.doctor.diagnose(net.now());
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::thinned));
  EXPECT_FALSE(doctor_finds(monitor::ProblemKind::loss_elsewhere));
  EXPECT_EQ(diagnosis.loss, std::nullopt);
  EXPECT_EQ(diagnosis.verdict, monitor::LinkHealth::unknown);
  EXPECT_EQ(far_loss(), 0);
  EXPECT_TRUE(far_statistics().loss.at(0).is_thinned);
  EXPECT_THAT(node::to_report(far_hub.statistics()),
              testing::HasSubstr("0 lost (estimated from heartbeats)"));
}

// Over a third of the frames are left out, and the rest keep their order.
TEST_F(Downstream, MildThinningOfSignedStreamsIsNamedWithinTheDoctorsDefaultTime) {
  start({.vehicle = {.signs = true}});
  net.run_for(12s);
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::thinned));
  EXPECT_FALSE(doctor_finds(monitor::ProblemKind::loss_elsewhere));
  EXPECT_EQ(view.doctor.diagnose(net.now()).loss, std::nullopt);
  EXPECT_EQ(view.doctor.diagnose(net.now()).verdict, monitor::LinkHealth::unknown);
}

TEST_F(Downstream, AsMuchLossOfSignedStreamsIsNotTakenForThinning) {
  start({.vehicle = {.signs = true}, .budget = 100000, .loss = 0.35});
  net.run_for(12s);
  EXPECT_FALSE(doctor_finds(monitor::ProblemKind::thinned));
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::loss_elsewhere));
  EXPECT_NEAR(view.doctor.diagnose(net.now()).loss.value_or(0), 0.35, 0.15);
}

TEST_F(Downstream, LossBesideThinningOfSignedStreamsIsStillFound) {
  start({.vehicle = {.signs = true, .stream_hz = 20}, .loss = 0.1});
  net.run_for(180s);
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::thinned));
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::loss_elsewhere));
  EXPECT_NEAR(far_loss(), 0.1, 0.06);
  EXPECT_NEAR(view.doctor.diagnose(net.now()).loss.value_or(0), 0.1, 0.06);
}

TEST_F(Downstream, LossBehindASchedulerIsStillFound) {
  start({.vehicle = {.stream_hz = 10}, .loss = 0.2});
  net.run_for(90s);
  EXPECT_NEAR(far_loss(), 0.2, 0.1);
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::loss_elsewhere));
  EXPECT_FALSE(doctor_finds(monitor::ProblemKind::id_clash));
}

TEST_F(Downstream, LossOnALinkWithRoomIsCountedFromTheNumbers) {
  start({.budget = 100000, .loss = 0.3});
  net.run_for(60s);
  EXPECT_NEAR(far_loss(), 0.3, 0.06);
  EXPECT_FALSE(far_statistics().loss.at(0).is_thinned);
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::loss_elsewhere));
}

TEST_F(Downstream, ASecondSenderIsStillFoundDuringADownload) {
  start({.vehicle = {.stream_hz = 1}, .budget = 5760});
  net.run_for(130ms);
  const BusyVehicle twin(net, "tcpout:127.0.0.1:7000", {.stream_hz = 2});
  vehicle->send_parameters();
  net.run_for(20s);
  EXPECT_EQ(notices_with("two senders on far"), 1);
  EXPECT_TRUE(doctor_finds(monitor::ProblemKind::id_clash));
}

}  // namespace
}  // namespace mavloom::test
