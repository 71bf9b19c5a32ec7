#include <fmt/core.h>

#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

class ClearListTask final : public MissionTask<Nothing> {
 public:
  ClearListTask(Host& host, const RemoteComponent& target, MissionType list, Callbacks<> callbacks,
                ClearOptions options)
      : MissionTask(host, {target}, list, {}, std::move(callbacks), mission_lane),
        options_(options) {}

 private:
  static constexpr int max_attempts = 4;

  Duration quiet_time() const override { return 3 * round_trip().timeout(); }

  void on_start() override {
    const auto go_on = [this](const Completion& verdict) {
      if (!verdict) return finish(verdict);
      clear();
    };
    // A vehicle that ignores the type would clear its mission instead, so a read tests it first.
    if (type != MissionType::mission)
      return adopt(read_list(host(), vehicle, type, {go_on}, {.is_count_only = true}));
    if (options_.force) return clear();
    adopt(check_mission_not_flown(host(), vehicle.component, {go_on}));
  }

  void clear() {
    ++attempts_;
    const auto on_done = [this](const Outcome<WriteReport>& written) {
      if (!written.value.may_have_changed) return finish(written);
      count_what_is_left(written);
    };
    adopt(write_list(host(), vehicle, type, {}, {}, {on_done}));
  }

  void count_what_is_left(const Completion& written) {
    const auto on_done = [this, written](const Outcome<HeldList>& held) {
      if (!held) {
        return finish(
            unconfirmed(held.cause, account("may have cleared") + ", but " + held.message));
      }
      // ArduPilot may go on counting home.
      if (held.value.count <= (vehicle.traits.is_home(type, 0) ? 1U : 0U))
        return finish(confirmed());
      if (written.cause == FailureKind::no_answer && attempts_ < max_attempts) return clear();
      if (!written) return finish(failed(written.cause, written.message));
      finish(failed(FailureKind::mismatch,
                    fmt::format("{}, but still holds {} items", account("said that it cleared"),
                                held.value.count)));
    };
    adopt(read_list(host(), vehicle, type, {on_done}, {.is_count_only = true}));
  }

  void on_cancel() override {
    if (attempts_ == 0) return MissionTask::on_cancel();
    finish(unconfirmed(FailureKind::cancelled, "cancelled, but " + account("may have cleared")));
  }

  ClearOptions options_;
  int attempts_ = 0;
};

}  // namespace

Operation MissionClient::clear(MissionType type, Callbacks<> callbacks,
                               ClearOptions options) const {
  return host_->start(
      std::make_unique<ClearListTask>(*host_, vehicle_, type, std::move(callbacks), options));
}

}  // namespace mavloom::service
