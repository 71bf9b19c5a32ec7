#include "mavloom/node/ground/reboot.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/system_time.hpp"
#include "node/ground/job.hpp"
#include "node/ground/setup/setup_job.hpp"

namespace mavloom::node {
namespace {

class RebootJob final : public SetupJob {
 public:
  RebootJob(Ground& ground, const service::RemoteComponent& vehicle)
      : SetupJob(ground, vehicle, service::ids_of<msg::Attitude, msg::SystemTime>()) {}

  service::Outcome<Rebooted> run() {
    const auto has_clock = [this] { return first_reading_.has_value(); };
    if (!repeat(ask_period, host().patience(), [this] { ask_for_clock(); }, has_clock))
      return {silence(service::Status::failed,
                      "does not give its boot clock, which alone shows a reboot")};
    if (auto disarmed = check_disarmed("is not rebooted"); !disarmed) return {disarmed};

    const Instant begun = now();
    send_reboot();
    const auto is_settled = [&] {
      if (restarted_) return vehicle().last_heard >= *restarted_;
      return is_refused(command_.id) || (has_gone_on() && now() - begun > host().patience());
    };
    const auto ask = [this] {
      if (!restarted_ && has_gone_on() && !ack(command_.id)) send_reboot();
      ask_for_clock();
    };
    for (int round = 0; round < patiences_to_return; ++round)
      repeat(ask_period, host().patience(), ask, is_settled);

    result_.took = now() - begun;
    if (restarted_ && is_settled()) return {service::confirmed(), result_};
    if (is_refused(command_.id)) return {refusal(command_.id, "to reboot")};
    if (is_cancelled() || !is_settled()) {
      return {silence(service::Status::unconfirmed,
                      fmt::format("has not come back in {:.0f} s", to_seconds(result_.took)))};
    }
    if (!ack(command_.id))
      return {silence(service::Status::unconfirmed, "did not answer, and its boot clock runs on")};
    return {
        service::unconfirmed(service::FailureKind::mismatch,
                             vehicle_name() + " accepted the reboot, but its boot clock runs on")};
  }

 private:
  static constexpr Duration ask_period = std::chrono::milliseconds(500);
  // A board spends 5 s in its bootloader, and may then wait for its sensors.
  static constexpr int patiences_to_return = 3;
  // Both autopilots go down within half a second. The rest is for a slow link.
  static constexpr Duration time_to_go_down = std::chrono::seconds(5);
  // A late copy of a frame shows a clock that is older by less than this.
  static constexpr Duration longest_lateness = std::chrono::seconds(5);

  // PX4 sends no SYSTEM_TIME until it knows the date.
  void ask_for_clock() {
    request(msg::SystemTime::message_spec.id);
    request(msg::Attitude::message_spec.id);
  }

  void take(wire::Frame frame) override {
    if (const auto time = frame.as<msg::SystemTime>()) read_clock(time->time_boot_ms);
    if (const auto attitude = frame.as<msg::Attitude>()) read_clock(attitude->time_boot_ms);
  }

  void read_clock(std::uint32_t boot_ms) {
    const Duration clock = std::chrono::milliseconds(boot_ms);
    if (restarted_ || boot_ms == 0) return;
    if (!first_reading_) first_reading_ = now();
    if (sent_ && shows_restart(clock)) {
      restarted_ = now();
      result_.clock_after = clock;
    } else {
      result_.clock_before = std::max(result_.clock_before, clock);
      last_reading_ = now();
    }
  }

  bool shows_restart(Duration clock) const {
    // A clock that had run only briefly may even be higher now, if it began in a gap of its
    // readings.
    if (clock >= result_.clock_before)
      return clock > result_.clock_before && clock < now() - last_reading_;
    return clock + longest_lateness < result_.clock_before ||
           clock < now() - first_reading_.value_or(now());
  }

  void send_reboot() {
    if (service::is_armed(vehicle().heartbeat)) return;
    send_command(command_);
    sent_ = now();
  }

  bool has_gone_on() const { return sent_ && last_reading_ > *sent_ + time_to_go_down; }

  const autopilot::Command command_{msg::MavCmd::preflight_reboot_shutdown, {1}};
  std::optional<Instant> first_reading_;
  Instant last_reading_{};
  std::optional<Instant> sent_;
  std::optional<Instant> restarted_;
  Rebooted result_;
};

}  // namespace

service::Outcome<Rebooted> reboot(Ground& ground, const service::RemoteComponent& vehicle) {
  if (ground.hub().loop().is_running()) return {loop_is_running()};
  return RebootJob(ground, vehicle).run();
}

}  // namespace mavloom::node
