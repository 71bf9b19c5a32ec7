#include "app/commands/service/param/param_command.hpp"

namespace mavloom::app {
namespace {

class ParamDescribe final : public ParamCommand {
  Intent intent() const override { return Intent::read; }
  void declare_subject(Arguments& arguments) override {
    arguments.texts("NAME", "NAME", names_, "The parameter, or a pattern such as 'RTL_*'")
        .required();
    std::vector<std::string> keywords;
    for (const autopilot::PdefFirmware& each : autopilot::pdef_firmwares())
      keywords.emplace_back(each.keyword);
    arguments.choice("--firmware", keywords, firmware_,
                     "Ask no vehicle, and use the apm.pdef.xml that is kept for this firmware");
    arguments.footer(
        "PX4 serves its descriptions. For ArduPilot, first give its apm.pdef.xml to\n"
        "'mavloom param metadata'.");
  }

  std::optional<Outcome> run_without_vehicle(bool has_link) override {
    if (has_link && firmware_.empty()) return std::nullopt;
    const std::string folder = node::user_pdef_folder();
    std::vector<autopilot::Firmware> choices = node::kept_pdef_firmwares(folder);
    for (const autopilot::PdefFirmware& each : autopilot::pdef_firmwares()) {
      if (each.keyword == firmware_) choices = {each.firmware};
    }
    if (choices.size() != 1) {
      return wrong_usage(choices.empty()
                             ? "give --link, or first an apm.pdef.xml to 'mavloom param metadata'"
                             : "give --link, or choose among the kept files with --firmware");
    }
    const auto described = node::read_kept_pdef(folder, choices[0]).and_then([&](const auto& all) {
      return node::describe_parameters(all, names_);
    });
    if (described) return show({service::confirmed(), *described});
    const bool is_absent = described.error().code == ErrorCode::not_found;
    return show({service::failed(
        is_absent ? service::FailureKind::not_found : service::FailureKind::storage,
        described.error().message)});
  }

  Outcome run_with(Session& session, const node::ParameterJobOptions& options) override {
    return show(node::describe_parameters(session.ground(), session.vehicle(), names_, options));
  }

  Outcome show(const service::Outcome<std::vector<node::DescribedParameter>>& described) {
    bar().clear();
    std::string text;
    for (const node::DescribedParameter& each : described.value)
      text += (text.empty() ? "" : "\n") + node::to_text(each);
    return conclude(described, text, [&](base::JsonWriter& json) {
      json.key("parameters").begin_array();
      for (const node::DescribedParameter& each : described.value) write_json(json, each, true);
      json.end_array();
    });
  }

  node::ParameterPatterns names_;
  std::string firmware_;
};

}  // namespace

std::unique_ptr<Command> make_param_describe() { return std::make_unique<ParamDescribe>(); }

}  // namespace mavloom::app
