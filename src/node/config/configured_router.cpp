#include "mavloom/node/configured_router.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>
#include <vector>

#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/flight_stack_log.hpp"
#include "mavloom/node/router_files.hpp"

namespace mavloom::node {

class ConfiguredRouter::Parts final : Observer, public std::enable_shared_from_this<Parts> {
 public:
  Parts(EventLoop& loop, RouterConfig config, RouterHandlers handlers)
      : loop_(loop),
        first_config_(std::move(config)),
        handlers_(std::move(handlers)),
        verbosity_(first_config_.verbosity),
        hub_(loop, {first_config_.dialect, [this](const Notice& notice) { tell(notice); }}) {}

  Hub& hub() { return hub_; }

  Result<> start() {
    RouterConfig config = first_config_;
    Result<> applied = apply(config);
    if (applied || !config.log.telemetry || !config.record.folder.empty()) return applied;
    // The telemetry log may be what failed, and mavlink-routerd routes without it.
    config.log.telemetry = false;
    config.warnings.clear();
    return apply(config).map([&] { tell(Verbosity::error, applied.error().message); });
  }

  Result<> apply(const RouterConfig& config) {
    for (const std::string& warning : all_warnings(config)) tell(Verbosity::warning, warning);
    if (config.dialect_files != first_config_.dialect_files)
      return fail(ErrorCode::unsupported, "a change of Dialect needs a restart");
    const auto configure = [&](const HubConfig& wanted) {
      const auto apply_rest = [&] { return hub_.configure(wanted); };
      return handlers_.around_apply ? handlers_.around_apply(config, apply_rest) : apply_rest();
    };
    if (Result<> applied = config.to_hub_config().and_then(configure); !applied) return applied;
    verbosity_ = config.verbosity;
    has_replay_ = std::ranges::any_of(config.links, is_replay);
    use_log(config.log);
    const bool reports = config.report_statistics && handlers_.on_statistics;
    report_ = reports ? loop_.every(report_period, [this] { report(); }) : Subscription();
    return {};
  }

  void reload(ReadConfig read) {
    if (reading_.valid()) {
      next_read_ = std::move(read);
      return;
    }
    // The posted task may run after the router has been destroyed, so it holds a weak pointer.
    reading_ = std::async(std::launch::async,
                          [&loop = loop_, weak = weak_from_this(), read = std::move(read)] {
                            loop.post([weak, loaded = read()] {
                              if (const auto self = weak.lock()) self->finish_reload(loaded);
                            });
                          });
  }

  void stop_after_replays() {
    if (has_replay_ && !std::exchange(follows_replays_, true)) observation_ = hub_.observe(*this);
  }

 private:
  static constexpr Duration report_period = std::chrono::seconds(1);
  // The outputs get this long to take the end of a replay.
  static constexpr Duration drain_limit = std::chrono::seconds(10);
  static constexpr Duration drain_polling_period = std::chrono::milliseconds(10);

  static bool is_replay(const LinkConfig& config) {
    return link::traits_of(config.transport).is_replay;
  }

  void tell(Verbosity level, const std::string& text) const {
    if (level <= verbosity_ && handlers_.on_message) handlers_.on_message(level, text);
  }

  void tell(const Notice& notice) const {
    if (notice.level == Notice::Level::warning) return tell(Verbosity::warning, notice.text);
    tell(notice.level == Notice::Level::info ? Verbosity::info : Verbosity::debug, notice.text);
  }

  // Routing matters more than a log, so a log that cannot be started gives only a message.
  void use_log(const LogKeys& keys) {
    using Protocol = LogKeys::Protocol;
    FlightStackLogConfig config{keys.folder, keys.while_armed,    std::nullopt,
                                keys.system, keys.min_free_bytes, keys.max_files};
    if (keys.protocol == Protocol::ulog) config.format = service::LogFormat::ulog;
    if (keys.protocol == Protocol::dataflash) config.format = service::LogFormat::dataflash;
    if (std::exchange(log_config_, config) == config && log_) return;
    log_.reset();
    if (config.folder.empty()) return;
    auto log = FlightStackLog::start(hub_, config, [this](const Notice& notice) { tell(notice); });
    if (!log) return tell(Verbosity::error, log.error().message);
    log_ = std::move(*log);
  }

  void finish_reload(const Result<RouterConfig>& loaded) {
    reading_.get();
    const Result<> applied =
        loaded.and_then([this](const RouterConfig& config) { return apply(config); });
    if (applied) {
      tell(Verbosity::info, "the configuration is reloaded");
    } else {
      tell(Verbosity::error,
           "the new configuration is refused, and the old one stays: " + applied.error().message);
    }
    if (next_read_) reload(std::exchange(next_read_, nullptr));
  }

  void report() {
    const Result<> reported = handlers_.on_statistics(hub_.statistics());
    if (reported) return;
    tell(Verbosity::warning, "statistics stop: " + reported.error().message);
    loop_.post([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->report_ = {};
    });
  }

  void on_link_added(LinkId link, const LinkConfig& config) override {
    if (is_replay(config)) replays_.push_back(link);
  }
  void on_link_removed(LinkId link) override { std::erase(replays_, link); }

  void on_state(LinkId link, link::State state, std::string_view /*detail*/) override {
    if (state != link::State::finished || std::erase(replays_, link) == 0 || !replays_.empty())
      return;
    // The loop stops once no frames were waiting at two checks in a row.
    drain_ = loop_.every(
        drain_polling_period, [this, end = loop_.now() + drain_limit, was_clear = false]() mutable {
          const bool is_clear = !hub_.is_congested();
          if ((std::exchange(was_clear, is_clear) && is_clear) || loop_.now() >= end) loop_.stop();
        });
  }

  EventLoop& loop_;
  RouterConfig first_config_;
  RouterHandlers handlers_;
  Verbosity verbosity_;
  Hub hub_;
  FlightStackLogConfig log_config_;
  std::unique_ptr<FlightStackLog> log_;
  bool has_replay_ = false;
  bool follows_replays_ = false;
  std::vector<LinkId> replays_;
  Subscription observation_;
  Subscription report_;
  Subscription drain_;
  ReadConfig next_read_;
  std::future<void> reading_;
};

ConfiguredRouter::ConfiguredRouter(EventLoop& loop, RouterConfig config, RouterHandlers handlers)
    : parts_(std::make_shared<Parts>(loop, std::move(config), std::move(handlers))) {}
ConfiguredRouter::~ConfiguredRouter() = default;

Hub& ConfiguredRouter::hub() { return parts_->hub(); }
Result<> ConfiguredRouter::start() { return parts_->start(); }
Result<> ConfiguredRouter::apply(const RouterConfig& config) { return parts_->apply(config); }
void ConfiguredRouter::reload(ReadConfig read) { parts_->reload(std::move(read)); }
void ConfiguredRouter::stop_after_replays() { parts_->stop_after_replays(); }

}  // namespace mavloom::node
