#include <fmt/core.h>

#include "app/cli/address_option.hpp"
#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"
#include "mavloom/export/contents.hpp"
#include "mavloom/log/parameter_selection.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

class LogParams final : public Command {
 public:
  void declare(Arguments& arguments) override {
    file_.declare(arguments);
    arguments.flag("--initial", initial_, "Each parameter's first value, not its last");
    arguments.flag("--changes", changes_, "Instead, each change and its time");
    arguments.custom(
        "--source", "SYSTEM[/COMPONENT]", "Whose, in a tlog; by default, who reported the most",
        [this](const std::string& text) {
          return parse_address_option(text).map([&](wire::Address given) { source_ = given; });
        });
    arguments.flag("--json", json_, "Print JSON Lines");
  }

  Outcome run() override {
    if (initial_ && changes_) return wrong_usage("choose one of --initial and --changes");
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    using Values = log::ParameterSelection::Values;
    const Values values = changes_ ? Values::changes : initial_ ? Values::initial : Values::last;
    const log::SelectedParameters selected = log::select_parameters(*reader, {values, source_});
    if (const Result<> whole = warn_of_damage(file_.path(), *reader); !whole)
      return failed(whole.error());
    for (const wire::Address other : selected.other_sources)
      say(fmt::format("{} reported parameters too: see --source", wire::to_text(other)));
    if (selected.logged_count == 0) {
      return failed(fmt::format("{} holds no parameters{}", file_.path(),
                                source_ ? " of " + wire::to_text(*source_) : ""));
    }
    if (selected.is_partial()) {
      warn(fmt::format("the log holds only {} of the sender's {} parameters", selected.logged_count,
                       *selected.announced_count));
    }
    std::string out;
    for (const log::LoggedParameter& parameter : selected.parameters) out += line_of(parameter);
    const Result<> printed = print(out);
    return printed ? done() : failed(printed.error());
  }

 private:
  std::string line_of(const log::LoggedParameter& parameter) const {
    if (json_) return exports::to_json(parameter) + '\n';
    if (changes_) return exports::to_text(parameter);
    const Result<std::string> line = exports::to_parameter_line(parameter);
    if (!line) warn("left out " + line.error().message);
    return line.value_or("");
  }

  LogFile file_;
  bool initial_ = false;
  bool changes_ = false;
  bool json_ = false;
  std::optional<wire::Address> source_;
};

}  // namespace

std::unique_ptr<Command> make_log_params() { return std::make_unique<LogParams>(); }

}  // namespace mavloom::app
