// The manual page and shell completion, made from the table of commands so that they cannot age.

#include <fmt/core.h>

#include <map>
#include <ranges>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/routerd/routerd_flags.hpp"

namespace mavloom::app {
namespace {

template <class Visit>
void for_each_command(Visit visit) {
  for (const CommandEntry& entry : all_commands()) {
    Arguments arguments;
    const std::unique_ptr<Command> command = entry.make != nullptr ? entry.make() : nullptr;
    if (command) command->declare(arguments);
    visit(entry, arguments);
  }
}

bool is_positional(const Argument& argument) { return !argument.names.starts_with('-'); }

std::string roff(std::string_view text) {
  std::string escaped;
  for (const std::string_view line : base::split(text, '\n')) {
    escaped += "\\&";
    for (const char c : line) escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : std::string(1, c);
    escaped += '\n';
  }
  return escaped;
}

// Such as "mavloom param dump [OPTIONS] [FILE] --link LINK".
std::string usage_of(const CommandEntry& entry, const Arguments& arguments) {
  std::string usage =
      fmt::format("mavloom {} {}", entry.name, entry.make != nullptr ? "[OPTIONS]" : "COMMAND");
  for (const Argument& argument : arguments.all()) {
    if (is_positional(argument)) {
      const std::string name =
          argument.names + (argument.count == Argument::Count::many ? "..." : "");
      usage += argument.is_required ? " " + name : " [" + name + "]";
    } else if (argument.is_required) {
      usage += fmt::format(" {} {}", argument.names, argument.value_name);
    }
  }
  return usage;
}

std::string manual_page() {
  std::string page =
      ".TH MAVLOOM 1 \"\" \"mavloom " MAVLOOM_VERSION
      "\"\n"
      ".SH NAME\nmavloom, mavloom\\-routerd \\- route, inspect, record and explain MAVLink\n"
      ".SH SYNOPSIS\n.B mavloom\n.I COMMAND\n[\\fIARGUMENT\\fR...]\n.SH COMMANDS\n";
  for_each_command([&](const CommandEntry& entry, const Arguments& arguments) {
    page += fmt::format(".SS mavloom {}\n.B\n{}.PP\n{}", entry.name,
                        roff(usage_of(entry, arguments)), roff(entry.summary));
    for (const Argument& argument : arguments.all()) {
      const bool shows_value = !is_positional(argument) && argument.count != Argument::Count::none;
      page += ".TP\n.B\n" + roff(argument.names + (shows_value ? " " + argument.value_name : "")) +
              roff(argument.help);
    }
    if (!arguments.footer().empty()) page += ".PP\n.nf\n" + roff(arguments.footer()) + ".fi\n";
  });
  return page + ".SH MAVLOOM\\-ROUTERD\n.nf\n" + roff(routerd_help) +
         ".fi\n.SH EXIT STATUS\n0 if done; 1 if the job failed or is unconfirmed; 2 for wrong "
         "usage.\n"
         "SIGINT and SIGTERM are the normal end of a router, an inspector and the like, with "
         "status 0. They make any other job fail, as one with \\-\\-duration.\n"
         ".SH FILES\n\\fI/etc/mavloom/main.conf\\fR configures the systemd service, which writes "
         "in "
         "\\fI/var/lib/mavloom\\fR.\n"
         ".SH SEE ALSO\nThe manual, in \\fIshare/doc/mavloom\\fR below the installation's "
         "prefix.\n";
}

std::string bash_completion() {
  // What may follow each run of command words.
  std::map<std::string, std::string> words = {{"", "--help --version"}};
  for_each_command([&](const CommandEntry& entry, const Arguments& arguments) {
    const std::size_t space = entry.name.rfind(' ');
    const std::string parent(space == std::string_view::npos ? "" : entry.name.substr(0, space));
    words[parent] += fmt::format(" {}", entry.name.substr(space + 1));
    std::string& own = words[std::string(entry.name)] = "--help";
    for (const Argument& argument : arguments.all()) {
      if (is_positional(argument)) continue;
      for (const std::string_view name : base::split(argument.names, ','))
        own += fmt::format(" {}", name);
    }
  });
  std::string cases;
  // Longest first, so that `log dump` is tried before `log`.
  for (const auto& [command, choices] : std::views::reverse(words)) {
    cases +=
        fmt::format("    '{}{}'*) words='{}' ;;\n", command, command.empty() ? "" : " ", choices);
  }
  return fmt::format(R"(_mavloom_words() {{
  local words word=${{COMP_WORDS[COMP_CWORD]}}
  case "${{COMP_WORDS[*]:1:$((COMP_CWORD - 1))}} " in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  # With no word begun, offer commands or else files, and not options.
  [[ -n $word ]] || COMPREPLY=($(compgen -W "$words" -X '-*'))
}}
complete -o default -F _mavloom_words mavloom
)",
                     cases);
}

class ReferenceCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .choice("FORM", {"man", "bash", "zsh"}, form_, "The manual page, or a shell's completion")
        .required();
  }

  Outcome run() override {
    const std::string zsh_preamble =
        "#compdef mavloom\nautoload -U +X bashcompinit && bashcompinit\n";
    const Result<> printed = print(
        form_ == "man" ? manual_page() : (form_ == "zsh" ? zsh_preamble : "") + bash_completion());
    return printed ? done() : failed(printed.error());
  }

 private:
  std::string form_;
};

}  // namespace

std::unique_ptr<Command> make_reference() { return std::make_unique<ReferenceCommand>(); }

}  // namespace mavloom::app
