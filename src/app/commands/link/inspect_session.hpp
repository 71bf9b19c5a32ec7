#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/identity_options.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/node/watch.hpp"

namespace mavloom::app {

/// What `inspect` and `doctor` take alike.
struct ListenOptions {
  void declare(Arguments& arguments);

  /// Whether `sources` is a log. A log cannot be given along with anything else.
  Result<bool> is_log() const;
  Result<std::vector<node::LinkConfig>> links(const dialect::Dialect& definitions) const;
  std::optional<Duration> duration() const;

  std::vector<std::string> sources;
  bool passive = false;
  bool json = false;
  std::optional<double> seconds;
  node::GroundOptions identity;
  DialectOption dialect;
};

/// Links that are open to be watched. Nothing is forwarded between them, and nothing is sent but a
/// heartbeat.
class ListenSession : private node::Observer {
 public:
  using NoticeHandler = std::function<void(const node::Notice&)>;

  /// SIGINT and SIGTERM stop `loop` as long as this lives.
  ListenSession(node::EventLoop& loop, const dialect::Dialect& dialect,
                node::WatchOptions watch_options, NoticeHandler on_notice);

  Result<> open(std::vector<node::LinkConfig> links, const ListenOptions& options);

  /// Stops the loop when every link is a replay that has ended.
  void stop_when_finished() { observation_ = hub_.observe(*this); }

  bool is_interrupted() const { return is_interrupted_; }

  node::Hub& hub() { return hub_; }
  node::Watch& watch() { return watch_; }
  std::vector<monitor::Snapshot> snapshots();

 private:
  void interrupt();
  void on_state(node::LinkId link, link::State state, std::string_view detail) override;

  NoticeHandler on_notice_;
  node::Subscription interrupt_;
  node::Subscription terminate_;
  node::Hub hub_;
  node::Watch watch_;
  std::optional<node::Ground> presence_;
  std::size_t unfinished_links_ = 0;
  bool is_interrupted_ = false;
  node::Subscription observation_;
};

/// Writes a notice to standard error.
void say_notice(const node::Notice& notice);

/// Fails, with the first one's cause, if every link is down and nothing ever came from it.
Result<> check_any_was_read(const std::vector<monitor::Snapshot>& links);

}  // namespace mavloom::app
