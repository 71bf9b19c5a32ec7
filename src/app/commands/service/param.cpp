#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "app/cli/console.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/autopilot/parameters.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/node/files.hpp"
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

  static autopilot::Family family_of(const Session& session) {
    return autopilot::family_of(session.vehicle().heartbeat.autopilot);
  }

  static std::string spelt_for(const Session& session, const std::string& name) {
    return autopilot::parameter_spelling(family_of(session), name);
  }

  void declare_force(Arguments& arguments, std::string help) {
    arguments.flag("--force", options_.force, std::move(help));
  }
  bool is_forced() const { return options_.force; }

  static service::Outcome<service::ParameterList> download(Session& session,
                                                           const service::ParameterClient& client) {
    return session.await<service::ParameterList>([&](auto done) { return client.download(done); },
                                                 "parameters");
  }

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

  Outcome prepare() override {
    const Result<> checked = output_.check(path_);
    return checked ? done() : failed(checked.error());
  }

  Outcome run_with(Session& session, const service::ParameterClient& client) override {
    auto list = download(session, client);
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
    auto read = read_parameters(path_, std::max<std::uint8_t>(target().component, 1));
    if (!read) return failed(read.error());
    remaining_ = std::move(*read);
    total_ = remaining_.size();
    return done();
  }

  // Switching a feature on makes ArduPilot show its parameters, so unknown names get another turn.
  Outcome run_with(Session& session, const service::ParameterClient& client) override {
    std::string why_left = "the vehicle has no such parameter";
    for (bool has_changed = true, is_first = true; has_changed && !remaining_.empty();
         is_first = false) {
      const auto held = download(session, client);
      if (!held && is_first) return outcome_of(held);
      if (!held) {
        why_left = "not tried, as the list could not be read again: " + held.message;
        break;
      }
      // A rounded value can pass for the one in the file.
      if (!held.message.empty()) warn(held.message);
      if (is_first && !is_forced()) leave_out_what_it_keeps(session, held.value.parameters);
      std::string preview;
      const std::vector<Parameter> changes = take_changes(session, held.value.parameters, preview);
      if (Outcome printed = print_result(preview); printed.status != ExitStatus::done)
        return printed;
      if (is_dry_run_) changed_ = changes.size();
      has_changed = !is_dry_run_ && write(session, client, changes);
    }
    for (const Parameter& unknown : remaining_) problems_.push_back(unknown.name + ": " + why_left);
    for (const std::string& problem : problems_) say(problem);
    std::string summary =
        fmt::format("{} {}, {} already set", changed_, is_dry_run_ ? "to change" : "changed",
                    total_ - changed_ - left_out_ - problems_.size());
    if (left_out_ > 0) summary += fmt::format(", {} left out", left_out_);
    if (problems_.empty()) return print_result(summary + '\n');
    return failed(fmt::format("{}, {} {} not take", summary, problems_.size(),
                              is_dry_run_ ? "would" : "did"));
  }

  void leave_out_what_it_keeps(const Session& session, const std::vector<Parameter>& held) {
    const auto find = [&](const std::vector<Parameter>& list, const std::string& name) {
      const auto is_named = [&](const Parameter& each) {
        return spelt_for(session, each.name) == name;
      };
      const auto found = std::ranges::find_if(list, is_named);
      return found == list.end() ? nullptr : &found->value;
    };
    const std::vector<Parameter> file = std::exchange(remaining_, {});
    const auto setting = [&](const std::string& name) -> std::optional<double> {
      const ParameterValue* value = find(file, name) ? find(file, name) : find(held, name);
      return value ? std::optional(value->number()) : std::nullopt;
    };
    for (const Parameter& wanted : file) {
      const auto kept = autopilot::kept_parameter(family_of(session), wanted.name, setting);
      if (!kept) {
        remaining_.push_back(wanted);
        continue;
      }
      const ParameterValue* old = find(held, spelt_for(session, wanted.name));
      if (old != nullptr && wanted.value.as(old->type()) == *old) continue;
      ++left_out_;
      say(fmt::format("{} is left out: it {}", wanted.name, kept->reason));
    }
  }

  // Leaves in `remaining_` only what the vehicle lacks.
  std::vector<Parameter> take_changes(const Session& session, const std::vector<Parameter>& held,
                                      std::string& preview) {
    std::map<std::string_view, const ParameterValue*> values;
    for (const Parameter& parameter : held) values[parameter.name] = &parameter.value;
    std::vector<Parameter> changes;
    for (Parameter& wanted : std::exchange(remaining_, {})) {
      const auto found =
          values.find(values.contains(wanted.name) ? wanted.name : spelt_for(session, wanted.name));
      if (found == values.end()) {
        remaining_.push_back(std::move(wanted));
        continue;
      }
      const auto& [name, old] = *found;
      const Result<ParameterValue> value = wanted.value.as(old->type());
      if (!value) problems_.push_back(wanted.name + ": " + value.error().message);
      if (!value || *value == *old) continue;
      preview += fmt::format("{}: {} -> {}\n", name, shown(*old), shown(*value));
      changes.push_back({std::string(name), *value});
    }
    return changes;
  }

  bool write(Session& session, const service::ParameterClient& client,
             const std::vector<Parameter>& changes) {
    auto all = session.await<std::vector<service::Outcome<Parameter>>>(
        [&](auto done) { return client.write(changes, done); }, "writing");
    all.value.resize(changes.size(), {static_cast<const service::Verdict&>(all)});
    const std::size_t before = changed_;
    for (const service::Verdict& verdict : all.value) {
      if (verdict) ++changed_;
      if (!verdict) problems_.push_back(outcome_of(verdict).message);
    }
    return changed_ > before && !session.is_interrupted();
  }

  std::string path_;
  bool is_dry_run_ = false;
  std::vector<Parameter> remaining_;
  std::size_t total_ = 0;
  std::size_t changed_ = 0;
  std::size_t left_out_ = 0;
  std::vector<std::string> problems_;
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
    if (as_json_) return print_result(to_json(differences));
    std::string text;
    for (const auto& [name, a, b] : differences) {
      text += fmt::format("{}: {} -> {}\n", base::printable(name), a ? shown(*a) : "absent",
                          b ? shown(*b) : "absent");
    }
    return print_result(text);
  }

  static std::string to_json(const std::vector<service::ParameterDifference>& differences) {
    std::string text;
    base::JsonWriter json(text);
    const auto number = [](const std::optional<ParameterValue>& value) -> std::optional<double> {
      if (!value) return std::nullopt;
      return base::parse_number(value->to_text()).value_or(value->number());
    };
    json.begin_object().key("differences").begin_array();
    for (const auto& [name, a, b] : differences) {
      json.begin_object()
          .member("name", name)
          .member("a", number(a))
          .member("b", number(b))
          .end_object();
    }
    json.end_array().end_object();
    return text + '\n';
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
