#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/autopilot/parameters.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/node/ground/parameter_load.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/file.hpp"

namespace mavloom::app {
namespace {

using service::Parameter;
using service::ParameterValue;

std::string shown(const ParameterValue& value) { return base::printable(value.to_text()); }

Result<std::vector<Parameter>> read_parameters(const std::string& path,
                                               std::optional<std::uint8_t> component) {
  return node::read_parameter_file(path, component).map([](service::ParameterFile file) {
    for (const std::string& note : file.notes) warn(note);
    return std::move(file.parameters);
  });
}

class ParamCommand : public ServiceCommand {
 protected:
  virtual void declare_subject(Arguments& arguments) = 0;
  virtual Outcome run_with(Session& session, const service::ParameterClient& client) = 0;

  static std::string spelt_for(const Session& session, const std::string& name) {
    return autopilot::parameter_spelling(
        autopilot::family_of(session.vehicle().heartbeat.autopilot), name);
  }

  void declare_force(Arguments& arguments, std::string help) {
    arguments.flag("--force", options_.force, std::move(help));
  }
  const service::ParameterOptions& protocol() const { return options_; }

 private:
  void declare_own(Arguments& arguments) final {
    declare_subject(arguments);
    arguments.flag("--extended", options_.extended, "Use the extended protocol, as cameras do");
    arguments.flag("--no-ftp", avoids_ftp_, "Use the plain list even if param.pck is offered");
    arguments.choice("--encoding", {"bytewise", "cast"}, encoding_,
                     "How integers travel, if the vehicle does not say");
  }

  Outcome run_in(Session& session) final {
    options_.use_packed = !avoids_ftp_;
    if (encoding_ == "cast") options_.encoding = service::ParameterEncoding::cast;
    if (encoding_ == "bytewise") options_.encoding = service::ParameterEncoding::bytewise;
    return run_with(session, {session.host(), session.vehicle(), options_});
  }

  service::ParameterOptions options_;
  bool avoids_ftp_ = false;
  std::string encoding_;
};

class ParamGet final : public ParamCommand {
  Intent intent() const override { return Intent::read; }
  void declare_subject(Arguments& arguments) override {
    arguments.text("NAME", "NAME", name_, "The parameter").required();
  }

  Outcome run_with(Session& session, const service::ParameterClient& client) override {
    const auto read = session.await<Parameter>(
        [&](auto done) { return client.get(spelt_for(session, name_), done); });
    const Outcome outcome = outcome_of(read);
    return read ? print_result(shown(read.value.value) + '\n') : outcome;
  }

  std::string name_;
};

class ParamSet final : public ParamCommand {
  Intent intent() const override { return Intent::change; }
  void declare_subject(Arguments& arguments) override {
    arguments.text("NAME", "NAME", name_, "The parameter").required();
    arguments.text("VALUE", "VALUE", value_, "Decimal, or hexadecimal after 0x").required();
    declare_force(arguments, "Also write nan, or what erases a stored list or the parameters");
  }

  Outcome run_with(Session& session, const service::ParameterClient& client) override {
    const auto set = session.await<Parameter>(
        [&](auto done) { return client.set(spelt_for(session, name_), value_, done); });
    return set ? print_result(service::to_mission_planner_text({&set.value, 1})) : outcome_of(set);
  }

  std::string name_;
  std::string value_;
};

class ParamDump final : public ParamCommand {
  Intent intent() const override { return Intent::read; }
  void declare_subject(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "Write here instead; .params is QGroundControl's format");
    arguments.choice("--format", {"mp", "qgc"}, format_, "Mission Planner's or QGroundControl's");
    output_.declare(arguments);
  }

  Outcome prepare() override { return done_unless(output_.check(path_)); }

  Outcome run_with(Session& session, const service::ParameterClient& client) override {
    auto list = session.await<service::ParameterList>(
        [&](auto done) { return client.download(done); }, "parameters");
    if (Outcome outcome = outcome_of(list); !list) return outcome;
    std::vector<Parameter>& parameters = list.value.parameters;
    std::ranges::sort(parameters, {}, &Parameter::name);
    const bool is_qgc =
        format_.empty() ? base::to_lower(path_).ends_with(".params") : format_ == "qgc";
    return output_.write(
        path_, is_qgc ? service::to_qgroundcontrol_text(parameters, session.peer().address)
                      : service::to_mission_planner_text(parameters));
  }

  std::string path_;
  std::string format_;
  OutputOption output_;
};

class ParamLoad final : public ParamCommand {
  Intent intent() const override { return Intent::change; }
  void declare_subject(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A parameter file").required();
    arguments.flag("-n,--dry-run", is_dry_run_, "Only show what would change");
    declare_force(arguments, "Also write nan, and what the autopilot keeps for itself");
  }

  Outcome prepare() override {
    return done_unless(read_parameters(path_, std::max<std::uint8_t>(target().component, 1))
                           .map([&](std::vector<Parameter> read) { wanted_ = std::move(read); }));
  }

  Outcome run_with(Session& session, const service::ParameterClient& /*client*/) override {
    if (session.is_interrupted()) return failed("cancelled");
    StepProgress bar;
    Result<> printed;
    node::ParameterLoadOptions options{.protocol = protocol(), .dry_run = is_dry_run_};
    options.on_progress = [&](node::ParameterLoadStep step, service::Progress progress) {
      bar.show(step == node::ParameterLoadStep::reading ? "parameters" : "writing",
               ProgressBar::Unit::items, progress, session.loop().now());
    };
    options.on_warning = [&](const std::string& text) {
      bar.clear();
      warn(text);
    };
    options.on_left_out = [&](const service::SkippedParameter& kept) {
      bar.clear();
      say(fmt::format("{} is left out: it {}", kept.name, kept.reason));
    };
    options.on_changes = [&](const std::vector<service::ParameterChange>& changes) {
      bar.clear();
      std::string preview;
      for (const auto& [name, from, to] : changes)
        preview += fmt::format("{}: {} -> {}\n", name, shown(from), shown(to));
      return printed = print(preview);
    };
    const auto loaded =
        node::load_parameters(session.ground(), session.vehicle(), wanted_, options);
    bar.clear();
    if (!printed) return failed(printed.error());
    if (loaded) return print_result(loaded.message + '\n');
    for (const service::Completion& problem : loaded.value.problems)
      say(outcome_of(problem).message);
    return loaded.value.problems.empty() ? outcome_of(loaded) : failed(loaded.message);
  }

  std::string path_;
  bool is_dry_run_ = false;
  std::vector<Parameter> wanted_;
};

class ParamDiff final : public Command {
  void declare(Arguments& arguments) override {
    arguments.text("A", "FILE", left_, "A parameter file").required();
    arguments.text("B", "FILE", right_, "Another").required();
    arguments.flag("--json", as_json_, "Print JSON");
    arguments.footer("The exit status is 0 whether or not they differ.");
  }

  Outcome run() override {
    const auto left = read_parameters(left_, std::nullopt);
    if (!left) return failed(left.error());
    const auto right = read_parameters(right_, std::nullopt);
    if (!right) return failed(right.error());
    const auto differences = service::compare(*left, *right);
    if (as_json_) return print_result(service::to_json(differences) + '\n');
    std::string text;
    for (const auto& [name, a, b] : differences) {
      text += fmt::format("{}: {} -> {}\n", base::printable(name), a ? shown(*a) : "absent",
                          b ? shown(*b) : "absent");
    }
    return print_result(text);
  }

  std::string left_;
  std::string right_;
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_param_get() { return std::make_unique<ParamGet>(); }
std::unique_ptr<Command> make_param_set() { return std::make_unique<ParamSet>(); }
std::unique_ptr<Command> make_param_dump() { return std::make_unique<ParamDump>(); }
std::unique_ptr<Command> make_param_load() { return std::make_unique<ParamLoad>(); }
std::unique_ptr<Command> make_param_diff() { return std::make_unique<ParamDiff>(); }

}  // namespace mavloom::app
