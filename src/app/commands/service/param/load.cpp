#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/param/param_command.hpp"
#include "mavloom/node/ground/parameter_load.hpp"

namespace mavloom::app {
namespace {

void write_load_report(base::JsonWriter& json, const node::ParameterLoadReport& report) {
  json.key("changed").begin_array();
  for (const auto& [name, from, to] : report.changed) {
    service::write_json(json.begin_object().member("name", name).key("from"), from);
    service::write_json(json.key("to"), to);
    json.end_object();
  }
  json.end_array().member("already_set", report.already_set).key("left_out").begin_array();
  for (const auto& [name, reason] : report.left_out)
    json.begin_object().member("name", name).member("reason", reason).end_object();
  json.end_array().key("problems").begin_array();
  for (const service::Completion& problem : report.problems) {
    json.begin_object()
        .member("result", to_string(problem.status))
        .member("cause", to_string(problem.cause))
        .member("message", problem.message)
        .end_object();
  }
  json.end_array().member("needing_reboot", report.needing_reboot);
}

class ParamLoad final : public ParamCommand {
  Intent intent() const override { return Intent::change; }
  void declare_subject(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A parameter file").required();
    arguments.flag("-n,--dry-run", is_dry_run_, "Only show what would change");
    declare_force(arguments,
                  "Also write values outside their documented ranges, nan, and what the autopilot "
                  "keeps for itself");
  }

  Outcome prepare() override {
    Outcome read = read_wanted(path_, wanted_);
    // The load itself tells of each skipped row.
    auto skipped = wanted_.skipped.begin();
    for (const std::string& note : wanted_.notes) {
      if (skipped != wanted_.skipped.end() && skipped->message == note) {
        ++skipped;
      } else {
        warn(note);
      }
    }
    return read;
  }

  node::ParameterLoadOptions load_options(Session& session, const node::ParameterJobOptions& job) {
    node::ParameterLoadOptions options{
        .protocol = job.protocol, .dry_run = is_dry_run_, .on_warning = job.on_warning};
    options.on_progress = [&](node::ParameterLoadStep step, service::Progress progress) {
      if (step == node::ParameterLoadStep::writing)
        return bar().show("writing", ProgressBar::Unit::items, progress, session.loop().now());
      job.on_progress(step == node::ParameterLoadStep::reading ? node::ParameterFetch::list
                                                               : node::ParameterFetch::metadata,
                      progress);
    };
    options.on_left_out = [this](const service::SkippedParameter& kept) {
      bar().clear();
      say(fmt::format("{} is left out: it {}", kept.name, kept.reason));
    };
    options.on_changes = [this](const std::vector<service::ParameterChange>& changes) {
      bar().clear();
      std::string preview;
      for (const auto& [name, from, to] : changes)
        preview += fmt::format("{}: {} -> {}\n", name, shown_value(from), shown_value(to));
      return wants_json() ? Result<>() : print(preview);
    };
    return options;
  }

  Outcome run_with(Session& session, const node::ParameterJobOptions& options) override {
    const auto loaded = node::load_parameter_file(session.ground(), session.vehicle(), wanted_,
                                                  load_options(session, options));
    bar().clear();
    const node::ParameterLoadReport& report = loaded.value;
    for (const std::string& name : report.needing_reboot)
      say(fmt::format("{} {} effect after a reboot", name, is_dry_run_ ? "would take" : "takes"));
    for (const service::Completion& problem : report.problems) say(outcome_of(problem).message);
    if (wants_json()) {
      return conclude(loaded, {}, [&](base::JsonWriter& json) {
        write_load_report(json.member("dry_run", is_dry_run_), report);
      });
    }
    if (loaded) return print_result(loaded.message + '\n');
    return report.problems.empty() ? outcome_of(loaded) : failed(loaded.message);
  }

  std::string path_;
  bool is_dry_run_ = false;
  service::ParameterFile wanted_;
};

}  // namespace

std::unique_ptr<Command> make_param_load() { return std::make_unique<ParamLoad>(); }

}  // namespace mavloom::app
