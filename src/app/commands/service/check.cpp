#include "app/commands/service/session.hpp"
#include "mavloom/preflight/readiness.hpp"

namespace mavloom::app {
namespace {

class ReadinessCheck final : public ServiceCommand {
  // It changes nothing, but "ready" must not be said of another vehicle than the one that is meant.
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    declare_json(arguments);
    arguments.footer(
        "It never arms, and changes no parameter, mode or rate. The exit status is 0 only if the "
        "vehicle is ready.");
  }

  Outcome run_in(Session& session) override {
    const auto survey = session.await<preflight::Survey>(
        [&](auto done) {
          return preflight::survey_vehicle(session.ground(), session.vehicle(), done);
        },
        "check");
    if (!survey)
      return conclude(survey, {}, [](base::JsonWriter& json) { json.member("ready", false); });
    const preflight::Readiness readiness = preflight::judge_readiness(survey.value);
    if (!wants_json()) {
      if (Outcome shown = print_result(to_text(readiness)); shown.status != ExitStatus::done)
        return shown;
    }
    return conclude(readiness.verdict(), {},
                    [&](base::JsonWriter& json) { write_members(json, readiness); });
  }
};

}  // namespace

std::unique_ptr<Command> make_check() { return std::make_unique<ReadinessCheck>(); }

}  // namespace mavloom::app
