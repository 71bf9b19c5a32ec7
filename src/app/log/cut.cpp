#include "mavloom/log/cut.hpp"

#include <fmt/core.h>

#include "app/console.hpp"
#include "app/log/log_file.hpp"
#include "app/log/output.hpp"
#include "app/log/selection.hpp"

namespace mavloom::app {
namespace {

class LogCut final : public Command {
 public:
  void declare(Arguments& arguments) override {
    file_.declare(arguments);
    arguments.text("OUT", "", output_, "The smaller log, in the same format").required();
    options_.declare(arguments);
    arguments.footer("Definitions and parameters are always kept, and damage never.");
  }

  Outcome run() override {
    const Result<> checked =
        options_.check().and_then([&] { return check_not_same_file(file_.path(), output_); });
    if (!checked) return wrong_usage(checked.error());
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    warn_of_damage(file_.path(), *reader);
    catch_interrupts();

    Selection selection(options_);
    DraftFile out(output_);
    const auto count = log::cut(
        *reader,
        [&](const log::Record& record) { return !is_interrupted() && selection.includes(record); },
        [&](std::string_view bytes) {
          out.pending() += bytes;
          return out.flush_if_full();
        });
    if (!count) return failed(count.error());
    options_.warn_of_unmatched();
    if (*count == 0) return failed({"no record was chosen, so nothing was written"});
    if (const Result<> finished = out.finish(); !finished) return failed(finished.error());
    say(fmt::format("{}wrote {} records to {}", is_interrupted() ? "interrupted: " : "", *count,
                    output_));
    return done();
  }

 private:
  LogFile file_;
  std::string output_;
  SelectionOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_log_cut() { return std::make_unique<LogCut>(); }

}  // namespace mavloom::app
