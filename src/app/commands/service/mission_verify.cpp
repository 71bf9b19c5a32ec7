#include "app/cli/console.hpp"
#include "app/commands/service/plan_file_argument.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/preflight/plan_verification.hpp"

namespace mavloom::app {
namespace {

class MissionVerify final : public ServiceCommand {
  // It changes nothing, but its answer must not be about another vehicle than the one that is
  // meant.
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    file_.declare(arguments, "FILE");
    arguments.flag("--offline", is_offline_, "Check the file alone, even if there is a link");
    declare_json(arguments);
    arguments.footer(
        "With a link, it also compares the file with what the vehicle holds, and judges it for "
        "that vehicle, its home and its fence.");
  }

  Outcome prepare() override {
    Result<service::Plan> plan = file_.read();
    if (!plan)
      return conclude(service::failed(service::FailureKind::bad_request, plan.error().message), {});
    plan_ = std::move(*plan);
    return done();
  }

  std::optional<Outcome> run_without_vehicle(bool has_link) override {
    if (has_link && !is_offline_) return std::nullopt;
    const Outcome prepared = prepare();
    return prepared.status == ExitStatus::done ? show(preflight::verify_plan(plan_)) : prepared;
  }

  Outcome run_in(Session& session) override {
    const auto verified = session.await<preflight::PlanVerification>(
        [&](auto done) {
          return preflight::verify_plan(session.host(), session.vehicle(), plan_, done);
        },
        "mission");
    return verified ? show(verified.value) : conclude(verified, {});
  }

  Outcome show(const preflight::PlanVerification& verification) const {
    if (!wants_json()) {
      if (Outcome shown = print_result(to_text(verification)); shown.status != ExitStatus::done)
        return shown;
    }
    return conclude(verification.verdict(), {},
                    [&](base::JsonWriter& json) { write_members(json, verification); });
  }

  PlanFileArgument file_;
  bool is_offline_ = false;
  service::Plan plan_;
};

}  // namespace

std::unique_ptr<Command> make_mission_verify() { return std::make_unique<MissionVerify>(); }

}  // namespace mavloom::app
