#include <utility>

#include "app/cli/console.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/service/param/param_command.hpp"

namespace mavloom::app {
namespace {

bool looks_like_parameter_name(std::string_view word) {
  return word.find('_') != std::string_view::npos &&
         word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

class ParamDump final : public ParamCommand {
  Intent intent() const override { return Intent::read; }
  void declare_subject(Arguments& arguments) override {
    arguments.custom("FILE", "FILE", "Write here instead; .params is QGroundControl's format",
                     [this](const std::string& word) { return take_word(word); });
    arguments.texts("PATTERN", "PATTERN", later_words_,
                    "Only names like this, as in 'RTL_*'. It may stand before FILE, or without it");
    arguments.flag("--changed", only_changed_, "Only those that differ from their defaults");
    arguments.choice("--format", {"mp", "qgc"}, format_, "Mission Planner's or QGroundControl's");
    output_.declare(arguments);
  }

  // Brackets do not make a word a pattern here, since a file's name may hold them.
  Result<> take_word(const std::string& word) {
    if (word.find_first_of("*?") != std::string::npos) {
      patterns_.push_back(word);
    } else if (!std::exchange(path_, word).empty()) {
      return fail(ErrorCode::invalid_argument,
                  "name one file, and put a pattern in quotes, as in 'RTL_*'");
    }
    return {};
  }

  Outcome prepare() override {
    for (const std::string& word : later_words_) {
      if (const Result<> taken = take_word(word); !taken) return wrong_usage(taken.error());
    }
    const Result<> is_free = output_.check(path_);
    if (is_free) return done();
    return conclude(service::failed(service::FailureKind::storage, is_free.error().message), {});
  }

  Outcome run_with(Session& session, const node::ParameterJobOptions& options) override {
    if (only_changed_) return dump_changed(session, options);
    const auto read =
        node::read_parameters(session.ground(), session.vehicle(), patterns_, options);
    return deliver(session, read, read.value,
                   [&](base::JsonWriter& json) { write_parameter_values(json, read.value); });
  }

  Outcome dump_changed(Session& session, const node::ParameterJobOptions& options) {
    const auto read =
        node::read_changed_parameters(session.ground(), session.vehicle(), patterns_, options);
    std::vector<service::Parameter> parameters;
    for (const node::DescribedParameter& each : read.value.changed) {
      if (each.value) parameters.push_back({each.name, *each.value});
    }
    return deliver(session, read, parameters, [&](base::JsonWriter& json) {
      if (!read) return;
      json.member("defaults", read.value.has_airframe_defaults ? "airframe" : "firmware")
          .member("without_default", read.value.without_default);
      json.key("parameters").begin_array();
      for (const node::DescribedParameter& each : read.value.changed) write_json(json, each, false);
      json.end_array();
    });
  }

  Outcome deliver(const Session& session, service::Completion verdict,
                  const std::vector<service::Parameter>& parameters,
                  const std::function<void(base::JsonWriter&)>& members) {
    bar().clear();
    const bool is_qgc =
        format_.empty() ? base::to_lower(path_).ends_with(".params") : format_ == "qgc";
    const std::string text =
        is_qgc ? service::to_qgroundcontrol_text(parameters, session.peer().address)
               : service::to_mission_planner_text(parameters);
    if (verdict && !path_.empty()) {
      const Outcome written = output_.write(path_, text);
      if (written.status != ExitStatus::done)
        verdict = service::failed(service::FailureKind::storage, written.message);
    }
    if (verdict && looks_like_parameter_name(path_))
      say(path_ + " was taken as the file to write; a pattern needs a * or a ?");
    return conclude(verdict, path_.empty() ? text : "", members);
  }

  std::vector<std::string> later_words_;
  node::ParameterPatterns patterns_;
  std::string path_;
  std::string format_;
  bool only_changed_ = false;
  OutputOption output_;
};

}  // namespace

std::unique_ptr<Command> make_param_dump() { return std::make_unique<ParamDump>(); }

}  // namespace mavloom::app
