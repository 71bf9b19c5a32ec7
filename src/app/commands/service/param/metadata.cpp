#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/node/parameter_documentation.hpp"

namespace mavloom::app {
namespace {

class ParamMetadata final : public Command {
  using Catalogues = std::vector<autopilot::ParameterCatalogue>;

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_,
                   "ArduPilot's apm.pdef.xml. Without it, the files that are kept are listed");
    arguments.flag("--json", as_json_, "Print the result as JSON");
    arguments.footer(
        "One file is kept for each firmware, in " + base::printable(folder_) +
        ",\nand a new one replaces it. PX4 serves its own, but giving its parameters.json.xz\n"
        "saves fetching that over a radio.");
  }

  Result<Catalogues> read_kept() const {
    Catalogues kept;
    for (const autopilot::Firmware firmware : node::kept_pdef_firmwares(folder_)) {
      auto catalogue = node::read_kept_pdef(folder_, firmware);
      if (!catalogue) return fail(catalogue.error());
      kept.push_back(std::move(*catalogue));
    }
    if (kept.empty()) say("no apm.pdef.xml is kept yet");
    return kept;
  }

  Outcome run() override {
    service::MetadataCache cache = node::user_metadata_cache();
    const Result<Catalogues> kept =
        path_.empty() ? read_kept() : node::keep_parameter_documentation(path_, folder_, cache);
    if (!kept) return failed(kept.error());
    std::string lines;
    std::string object;
    base::JsonWriter json(object);
    json.begin_object().key("kept").begin_array();
    for (const autopilot::ParameterCatalogue& each : *kept) {
      const autopilot::PdefFirmware* named = autopilot::find_pdef_firmware(each.firmware());
      lines += fmt::format("{}: {} parameters described\n",
                           named != nullptr ? named->title : "The vehicle that names this file",
                           each.all().size());
      json.begin_object()
          .member("firmware", named != nullptr ? std::optional(named->keyword) : std::nullopt)
          .member("parameters", each.all().size())
          .end_object();
    }
    json.end_array().end_object();
    return print_result(as_json_ ? object + '\n' : lines);
  }

  std::string folder_ = node::user_pdef_folder();
  std::string path_;
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_param_metadata() { return std::make_unique<ParamMetadata>(); }

}  // namespace mavloom::app
