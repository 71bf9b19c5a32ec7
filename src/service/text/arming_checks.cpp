#include "mavloom/service/text/arming_checks.hpp"

#include <algorithm>

#include "mavloom/autopilot/event_interpreter.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/prearm.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/events/client.hpp"
#include "mavloom/service/metadata/client.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/service/text/remarks.hpp"
#include "mavloom/service/text/text.hpp"

namespace mavloom::service {
namespace {

void add_check_reason(std::vector<std::string>& reasons, std::string_view text) {
  std::string line = base::printable(base::trim(text));
  if (reasons.size() < RemarkCollector::max_remarks && std::ranges::count(reasons, line) == 0)
    reasons.push_back(std::move(line));
}

// Each round has the checks run, listens for their words, and then reads SYS_STATUS for the result.
// Nothing acknowledges the words, so a round that lacks them is repeated.
class ArmingChecksTask final : public Task<ArmingChecks> {
 public:
  ArmingChecksTask(Host& host, const RemoteComponent& vehicle, Callbacks<ArmingChecks> callbacks)
      : Task(host, vehicle.peer, ids_of<msg::Heartbeat>(), std::move(callbacks)),
        heartbeat_(vehicle.heartbeat),
        texts_(host, [this](const StatusText& text) { take_text(text); }) {}

 private:
  enum class Step : std::uint8_t { fetching_words, asking, listening };
  using Verdict = ArmingChecks::Verdict;

  static constexpr int max_rounds = 5;

  bool uses_events() const { return autopilot::reports_checks_as_events(heartbeat_); }

  void on_start() override {
    if (!uses_events()) return start_round();
    step_ends_ = now() + RemarkCollector::longest_explanation;
    fetching_ = MetadataClient(host(), peer()).fetch_events({[this](const auto& fetched) {
      catalogue_ = fetched.value;
      follow_events();
    }});
    adopt(fetching_);
  }

  void follow_events() {
    interpreter_ = autopilot::EventInterpreter(catalogue_);
    const auto take = [this](const msg::Event& event) {
      if (interpreter_.take(event).role == autopilot::EventRole::report_end)
        report_ = interpreter_.report();
    };
    events_.emplace(host(), peer(),
                    EventHandlers{take, [this](std::size_t /*count*/) { interpreter_.note_gap(); },
                                  [this] { interpreter_.note_gap(); }});
    start_round();
  }

  void start_round() {
    ++rounds_;
    step_ = Step::asking;
    step_ends_ = never;
    if (is_armed(heartbeat_)) return finish(confirmed(), {Verdict::armed});
    const auto on_ack = [this](const Completion& ack) {
      was_run_ = was_run_ || static_cast<bool>(ack);
      cannot_run_ = ack.cause == FailureKind::unsupported;
      step_ = Step::listening;
      step_ends_ = now() + RemarkCollector::time_to_explain + round_trip().timeout();
    };
    adopt(CommandClient(host(), peer())
              .send({msg::MavCmd::run_prearm_checks}, {on_ack},
                    {.max_tries = CommandOptions::usual_tries}));
  }

  void take_text(const StatusText& text) {
    if (rounds_ == 0 || !peer().address.includes(text.source)) return;
    if (const auto reason = autopilot::failed_check_in(text.text)) add_check_reason(said_, *reason);
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    heartbeat_ = frame.as<msg::Heartbeat>().value_or(heartbeat_);
  }

  Instant deadline() const override { return step_ends_; }

  void on_deadline() override {
    if (step_ == Step::fetching_words) {
      fetching_.abandon();
      return follow_events();
    }
    step_ends_ = never;
    adopt(CommandClient(host(), peer())
              .request_message(msg::SysStatus::message_spec.id,
                               {[this](const Outcome<wire::FrameBuffer>& got) { judge(got); }}));
  }

  void judge(const Outcome<wire::FrameBuffer>& answer) {
    if (is_armed(heartbeat_)) return finish(confirmed(), {Verdict::armed});
    const bool may_repeat = rounds_ < max_rounds && !cannot_run_;
    const auto status = answer ? answer.value.frame().as<msg::SysStatus>() : std::nullopt;
    if (!status) return may_repeat && was_run_ ? start_round() : finish(answer);

    ArmingChecks checks = result_with(*status);
    const bool lacks_words =
        uses_events() ? !report_ : checks.verdict == Verdict::failed && checks.reasons.empty();
    if (may_repeat && (lacks_words || !was_run_)) return start_round();
    finish(confirmed(), std::move(checks));
  }

  ArmingChecks result_with(const msg::SysStatus& status) const {
    const autopilot::PrearmFlag flag =
        autopilot::prearm_flag(autopilot::family_of(heartbeat_.autopilot), status);
    ArmingChecks checks{.reasons = said_};
    if (flag == autopilot::PrearmFlag::passing) checks.verdict = Verdict::passed;
    if (flag == autopilot::PrearmFlag::switched_off) checks.verdict = Verdict::switched_off;
    // ArduPilot names only checks that stop it, and it has some that cannot be switched off.
    if (flag == autopilot::PrearmFlag::failing || (!said_.empty() && !uses_events()))
      checks.verdict = Verdict::failed;
    if (!report_) return checks;

    if (const auto present = checks_in(heartbeat_.custom_mode)) {
      // The report is the later of the two, and older PX4 has no flag.
      checks.verdict = present->passes ? Verdict::passed : Verdict::failed;
      checks.reasons = present->reasons;
    } else if (checks.verdict == Verdict::failed && said_.empty()) {
      for (const auto& check : report_->failing_in({}))
        add_check_reason(checks.reasons, check.text);
    }
    checks.for_holding = checks_in(*autopilot::find_mode(autopilot::Firmware::px4, "HOLD"));
    checks.for_mission = checks_in(*autopilot::find_mode(autopilot::Firmware::px4, "MISSION"));
    return checks;
  }

  std::optional<ModeChecks> checks_in(std::uint32_t custom_mode) const {
    const auto group = catalogue_.mode_group_of(custom_mode);
    if (!group) return std::nullopt;
    ModeChecks checks{autopilot::mode_name(autopilot::Firmware::px4, custom_mode),
                      (report_->can_arm & *group) != 0};
    // PX4 lists remarks among its obstacles. A check is no obstacle if it also applies to a mode
    // that can be armed in, and a mild one is not the reason if a grave one is there.
    for (const autopilot::FailingCheck& check : report_->failing_in(group)) {
      const bool is_grave = check.severity <= msg::MavSeverity::warning;
      const bool may_be_obstacle = (check.mode_groups & report_->can_arm) == 0;
      if (checks.passes ? is_grave : may_be_obstacle && (is_grave || checks.reasons.empty()))
        add_check_reason(checks.reasons, check.text);
    }
    return checks;
  }

  msg::Heartbeat heartbeat_;
  TextReceiver texts_;
  std::optional<EventClient> events_;
  Operation fetching_;
  autopilot::EventCatalogue catalogue_;
  autopilot::EventInterpreter interpreter_;
  std::optional<autopilot::CheckReport> report_;
  std::vector<std::string> said_;
  Step step_ = Step::fetching_words;
  Instant step_ends_ = never;
  int rounds_ = 0;
  bool was_run_ = false;
  bool cannot_run_ = false;
};

}  // namespace

Operation run_arming_checks(Host& host, const RemoteComponent& vehicle,
                            Callbacks<ArmingChecks> callbacks) {
  return host.start(std::make_unique<ArmingChecksTask>(host, vehicle, std::move(callbacks)));
}

}  // namespace mavloom::service
