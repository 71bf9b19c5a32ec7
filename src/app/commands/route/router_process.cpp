#include "app/commands/route/router_process.hpp"

#include <fmt/core.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>

#include "app/cli/console.hpp"
#include "app/cli/replay_failure.hpp"
#include "app/commands/route/spooler.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/node/flight_stack_log.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/node/statistics_text.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/signing/key.hpp"

namespace mavloom::app {
namespace {

using namespace std::chrono_literals;
using node::Notice;
using node::Verbosity;

// How long the outputs get to take the end of a replay.
constexpr Duration drain_limit = 10s;

void write_line(bool use_syslog, Verbosity level, std::string_view text) {
  constexpr int priorities[] = {LOG_ERR, LOG_WARNING, LOG_INFO, LOG_DEBUG};
  if (use_syslog) {
    syslog(LOG_USER | priorities[static_cast<int>(level)], "%s", base::printable(text).c_str());
  } else if (level <= Verbosity::warning) {
    warn(text);
  } else {
    say(text);
  }
}

std::vector<std::string> warnings_of(const node::RouterConfig& config) {
  std::vector<std::string> warnings = config.warnings;
  if (config.log.telemetry && config.log.folder.empty()) {
    warnings.emplace_back("no telemetry log is written, as no log folder is set (Log, or -l)");
  }
  return warnings;
}

/// The messages of a running router, which never waits for their reader.
class Journal {
 public:
  Journal(bool use_syslog, Verbosity verbosity) : use_syslog_(use_syslog), verbosity_(verbosity) {}

  void set_verbosity(Verbosity verbosity) { verbosity_ = verbosity; }

  void write(Verbosity level, const std::string& text) {
    if (level > verbosity_) return;
    const bool is_queued =
        spooler_.add(text.size(), [use_syslog = use_syslog_, level, text, lost = lost_] {
          if (lost > 0) {
            write_line(use_syslog, Verbosity::warning,
                       fmt::format("{} messages were dropped, as nobody read them", lost));
          }
          write_line(use_syslog, level, text);
        });
    lost_ = is_queued ? 0 : lost_ + 1;
  }

  void write(const Notice& notice) {
    if (notice.level == Notice::Level::warning) return write(Verbosity::warning, notice.text);
    write(notice.level == Notice::Level::info ? Verbosity::info : Verbosity::debug, notice.text);
  }

 private:
  bool use_syslog_;
  Verbosity verbosity_;
  std::uint64_t lost_ = 0;
  Spooler spooler_;
};

class RunningRouter final : node::Observer {
 public:
  RunningRouter(const RouterProcess& process, const node::RouterConfig& config)
      : process_(process),
        journal_(process.use_syslog, config.verbosity),
        dialect_files_(config.dialect_files),
        hub_(loop_, {config.dialect, [this](const Notice& notice) { journal_.write(notice); }}) {}

  Outcome run(const node::RouterConfig& config) {
    const auto interrupt = loop_.on_signal(SIGINT, [this] { loop_.stop(); });
    const auto terminate = loop_.on_signal(SIGTERM, [this] { loop_.stop(); });
    const auto hang_up = loop_.on_signal(SIGHUP, [this] { reload(); });
    const auto site = process_.web.start(hub_);
    if (!site) return failed(site.error());
    if (const Result<> applied = begin(config); !applied) return failed(applied.error());

    const auto is_replay = [](const auto& link) {
      return link.transport.scheme == link::Scheme::file;
    };
    node::Subscription watch;
    if (*site == nullptr && std::ranges::any_of(config.links, is_replay))
      watch = hub_.observe(*this);
    ReplayFailure replays(hub_);
    loop_.run();
    const Result<> whole = replays.check();
    return whole ? done() : failed(whole.error());
  }

 private:
  // mavlink-routerd routes even if it cannot write to its log folder.
  Result<> begin(node::RouterConfig config) {
    Result<> applied = use(config);
    if (applied || !config.log.telemetry || !config.record.folder.empty()) return applied;
    config.log.telemetry = false;
    config.warnings.clear();
    return use(config).map([&] { journal_.write(Verbosity::error, applied.error().message); });
  }

  Result<> use(const node::RouterConfig& config) {
    for (const std::string& warning : warnings_of(config))
      journal_.write(Verbosity::warning, warning);
    if (config.dialect_files != dialect_files_)
      return fail(ErrorCode::unsupported, "a change of Dialect needs a restart");
    const auto configure = [this](const node::HubConfig& hub) { return hub_.configure(hub); };
    if (Result<> applied = config.to_hub_config().and_then(configure); !applied) return applied;
    journal_.set_verbosity(config.verbosity);
    use_log(config.log);
    report_ =
        config.report_statistics ? loop_.every(1s, [this] { report(); }) : node::Subscription();
    return {};
  }

  // Routing matters more than a log, so it goes on without one.
  void use_log(const node::LogKeys& keys) {
    using Protocol = node::LogKeys::Protocol;
    node::FlightStackLogConfig config{keys.folder, keys.while_armed,    std::nullopt,
                                      keys.system, keys.min_free_bytes, keys.max_files};
    if (keys.protocol == Protocol::ulog) config.format = service::LogFormat::ulog;
    if (keys.protocol == Protocol::dataflash) config.format = service::LogFormat::dataflash;
    if (std::exchange(log_config_, config) == config && log_) return;
    log_.reset();
    if (config.folder.empty()) return;
    auto log = node::FlightStackLog::start(
        hub_, config, [this](const Notice& notice) { journal_.write(notice); });
    if (!log) return journal_.write(Verbosity::error, log.error().message);
    log_ = std::move(*log);
  }

  // The files may be on a slow disk, so another thread reads them.
  void reload() {
    is_reload_due_ = reading_.valid();
    if (is_reload_due_) return;
    reading_ = std::async(std::launch::async, [this] {
      loop_.post([this, config = process_.load(true)] {
        reading_.get();
        finish_reload(config);
        if (is_reload_due_) reload();
      });
    });
  }

  void finish_reload(const Result<node::RouterConfig>& loaded) {
    const Result<> applied = loaded.and_then([this](const auto& config) { return use(config); });
    if (applied) return journal_.write(Verbosity::info, "the configuration is reloaded");
    journal_.write(Verbosity::error, "the new configuration is refused, and the old one stays: " +
                                         applied.error().message);
  }

  void report() {
    if (const int error = *output_error_; error != 0) {
      journal_.write(Verbosity::warning,
                     "statistics stop: cannot write the output: " + base::system_error_text(error));
      return loop_.post([this] { report_ = {}; });
    }
    if (!output_) output_.emplace();
    const std::string text = node::to_report(hub_.statistics());
    output_->add(text.size(),
                 [text, error = output_error_] { *error = os::write_all(STDOUT_FILENO, text); });
  }

  void on_link_added(node::LinkId link, const node::LinkConfig& config) override {
    if (config.transport.scheme == link::Scheme::file) replays_.push_back(link);
  }
  void on_link_removed(node::LinkId link) override { std::erase(replays_, link); }

  void on_state(node::LinkId link, link::State state, std::string_view /*detail*/) override {
    if (state != link::State::finished || std::erase(replays_, link) == 0 || !replays_.empty())
      return;
    drain_ =
        loop_.every(10ms, [this, end = loop_.now() + drain_limit, was_clear = false]() mutable {
          const bool is_clear = !hub_.is_congested();
          if ((std::exchange(was_clear, is_clear) && is_clear) || loop_.now() >= end) loop_.stop();
        });
  }

  const RouterProcess& process_;
  Journal journal_;
  std::optional<Spooler> output_;
  std::shared_ptr<std::atomic<int>> output_error_ = std::make_shared<std::atomic<int>>(0);
  std::vector<std::string> dialect_files_;
  node::EventLoop loop_;
  node::Hub hub_;
  node::FlightStackLogConfig log_config_;
  std::unique_ptr<node::FlightStackLog> log_;
  std::vector<node::LinkId> replays_;
  node::Subscription report_;
  node::Subscription drain_;
  bool is_reload_due_ = false;
  std::future<void> reading_;
};

}  // namespace

Result<> read_config_file(base::IniDocument& document, const std::string& path, bool is_reload) {
  return os::read_text_file(path, base::IniDocument::max_file_bytes)
      .and_then([&](const std::string& text) {
        return is_reload && text.empty() ? fail(ErrorCode::invalid_data, path + " is empty")
                                         : document.add(text, path);
      });
}

Outcome RouterProcess::check() const {
  const Result<node::RouterConfig> config = load(false);
  if (!config) return failed(config.error());
  for (const std::string& warning : warnings_of(*config)) warn(warning);
  const Result<node::HubConfig> hub = config->to_hub_config();
  if (!hub) return failed(hub.error());

  std::string text;
  for (const node::LinkConfig& link : hub->links) {
    if (const std::string& path = link.signing.key_file; !path.empty()) {
      if (const auto key = signing::read_key(path); !key) return failed(key.error());
    }
    text += base::printable(link.name + (link.name.empty() ? "" : ": ") +
                            link::to_string(link.transport)) +
            '\n';
  }
  const Result<> printed = print(text + "The configuration is valid.\n");
  return printed ? done() : failed(printed.error());
}

Outcome RouterProcess::run() const {
  std::signal(SIGPIPE, SIG_IGN);  // Whoever reads our messages may leave.
  const Result<node::RouterConfig> config = load(false);
  Outcome outcome = config ? RunningRouter(*this, *config).run(*config) : failed(config.error());
  if (use_syslog && !outcome.message.empty()) write_line(true, Verbosity::error, outcome.message);
  return outcome;
}

}  // namespace mavloom::app
