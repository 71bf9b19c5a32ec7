#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/param/param_command.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/service/parameter/changes.hpp"

namespace mavloom::app {
namespace {

std::string parameter_differences_text(const std::vector<service::ParameterDifference>& all) {
  std::string text;
  for (const auto& [name, a, b] : all) {
    text += fmt::format("{}: {} -> {}\n", base::printable(name), a ? shown_value(*a) : "absent",
                        b ? shown_value(*b) : "absent");
  }
  return text;
}

Result<std::vector<service::Parameter>> read_all_components(const std::string& path) {
  return node::read_parameter_file(path, std::nullopt).map([](service::ParameterFile file) {
    for (const std::string& note : file.notes) warn(note);
    return std::move(file.parameters);
  });
}

class ParamDiff final : public ParamCommand {
  Intent intent() const override { return Intent::read; }
  void declare_subject(Arguments& arguments) override {
    arguments.text("A", "FILE", left_, "A parameter file").required();
    arguments.text("B", "FILE", right_, "Another. Without it, the vehicle");
    arguments.footer(
        "Each line is NAME: A -> B. What only the vehicle has is left out.\n"
        "The exit status is 0 whether or not they differ.");
  }

  std::optional<Outcome> run_without_vehicle(bool has_link) override {
    if (right_.empty() && has_link) return std::nullopt;
    if (right_.empty()) return wrong_usage("name a second file, or a vehicle's link with --link");
    const auto left = read_all_components(left_);
    if (!left) return failed(left.error());
    const auto right = read_all_components(right_);
    if (!right) return failed(right.error());
    const auto differences = service::compare(*left, *right);
    return print_result(wants_json() ? service::to_json(differences) + '\n'
                                     : parameter_differences_text(differences));
  }

  Outcome prepare() override {
    Outcome read = read_wanted(left_, wanted_);
    for (const std::string& note : wanted_.notes) warn(note);
    return read;
  }

  Outcome run_with(Session& session, const node::ParameterJobOptions& options) override {
    const auto found =
        node::compare_parameters(session.ground(), session.vehicle(), wanted_.parameters, options);
    bar().clear();
    return conclude(found, parameter_differences_text(found.value), [&](base::JsonWriter& json) {
      if (found) service::write_differences(json, found.value);
    });
  }

  std::string left_;
  std::string right_;
  service::ParameterFile wanted_;
};

}  // namespace

std::unique_ptr<Command> make_param_diff() { return std::make_unique<ParamDiff>(); }

}  // namespace mavloom::app
