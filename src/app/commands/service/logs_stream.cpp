#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/duration_option.hpp"
#include "app/commands/service/session.hpp"
#include "app/commands/service/transfer_text.hpp"
#include "mavloom/node/ground/log_stream.hpp"

namespace mavloom::app {
namespace {

class LogsStream final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A new .ulg for PX4, or .bin for ArduPilot").required();
    duration_.declare(arguments);
    overwrite_.declare(arguments);
  }

  Outcome prepare() override {
    if (const auto format = node::streamed_log_format(path_); !format)
      return wrong_usage(format.error());
    return done_unless(node::open_local_path(path_).and_then([&](node::LocalPath opened) {
      file_ = std::move(opened);
      return overwrite_.check(path_);
    }));
  }

  Outcome run_in(Session& session) override {
    auto streamed = node::stream_log(
        session.ground(), session.peer(), file_,
        {duration_.given(), overwrite_.overwrites(), [] { say("receiving the log"); }});
    if (streamed.cause == service::FailureKind::cancelled)
      streamed.message = DurationOption::cut_short;
    // `prepare` has checked the name, and found no file there.
    if (streamed.cause == service::FailureKind::bad_request)
      streamed.message = path_ + " has been written by something else meanwhile";
    const node::StreamedLog& log = streamed.value;
    if (!log.has_begun) return outcome_of(streamed);
    if (log.lost_messages > 0)
      warn(fmt::format("{} messages of the log were lost", log.lost_messages));
    const Outcome printed = print_result(transfer_line(path_, {1, log.bytes}));
    return streamed ? printed : outcome_of(streamed);
  }

  std::string path_;
  OutputOption overwrite_;
  DurationOption duration_;
  node::LocalPath file_;
};

}  // namespace

std::unique_ptr<Command> make_logs_stream() { return std::make_unique<LogsStream>(); }

}  // namespace mavloom::app
