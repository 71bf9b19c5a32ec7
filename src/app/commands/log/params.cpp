#include <fmt/core.h>

#include <cmath>
#include <map>

#include "app/cli/address_option.hpp"
#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"
#include "app/commands/log/log_text.hpp"
#include "log/bytes.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

// A float is shown as the float that it is, not with the digits of its double.
log::Value logged_value(double value) {
  if (value == std::trunc(value) && std::abs(value) < 1e15) return static_cast<std::int64_t>(value);
  return static_cast<float>(value) == value ? log::Value(static_cast<float>(value))
                                            : log::Value(value);
}

std::string logged_value_text(double value) {
  std::string text;
  append_number_text(text, logged_value(value));
  return text;
}

void append_parameter_json(std::string& out, const log::Parameter& parameter) {
  base::JsonWriter json(out);
  const auto write_value = [&](std::string_view key, std::optional<double> value) {
    json.key(key);
    if (!value) json.null();
    if (value) std::visit([&](auto held) { json.value(held); }, logged_value(*value).content());
  };
  json.begin_object().member("name", parameter.name);
  write_value("value", parameter.value);
  write_value("previous", parameter.previous);
  write_value("default", parameter.default_value);
  write_place_json(json, parameter.place);
  json.end_object();
}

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
    std::vector<log::Parameter> parameters = log::read_parameters(*reader);
    if (const Result<> whole = warn_of_damage(file_.path(), *reader); !whole)
      return failed(whole.error());
    keep_one_sender(parameters);
    if (parameters.empty()) {
      return failed(fmt::format("{} holds no parameters{}", file_.path(),
                                source_ ? " of " + wire::to_text(*source_) : ""));
    }
    if (reader->format() == log::Format::tlog) warn_if_partial(*reader, parameters);
    std::string out;
    for (const log::Parameter* parameter : choose(parameters)) append(out, *parameter);
    const Result<> printed = reader->check().and_then([&] { return print(out); });
    return printed ? done() : failed(printed.error());
  }

 private:
  void keep_one_sender(std::vector<log::Parameter>& parameters) {
    std::map<std::optional<wire::Address>, std::size_t> counts;
    for (const log::Parameter& parameter : parameters) {
      const std::optional<wire::Address>& sender = parameter.place.source;
      if (!source_ || (sender && source_->includes(*sender))) ++counts[sender];
    }
    if (!counts.empty()) {
      source_ = std::ranges::max_element(counts, {}, [](const auto& sender) {
                  return sender.second;
                })->first;
      for (const auto& [other, count] : counts) {
        if (other != source_)
          say(fmt::format("{} reported parameters too: see --source", wire::to_text(*other)));
      }
    }
    std::erase_if(parameters, [&](const log::Parameter& parameter) {
      return parameter.place.source != source_;
    });
  }

  // A tlog holds only what a ground station fetched, and a partial file must not pass for a backup.
  static void warn_if_partial(const log::Reader& reader,
                              const std::vector<log::Parameter>& parameters) {
    const auto found = std::ranges::count_if(
        parameters, [](const auto& parameter) { return !parameter.previous; });
    const auto last = reader.record_at(parameters.back().place.range.offset);
    const auto total = last ? last->value("param_count") : std::nullopt;
    if (total && found < total->integer()) {
      warn(fmt::format("the log holds only {} of the sender's {} parameters", found,
                       total->integer()));
    }
  }

  std::vector<const log::Parameter*> choose(const std::vector<log::Parameter>& parameters) const {
    std::vector<const log::Parameter*> chosen;
    std::map<std::string_view, const log::Parameter*> by_name;
    for (const log::Parameter& parameter : parameters) {
      if (changes_ && parameter.previous) chosen.push_back(&parameter);
      if (!changes_ && !(initial_ && parameter.previous)) by_name[parameter.name] = &parameter;
    }
    for (const auto& [name, parameter] : by_name) chosen.push_back(parameter);
    return chosen;
  }

  void append(std::string& out, const log::Parameter& parameter) const {
    const std::string name = base::printable(parameter.name);
    const std::string value = logged_value_text(parameter.value);
    if (json_) {
      append_parameter_json(out, parameter);
    } else if (changes_) {
      out += fmt::format("{:>9} {} {} {} -> {}", parameter.place.range.offset,
                         log_time_text(parameter.place.time_us), name,
                         logged_value_text(*parameter.previous), value);
    } else if (log::is_identifier(name.substr(0, 1)) &&
               name.find_first_of(",#\\\" ") == std::string::npos) {
      out += fmt::format("{},{}", name, value);
    } else {
      return warn(fmt::format("left out '{}', at offset {}: it is no parameter's name", name,
                              parameter.place.range.offset));
    }
    out += '\n';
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
