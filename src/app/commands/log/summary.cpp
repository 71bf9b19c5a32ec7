#include "mavloom/export/summary.hpp"

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "mavloom/log/log_files.hpp"

namespace mavloom::app {
namespace {

class LogSummary final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("FILE", "", paths_, "Logs of any format").required();
    arguments.flag("--json", json_, "Print JSON, a line a log");
    dialect_.declare(arguments);
  }

  // A log that cannot be read does not keep the others from being summarised.
  Outcome run() override {
    const auto dialect = dialect_.load();
    if (!dialect) return failed(dialect.error());
    paths_ = log::expand_archives(paths_, dialect->table());
    Outcome outcome;
    for (const std::string& path : paths_) {
      const auto text = log::Reader::open(path, *dialect).and_then([&](const log::Reader& reader) {
        return describe(path, reader);
      });
      if (!text) {
        if (!outcome.message.empty()) say(outcome.message);
        outcome = failed(text.error());
      } else if (const Result<> printed = print(*text); !printed) {
        return failed(printed.error());
      }
    }
    return outcome;
  }

 private:
  Result<std::string> describe(const std::string& path, const log::Reader& reader) const {
    const log::Summary summary = log::summarize(reader);
    if (const Result<> same = reader.check(); !same) return fail(same.error());
    const bool is_one_of_many = paths_.size() > 1;
    const exports::SummaryOptions options{
        .name = is_one_of_many ? std::optional(path) : std::nullopt, .more_hint = ": see --json"};
    if (json_) return exports::summary_json(reader, summary, options) + '\n';
    return exports::summary_text(reader, summary, options) + (is_one_of_many ? "\n" : "");
  }

  std::vector<std::string> paths_;
  DialectOption dialect_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_log_summary() { return std::make_unique<LogSummary>(); }

}  // namespace mavloom::app
