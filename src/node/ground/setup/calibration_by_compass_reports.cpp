// ArduPilot reports each compass by itself. It repeats the reports of an earlier calibration for
// ever, so one counts only if it follows that compass's progress.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "mavloom/messages/mag_cal_progress.hpp"
#include "mavloom/messages/mag_cal_report.hpp"
#include "mavloom/service/enum_words.hpp"
#include "node/ground/setup/calibration_job.hpp"

namespace mavloom::node {
namespace {

class CalibrationByCompassReports final : public CalibrationJob {
 public:
  explicit CalibrationByCompassReports(const CalibrationRequest& request)
      : CalibrationJob(request, service::ids_of<msg::MagCalProgress, msg::MagCalReport>()) {}

 private:
  static constexpr Duration report_period = std::chrono::milliseconds(500);
  // ArduPilot would wait for ever for the vehicle to be turned.
  static constexpr Duration longest_standstill = std::chrono::minutes(5);
  // After this long without progress, for which we keep asking, a cancel has been obeyed.
  static constexpr Duration quiet_after_cancel = std::chrono::seconds(2);

  struct Compass {
    unsigned percent = 0;
    std::optional<msg::MagCalReport> report;
  };

  void take(wire::Frame frame) override {
    if (!is_listening_) return;
    if (const auto progress = frame.as<msg::MagCalProgress>()) {
      last_message_ = now();
      expected_ = std::popcount(progress->cal_mask);
      Compass& compass = compasses_[progress->compass_id];
      if (compass.percent != progress->completion_pct) last_advance_ = now();
      compass = {progress->completion_pct, {}};
      unsigned least = 100;
      for (const auto& [id, each] : compasses_) least = std::min(least, each.percent);
      report(least);
    } else if (const auto result = frame.as<msg::MagCalReport>()) {
      const auto known = compasses_.find(result->compass_id);
      if (known != compasses_.end()) known->second = {100, result};
    }
  }

  service::Completion converse() override {
    const msg::MavCmd id = method().start.id;
    is_listening_ = true;
    repeat(
        resend_period, host().patience(), [this] { send_command(method().start); },
        [&] { return ack(id).has_value(); });
    if (is_refused(id)) {
      service::Completion verdict = refusal(id, title());
      verdict.message += "; it needs a healthy compass that is in use";
      return verdict;
    }
    // Even a calibration that is cancelled keeps ArduPilot from arming.
    note_reboot_needed();
    if (ack(id)) follow();
    if (is_stored()) return service::confirmed();

    const bool was_cancelled = take_cancel();
    service::Completion trouble = was_cancelled ? cancelled_on_vehicle() : what_went_wrong();
    if (cancel_on_vehicle() || !was_cancelled) return trouble;
    return service::unconfirmed(
        service::FailureKind::cancelled,
        fmt::format("{} did not confirm that it cancelled {}", vehicle_name(), title()));
  }

  void follow() {
    instruct(method().instruction);
    last_message_ = last_advance_ = now();
    const auto ask = [this] {
      request(msg::MagCalProgress::message_spec.id);
      request(msg::MagCalReport::message_spec.id);
    };
    repeat(report_period, Duration::max(), ask, [this] {
      return is_stored() || failure() != nullptr || now() - last_message_ > host().patience() ||
             now() - last_advance_ > longest_standstill;
    });
  }

  bool is_stored() const {
    return expected_ > 0 && std::ranges::count_if(compasses_, [](const auto& each) {
                              const auto& result = each.second.report;
                              return result && result->cal_status == msg::MagCalStatus::success &&
                                     result->autosaved != 0;
                            }) >= expected_;
  }

  const msg::MagCalReport* failure() const {
    for (const auto& [id, compass] : compasses_) {
      if (compass.report && compass.report->cal_status > msg::MagCalStatus::success)
        return &*compass.report;
    }
    return nullptr;
  }

  service::Completion what_went_wrong() const {
    if (const msg::MagCalReport* result = failure()) {
      return service::failed(
          service::FailureKind::refused,
          fmt::format("{} could not calibrate compass {}: {}, with a misfit of {:.1f} milligauss",
                      vehicle_name(), result->compass_id + 1,
                      service::in_words(result->cal_status, "MAG_CAL_"), result->fitness));
    }
    if (now() - last_advance_ > longest_standstill) {
      return service::failed(service::FailureKind::cancelled,
                             fmt::format("{} made no progress for {:g} s, as it was not turned",
                                         vehicle_name(), to_seconds(longest_standstill)));
    }
    return silence(service::Status::unconfirmed, "did not report the end of " + title());
  }

  bool cancel_on_vehicle() {
    const autopilot::Command cancel = method().cancel.value_or(autopilot::Command{});
    last_message_ = now();
    const auto tell = [&] {
      send_command(cancel);
      request(msg::MagCalProgress::message_spec.id);
    };
    return repeat(report_period, host().patience(), tell, [&] {
      return ack(cancel.id) == msg::MavResult::accepted &&
             now() - last_message_ > quiet_after_cancel;
    });
  }

  bool is_listening_ = false;
  std::map<std::uint8_t, Compass> compasses_;
  int expected_ = 0;
  Instant last_message_ = now();
  Instant last_advance_ = now();
};

}  // namespace

service::Outcome<Calibrated> calibrate_by_compass_reports(const CalibrationRequest& request) {
  return CalibrationByCompassReports(request).run();
}

}  // namespace mavloom::node
