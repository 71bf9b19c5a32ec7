#include "app/commands/service/param/param_command.hpp"
#include "mavloom/service/parameter/changes.hpp"

namespace mavloom::app {
namespace {

class ParamGet final : public ParamCommand {
  Intent intent() const override { return Intent::read; }
  void declare_subject(Arguments& arguments) override {
    arguments.texts("NAME", "NAME", names_, "The parameter, or a pattern such as 'RTL_*'")
        .required();
    arguments.footer("One name prints its value alone. Anything else prints NAME,VALUE lines.");
  }

  Outcome run_with(Session& session, const node::ParameterJobOptions& options) override {
    const auto read = node::read_parameters(session.ground(), session.vehicle(), names_, options);
    bar().clear();
    const bool is_one = read && names_.size() == 1 && node::is_plain_name(names_[0]);
    const std::string text = is_one ? shown_value(read.value[0].value) + '\n'
                                    : service::to_mission_planner_text(read.value);
    return conclude(read, text, [&](base::JsonWriter& json) {
      if (is_one)
        service::write_json(json.member("name", read.value[0].name).key("value"),
                            read.value[0].value);
      write_parameter_values(json, read.value);
    });
  }

  node::ParameterPatterns names_;
};

}  // namespace

std::unique_ptr<Command> make_param_get() { return std::make_unique<ParamGet>(); }

}  // namespace mavloom::app
