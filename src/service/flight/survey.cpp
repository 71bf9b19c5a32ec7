#include "service/flight/survey.hpp"

#include <utility>

#include "autopilot/flight/procedure.hpp"
#include "mavloom/messages/extended_sys_state.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/local_position_ned.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/command/preparation.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

// This task's lane puts it behind the status client's identification of the firmware.
class SituationSurveyTask final : public Task<> {
 public:
  SituationSurveyTask(Host& host, const RemoteComponent& vehicle,
                      std::shared_ptr<SituationObserver> observer,
                      const autopilot::Manoeuvre& manoeuvre, Callbacks<> callbacks)
      : Task(host, vehicle.peer, ids_of<msg::Heartbeat>(), std::move(callbacks), preparation_lane),
        vehicle_(vehicle),
        observer_(std::move(observer)),
        manoeuvre_(manoeuvre) {}

 private:
  // The vehicle may have taken off or landed since an older report.
  static constexpr Duration oldest_report = std::chrono::milliseconds(1500);

  bool relies_on_addressed_answers() const override { return false; }

  void on_start() override {
    if (vehicle_.is_high_latency) {
      return finish(failed(FailureKind::unsupported,
                           "a high-latency link shows too little to fly by; use command"));
    }
    const autopilot::VehicleStatus& status = observer_->refresh(now()).status;
    if (!status.is_lost) return ask_for_state();
    give_up_at_ = now() + host().patience();
  }

  void on_frame(wire::Frame /*frame*/, const Peer& /*from*/) override {
    if (std::exchange(give_up_at_, never) != never) ask_for_state();
  }

  Instant deadline() const override { return give_up_at_; }
  void on_deadline() override {
    finish(failed(FailureKind::no_answer, to_text(peer()) + " is not heard, so nothing was sent"));
  }

  void ask_for_state() {
    const autopilot::Situation& situation = observer_->refresh(now());
    if (!autopilot::needs_full_status(manoeuvre_, situation.status.firmware))
      return finish(confirmed());
    wanted_ = ids_of<msg::GlobalPositionInt>();
    if (!situation.is_rover()) wanted_.push_back(msg::ExtendedSysState::message_spec.id);
    if (!situation.status.armed || std::holds_alternative<autopilot::FlyMission>(manoeuvre_)) {
      wanted_.push_back(msg::MissionCurrent::message_spec.id);
    }
    ask_for_next();
  }

  void ask_for_next() {
    std::erase_if(wanted_, [this](wire::MessageId id) {
      const auto arrival = observer_->tracker->last_arrival(id);
      return arrival && now() - *arrival <= oldest_report;
    });
    if (wanted_.empty()) return read_hover_parameter();
    const wire::MessageId id = wanted_.back();
    wanted_.pop_back();
    adopt(
        CommandClient(host(), peer())
            .request_message(
                id, {[this, id](const Completion& came) {
                  const bool has_local_position =
                      id == msg::GlobalPositionInt::message_spec.id &&
                      observer_->tracker->latest<msg::LocalPositionNed>();
                  const bool is_needed =
                      id != msg::MissionCurrent::message_spec.id && !has_local_position;
                  if (came || !is_needed ||
                      (came.cause != FailureKind::no_answer &&
                       observer_->tracker->last_arrival(id)))
                    return ask_for_next();
                  finish(failed(
                      came.cause,
                      to_text(peer()) +
                          " does not say where it is and whether it flies, so nothing was sent: " +
                          came.message));
                }}));
  }

  void read_hover_parameter() {
    const auto name = autopilot::hover_parameter(manoeuvre_, observer_->refresh(now()));
    if (!name) return finish(confirmed());
    adopt(ParameterClient(host(), vehicle_)
              .get(std::string(*name), {[this](const Outcome<Parameter>& read) {
                     observer_->situation.hovers_when_guided =
                         read && read.value.value.number() != 0;
                     finish(read);
                   }}));
  }

  RemoteComponent vehicle_;
  std::shared_ptr<SituationObserver> observer_;
  autopilot::Manoeuvre manoeuvre_;
  std::vector<wire::MessageId> wanted_;
  Instant give_up_at_ = never;
};

}  // namespace

Operation survey_situation(Host& host, const RemoteComponent& vehicle,
                           std::shared_ptr<SituationObserver> observer,
                           const autopilot::Manoeuvre& manoeuvre, Callbacks<> callbacks) {
  return host.start(std::make_unique<SituationSurveyTask>(host, vehicle, std::move(observer),
                                                          manoeuvre, std::move(callbacks)));
}

}  // namespace mavloom::service
