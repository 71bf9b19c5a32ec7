#include "app/cli/console.hpp"
#include "app/commands/service/param/param_command.hpp"
#include "mavloom/service/parameter/changes.hpp"

namespace mavloom::app {
namespace {

class ParamSet final : public ParamCommand {
  Intent intent() const override { return Intent::change; }
  void declare_subject(Arguments& arguments) override {
    arguments.text("NAME", "NAME", name_, "The parameter").required();
    arguments
        .text("VALUE", "VALUE", value_,
              "Decimal, hexadecimal after 0x, a value's name, or bits' names joined by commas")
        .required();
    declare_force(arguments,
                  "Also write a value outside its documented range, nan, or what erases a stored "
                  "list or the parameters");
  }

  Outcome run_with(Session& session, const node::ParameterJobOptions& options) override {
    const auto set =
        node::set_parameter(session.ground(), session.vehicle(), name_, value_, options);
    bar().clear();
    const node::DescribedParameter& result = set.value;
    const auto needs_reboot =
        result.description ? std::optional(result.description->needs_reboot) : std::nullopt;
    if (set && needs_reboot == true) say(result.name + " takes effect after a reboot");
    const service::Parameter held{result.name, result.value.value_or(service::ParameterValue())};
    return conclude(set, service::to_mission_planner_text({&held, 1}), [&](base::JsonWriter& json) {
      service::write_json(json.member("name", result.name).key("value"), result.value);
      json.member("documented", result.description.has_value())
          .member("reboot_required", needs_reboot);
    });
  }

  std::string name_;
  std::string value_;
};

}  // namespace

std::unique_ptr<Command> make_param_set() { return std::make_unique<ParamSet>(); }

}  // namespace mavloom::app
