#include "mavloom/service/flight/client.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/messages/mission_item_reached.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/service/text/remarks.hpp"
#include "service/flight/goal_wait.hpp"
#include "service/flight/refusal.hpp"
#include "service/flight/survey.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

// This task plans a manoeuvre, and takes its steps one after another.
class ManoeuvreTask final : public Task<std::string> {
 public:
  ManoeuvreTask(const StatusClient& status, const autopilot::Manoeuvre& manoeuvre,
                Callbacks<std::string> callbacks, FlightOptions options)
      : Task(status.host(), status.vehicle().peer,
             ids_of<msg::Heartbeat, msg::MissionCurrent, msg::MissionItemReached>(),
             std::move(callbacks)),
        vehicle_(status.vehicle()),
        observer_(std::make_shared<SituationObserver>(SituationObserver{status.tracker()})),
        latest_order_(status.latest_order()),
        manoeuvre_(manoeuvre),
        options_(std::move(options)) {}

 private:
  static constexpr Duration time_for_order_to_show = std::chrono::seconds(3);

  bool relies_on_addressed_answers() const override { return false; }

  void on_start() override {
    adopt(
        survey_situation(host(), vehicle_, observer_, manoeuvre_, {[this](const Completion& known) {
                           if (known) return plan();
                           finish(known);
                         }}));
  }

  void plan() {
    vehicle_.heartbeat = observer_->tracker->latest<msg::Heartbeat>().value_or(vehicle_.heartbeat);
    auto procedure =
        autopilot::plan_procedure(manoeuvre_, observer_->refresh(now()), options_.force);
    if (!procedure) return finish(refusal_of(procedure.error()));
    procedure_ = *procedure;
    first_mode_ = observer_->situation.status.mode;
    if (now() < latest_order_->time + time_for_order_to_show &&
        std::ranges::count(latest_order_->modes, first_mode_) == 0)
      late_modes_ = latest_order_->modes;
    steps_.assign(procedure->start.begin(), procedure->start.end());
    if (options_.waits)
      steps_.insert(steps_.end(), procedure->finish.begin(), procedure->finish.end());
    words_ = "is armed";
    take_next_step();
  }

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (from.address != peer().address) return;
    if (const auto heartbeat = frame.as<msg::Heartbeat>()) vehicle_.heartbeat = *heartbeat;
    if (is_watching_) observer_->take(frame);
    if (is_giving_orders_ && !verdict_ && frame.is<msg::Heartbeat>()) yield_to_others();
  }

  // An order that is repeated, or comes late, must not undo what a pilot or a failsafe chose.
  void yield_to_others() {
    const std::string& mode = observer_->refresh(now()).status.mode;
    if (mode == first_mode_) return;
    const bool is_own_doing =
        std::ranges::count(late_modes_, mode) > 0 && !observer_->situation.status.in_failsafe;
    late_modes_.clear();
    first_mode_ = is_own_doing ? mode : std::string();
    if (is_own_doing) return;
    if (!observer_->situation.status.armed || autopilot::leads_to_mode(procedure_, mode)) return;
    finish(failed(FailureKind::mismatch, to_text(peer()) + " went into mode " + mode));
  }

  void take_next_step() {
    if (steps_.empty()) return finish(confirmed(), words_);
    const autopilot::Step step = std::move(steps_.front());
    steps_.pop_front();
    is_giving_orders_ = !std::holds_alternative<autopilot::Await>(step) &&
                        !(is_watching_ && std::holds_alternative<autopilot::ReadMission>(step));
    std::visit([this](const auto& each) { take(each); }, step);
  }

  void go_on(const Completion& step) {
    if (step) return take_next_step();
    give_up(step);
  }

  void take(const autopilot::SetMode& change, std::string_view advice = {}) {
    has_commanded_ = true;
    const auto mode = autopilot::find_mode(observer_->situation.status.firmware, change.name);
    words_ = "is in mode " + std::string(change.name);
    *latest_order_ = {{std::string(change.name)}, now()};
    adopt(ControlClient(host(), vehicle_)
              .set_mode(mode.value(),
                        {[this, advice](const Completion& set) { go_on(advised(set, advice)); }}));
  }

  void take(const autopilot::Arm& /*arm*/) {
    has_commanded_ = true;
    words_ = "is armed";
    adopt(ControlClient(host(), vehicle_).arm({[this](const Completion& armed) {
      has_armed_it_ = static_cast<bool>(armed);
      go_on(armed);
    }}));
  }

  // Each of these commands names a state, or is repeated so soon that it begins the same again.
  void take(const autopilot::Send& send) {
    has_commanded_ = true;
    if (const auto* wait = steps_.empty() ? nullptr : std::get_if<autopilot::Await>(&steps_[0]))
      *latest_order_ = {{wait->modes.begin(), wait->modes.end()}, now()};
    const auto on_done = [this, send](const Completion& ack) {
      const bool may_have_run =
          ack.status == Status::unconfirmed && ack.cause != FailureKind::cancelled;
      if (may_have_run && !send.needs_ack && !steps_.empty() &&
          std::holds_alternative<autopilot::Await>(steps_.front())) {
        doubt_ = ack.message + "; ";
        return take_next_step();
      }
      const bool is_refused = ack.cause == FailureKind::unsupported ||
                              (ack.cause == FailureKind::refused && send.otherwise &&
                               std::holds_alternative<autopilot::SetMode>(*send.otherwise));
      if (!is_refused || !send.otherwise) return go_on(advised(ack, send.advice));
      if (const auto* mode = std::get_if<autopilot::SetMode>(&*send.otherwise))
        return take(*mode, send.advice);
      take(autopilot::Send{
          [command = std::get<Command>(*send.otherwise)](const auto&) { return command; },
          {},
          send.advice});
    };
    adopt(CommandClient(host(), vehicle_)
              .send(send.make(observer_->refresh(now())), {on_done},
                    {CommandOptions::usual_tries, options_.force}));
  }

  void take(const autopilot::Await& wait) {
    if (!std::exchange(is_watching_, true)) remarks_.emplace(host(), peer());
    const auto on_done = [this](const Outcome<std::string>& seen) {
      words_ = seen.value;
      const std::string doubt = std::exchange(doubt_, {});
      if (seen) return take_next_step();
      verdict_ = {seen.status, seen.cause, doubt + seen.message};
      if (seen.cause == FailureKind::no_answer) return give_up(*verdict_);
      adopt(remarks_->explain({[this](const Outcome<Remarks>& said) {
        verdict_->message += quote_remarks(said.value);
        give_up(*verdict_);
      }}));
    };
    adopt(wait_for_goal(host(), peer(), observer_, wait, options_.on_account,
                        {on_done, [this](Progress progress) { report(progress); }}));
  }

  void take(const autopilot::ReadMission& step) {
    const auto on_done = [this, step](const Outcome<autopilot::MissionItems>& read) {
      if (read) return keep_mission(read.value, step.needs_takeoff);
      if (!has_commanded_) return finish(read);
      finish(unconfirmed(
          read.cause,
          to_text(peer()) +
              " flies its mission, which could not be read to see its end: " + read.message));
    };
    adopt(MissionClient(host(), vehicle_).download(MissionType::mission, {on_done}));
  }

  void keep_mission(const autopilot::MissionItems& items, bool needs_takeoff) {
    const std::size_t home_items =
        MissionClient(host(), vehicle_).home_item() == HomeItem::first ? 1 : 0;
    if (items.size() <= home_items)
      return finish(failed(FailureKind::refused, "it has no mission"));
    if (needs_takeoff && !autopilot::begins_with_takeoff(
                             items, observer_->situation.status.mission_item.value_or(0))) {
      return finish(failed(FailureKind::refused,
                           "its mission does not begin with a takeoff; take off first"));
    }
    observer_->situation.mission = items;
    take_next_step();
  }

  void take(const autopilot::SetMissionItem& item) {
    adopt(MissionClient(host(), vehicle_).set_current(item.index, {[this](const Completion& set) {
                                                        go_on(set);
                                                      }}));
  }

  static Completion advised(Completion verdict, std::string_view advice) {
    if (verdict.status == Status::failed && !advice.empty())
      verdict.message += "; " + std::string(advice);
    return verdict;
  }

  // A vehicle that we armed for a flight that did not happen is not left with its motors running.
  void give_up(const Completion& verdict) {
    verdict_ = verdict;
    const autopilot::VehicleStatus& status = observer_->refresh(now()).status;
    const bool stands_armed =
        has_armed_it_ && !is_watching_ && status.armed && status.in_air != true;
    if (!stands_armed) return finish(verdict, words_);
    if (verdict.status != Status::failed) {
      verdict_->message += "; it is armed";
      return finish(*verdict_, words_);
    }
    adopt(ControlClient(host(), vehicle_).disarm({[this](const Completion& disarmed) {
      verdict_->message += disarmed ? "; it is disarmed again" : "; it may still be armed";
      finish(*verdict_, words_);
    }}));
  }

  void on_cancel() override {
    if (verdict_) return finish(*verdict_, words_);
    if (!has_commanded_) return finish(failed(FailureKind::cancelled, "cancelled"));
    finish(unconfirmed(FailureKind::cancelled,
                       "cancelled, but the vehicle goes on with what it was told"));
  }

  RemoteComponent vehicle_;
  std::shared_ptr<SituationObserver> observer_;
  std::shared_ptr<ModeOrder> latest_order_;
  autopilot::Manoeuvre manoeuvre_;
  FlightOptions options_;
  autopilot::Procedure procedure_;
  std::string first_mode_;
  std::vector<std::string> late_modes_;  // An earlier order of ours may yet lead to these.
  std::deque<autopilot::Step> steps_;
  std::string words_;
  std::string doubt_;
  std::optional<RemarkCollector> remarks_;
  std::optional<Completion> verdict_;  // This holds a failure while it is being explained.
  bool has_commanded_ = false;
  bool is_giving_orders_ = false;
  bool has_armed_it_ = false;
  bool is_watching_ = false;
};

}  // namespace

Operation FlightClient::fly(const autopilot::Manoeuvre& manoeuvre, Callbacks<std::string> callbacks,
                            FlightOptions options) const {
  return status_->host().start(std::make_unique<ManoeuvreTask>(
      *status_, manoeuvre, std::move(callbacks), std::move(options)));
}

}  // namespace mavloom::service
