#include "app/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "app/cli/console.hpp"

namespace mavloom::app {
namespace {

void add_argument(CLI::App& parser, const Argument& argument) {
  const auto take_all = [argument](const CLI::results_t& values) {
    for (const std::string& value : values) {
      const Result<> taken = argument.take(value);
      if (!taken) throw CLI::ValidationError(argument.names, taken.error().message);
    }
    return true;
  };
  if (argument.count == Argument::Count::none) {
    parser.add_flag_callback(argument.names, [take_all] { take_all({""}); }, argument.help);
    return;
  }
  CLI::Option* option = parser.add_option(argument.names, take_all, argument.help);
  const bool names_itself = argument.value_name == argument.names;
  option->type_name(names_itself ? "" : argument.value_name)->required(argument.is_required);
  if (argument.count == Argument::Count::many) {
    // A repeated option takes one value each time, so that it cannot swallow a positional.
    const bool positional = !argument.names.starts_with('-');
    if (positional) option->expected(1, CLI::detail::expected_max_vector_size);
    option->allow_extra_args(positional)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

struct Candidate {
  std::string name;
  CLI::App* parser;
  std::unique_ptr<Command> command;
};

// Only the commands that may run are declared, which keeps the others' code out of memory.
Candidate add_command(CLI::App& program, const CommandEntry& entry, std::span<char*> words) {
  const std::string name(entry.name);
  const auto space = name.find(' ');
  const bool in_group = space != std::string::npos;
  CLI::App* parent = in_group ? program.get_subcommand(name.substr(0, space)) : &program;
  CLI::App* parser =
      parent->add_subcommand(in_group ? name.substr(space + 1) : name, std::string(entry.summary));
  const bool may_run = std::ranges::find(words, name.substr(0, space)) != words.end();
  if (entry.make == nullptr || !may_run) return {name, parser, nullptr};

  std::unique_ptr<Command> command = entry.make();
  Arguments arguments;
  command->declare(arguments);
  for (const Argument& argument : arguments.all()) add_argument(*parser, argument);
  if (!arguments.footer().empty()) parser->footer([arguments] { return arguments.footer(); });
  return {name, parser, std::move(command)};
}

}  // namespace

Outcome run_command_line(int argc, char** argv) {
  CLI::App program(
      "Routes, inspects and records MAVLink, uses its services, and explains flight logs.",
      "mavloom");
  program.set_version_flag("--version", "mavloom " MAVLOOM_VERSION);
  program.require_subcommand(0, 1);
  std::vector<Candidate> candidates;
  for (const CommandEntry& entry : all_commands())
    candidates.push_back(add_command(program, entry, {argv, argv + argc}));

  const auto named = [&]() -> Candidate* {
    const auto found = std::find_if(candidates.rbegin(), candidates.rend(),
                                    [](const Candidate& c) { return c.parser->parsed(); });
    return found == candidates.rend() ? nullptr : &*found;
  };
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) {
      program.exit(error);
      return done();
    }
    const std::string name = named() == nullptr ? "" : named()->name + " ";
    const int next_word = named() == nullptr ? 1 : 2;
    const bool is_unknown =
        (named() == nullptr || !named()->command) && next_word < argc && *argv[next_word] != '-';
    const std::string cause =
        is_unknown ? "no command is called '" + name + argv[next_word] + "'" : error.what();
    return wrong_usage(cause + " (see 'mavloom " + name + "--help')");
  }
  if (named() != nullptr && named()->command) return named()->command->run();
  write_to_standard_error(program.help());
  return wrong_usage("name a command");
}

}  // namespace mavloom::app
