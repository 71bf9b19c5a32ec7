#include "app/commands/route/router_process.hpp"

#include <fmt/core.h>

#include <atomic>

#include "app/cli/console.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "app/commands/route/spooler.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/node/configured_router.hpp"
#include "mavloom/node/replay_check.hpp"
#include "mavloom/node/statistics_text.hpp"
#include "mavloom/os/process.hpp"
#include "mavloom/os/terminal.hpp"

namespace mavloom::app {
namespace {

using node::Verbosity;

void write_line(bool use_syslog, Verbosity level, std::string_view text) {
  using enum os::SystemLogLevel;
  constexpr os::SystemLogLevel system_levels[] = {error, warning, info, debug};
  if (use_syslog) {
    os::write_to_system_log(system_levels[static_cast<int>(level)], base::printable(text));
  } else if (level <= Verbosity::warning) {
    warn(text);
  } else {
    say(text);
  }
}

/// Writes a running router's messages and statistics, and never waits for their reader.
class RouterOutput {
 public:
  explicit RouterOutput(bool use_syslog) : use_syslog_(use_syslog) {}

  node::RouterHandlers handlers() {
    return {[this](Verbosity level, const std::string& text) { write_message(level, text); },
            [this](const node::HubStatistics& statistics) { return write_report(statistics); }};
  }

  /// The address may hold a token, so it goes to standard error and never to the system's log.
  void say_web_address(const std::string& url) {
    messages_.add(url.size(), [url] { say("web: listening on " + url); });
  }

 private:
  void write_message(Verbosity level, const std::string& text) {
    const bool is_queued =
        messages_.add(text.size(), [use_syslog = use_syslog_, level, text, lost = lost_] {
          if (lost > 0) {
            write_line(use_syslog, Verbosity::warning,
                       fmt::format("{} messages were dropped, as nobody read them", lost));
          }
          write_line(use_syslog, level, text);
        });
    lost_ = is_queued ? 0 : lost_ + 1;
  }

  Result<> write_report(const node::HubStatistics& statistics) {
    if (const int error = *report_error_; error != 0)
      return fail(code_of_errno(error),
                  "cannot write the output: " + base::system_error_text(error));
    if (!reports_) reports_.emplace();
    const std::string text = node::to_report(statistics);
    reports_->add(text.size(), [text, error = report_error_] {
      *error = os::write_all(os::StandardStream::output, text);
    });
    return {};
  }

  bool use_syslog_;
  std::uint64_t lost_ = 0;
  Spooler messages_;
  std::optional<Spooler> reports_;
  std::shared_ptr<std::atomic<int>> report_error_ = std::make_shared<std::atomic<int>>(0);
};

Result<> route_until_stopped(const RouterProcess& process, const node::RouterConfig& config) {
  RouterOutput output(process.use_syslog);
  RouterPage* page = nullptr;
  node::RouterHandlers handlers = output.handlers();
  handlers.around_apply = [&](const node::RouterConfig& next, const auto& apply_rest) {
    if (page == nullptr) return apply_rest();
    const std::string before = page->url();
    return page->apply(next.web, [&] {
      const std::string url = page->url();
      if (!url.empty() && url != before) output.say_web_address(url);
      return apply_rest();
    });
  };
  node::EventLoop loop;
  node::ConfiguredRouter router(loop, config, std::move(handlers));
  const auto attached = process.pages ? process.pages->attach(router.hub()) : nullptr;
  page = attached.get();
  const StopOnSignal stop_on_signal(loop);
  const auto hang_up = loop.on_signal(os::hang_up_signal, [&] {
    router.reload([&process] { return process.load(node::ConfigReading::reload); });
  });
  if (Result<> started = router.start(); !started) return started;
  if (config.web.address.empty()) router.stop_after_replays();
  node::ReplayCheck replays(router.hub());
  loop.run();
  return replays.check();
}

}  // namespace

Outcome RouterProcess::check() const {
  const Result<node::RouterConfig> config = load(node::ConfigReading::first);
  if (!config) return failed(config.error());
  for (const std::string& warning : node::all_warnings(*config)) warn(warning);
  const Result<node::HubConfig> hub = node::check_router_config(*config);
  if (!hub) return failed(hub.error());
  std::string text;
  if (pages && !config->web.address.empty()) {
    const Result<std::string> page = pages->describe(config->web);
    if (!page) return failed(page.error());
    text = base::printable(*page) + '\n';
  }
  for (const node::LinkConfig& link : hub->links)
    text += base::printable(link.name + (link.name.empty() ? "" : ": ") +
                            link::to_string(link.transport)) +
            '\n';
  return done_unless(print(text + "The configuration is valid.\n"));
}

Outcome RouterProcess::run() const {
  os::ignore_broken_pipes();  // Routing must go on when the reader of our messages leaves.
  const Result<> ran =
      load(node::ConfigReading::first).and_then([this](const node::RouterConfig& config) {
        return route_until_stopped(*this, config);
      });
  if (use_syslog && !ran) write_line(true, Verbosity::error, ran.error().message);
  return done_unless(ran);
}

}  // namespace mavloom::app
