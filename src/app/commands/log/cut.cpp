#include "mavloom/log/cut.hpp"

#include <fmt/core.h>

#include "app/cli/buffered_output.hpp"
#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/log/log_file.hpp"
#include "app/commands/log/selection_options.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/os/signals.hpp"

namespace mavloom::app {
namespace {

class LogCut final : public Command {
 public:
  void declare(Arguments& arguments) override {
    file_.declare(arguments);
    arguments.text("OUT", "", output_, "The smaller log, in the same format").required();
    options_.declare(arguments);
    overwrite_.declare(arguments);
    arguments.footer("Definitions and parameters are always kept, and damage never.");
  }

  Outcome run() override {
    if (const Result<> checked = options_.check(); !checked) return wrong_usage(checked.error());
    if (output_.empty()) return wrong_usage("OUT is empty");
    if (os::is_same_file(log::file_behind(file_.path()), output_)) {
      return wrong_usage(output_ + " is the log itself: name another file");
    }
    auto created = overwrite_.create(output_);
    if (!created) return failed(created.error());
    BufferedOutput out(std::move(*created));
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    if (const Result<> whole = warn_of_damage(file_.path(), *reader); !whole)
      return failed(whole.error());
    os::catch_stop_requests();

    log::Selector selector(options_.selection(), *reader);
    const auto count = log::cut(
        *reader, [&](const log::Record& record) { return selector.includes(record); },
        [&](std::string_view bytes) {
          out.pending() += bytes;
          return os::is_stop_requested()
                     ? fail(ErrorCode::cancelled, "interrupted before the end of the log")
                     : out.flush_if_full();
        });
    if (!count) return failed(count.error());
    if (!selector.status()) return failed(selector.status().error());
    warn_of_unmatched(selector.unmatched());
    if (*count == 0) return failed("no record was chosen, so nothing was written");
    const Result<> committed = check_not_interrupted().and_then([&] { return out.commit(); });
    if (!committed) return failed(committed.error());
    say(fmt::format("wrote {} records to {}", *count, output_));
    return done();
  }

 private:
  LogFile file_;
  std::string output_;
  SelectionOptions options_;
  OutputOption overwrite_;
};

}  // namespace

std::unique_ptr<Command> make_log_cut() { return std::make_unique<LogCut>(); }

}  // namespace mavloom::app
