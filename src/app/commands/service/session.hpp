#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "app/cli/command.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "app/commands/service/progress_bar.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/node/ground.hpp"

namespace mavloom::app {

/// An open link, and the vehicle on it that a command is for. Ctrl-C stops the loop, which cancels
/// what is awaited.
class Session {
 public:
  node::Ground& ground() { return ground_; }
  node::EventLoop& loop() { return loop_; }
  service::Host& host() { return ground_.host(); }
  const service::RemoteComponent& vehicle() const { return vehicle_; }
  const service::Peer& peer() const { return vehicle_.peer; }
  bool is_interrupted() const { return signal_.has_come(); }

  /// `Ground::await`, with a progress bar if there is a label. After Ctrl-C it starts nothing.
  template <class T = service::Nothing, class Begin>
  service::Outcome<T> await(Begin&& begin, std::string label = {},
                            ProgressBar::Unit unit = ProgressBar::Unit::items) {
    if (is_interrupted()) return {service::failed(service::FailureKind::cancelled, "cancelled")};
    if (label.empty()) return ground_.await<T>(begin);
    ProgressBar bar(std::move(label), unit);
    return ground_.await<T>(begin, [&](service::Progress step) { bar.show(step, loop_.now()); });
  }

 private:
  friend class ServiceCommand;
  Session(const node::GroundOptions& options, bool is_verbose);

  node::EventLoop loop_;
  node::Hub hub_;
  node::Ground ground_;
  StopOnSignal signal_;
  service::RemoteComponent vehicle_;
};

/// Only a confirmed verdict is a success, and its remark is then shown. A cancelled job has failed,
/// because a script must not go on as if it were finished.
Outcome outcome_of(const service::Completion& verdict);

/// Prints a command's result.
Outcome print_result(std::string_view text);

/// A command that talks to one vehicle. It takes --link, --target, --sysid, --compid, --station,
/// --timeout, --force and --verbose.
class ServiceCommand : public Command {
 public:
  void declare(Arguments& arguments) final;
  Outcome run() final;

 protected:
  /// A command that changes something does not guess among several vehicles.
  enum class Intent { read, change };

  /// What a command cannot do without. System 0 is only listened to unless --force is given, and a
  /// high-latency link carries no service but commands.
  enum class Need { any_sender, listening, commands, services };

  virtual Need need() const { return Need::services; }
  /// Whether it can do without knowing the vehicle's kind and state. It is asked after `prepare`.
  virtual bool needs_no_state() const { return false; }
  virtual void declare_own(Arguments& /*arguments*/) {}
  virtual Intent intent() const = 0;

  /// May change the link, and is called before `prepare`.
  virtual void adapt_link(node::LinkConfig& /*link*/) {}
  /// A command that can do this job from files does it here, and no link is then opened.
  virtual std::optional<Outcome> run_without_vehicle(bool /*has_link*/) { return std::nullopt; }

  /// Reads files and checks arguments, before the link is opened.
  virtual Outcome prepare() { return done(); }
  virtual Outcome run_in(Session& session) = 0;

  /// The value of --target, in which 0 stands for any.
  wire::Address target() const { return target_; }
  /// Whether --target names a device that calls itself system 0.
  bool targets_system_zero() const { return targets_system_zero_; }

  /// Offers --json. A failure to find the vehicle is then printed as a verdict too.
  void declare_json(Arguments& arguments);
  bool wants_json() const { return wants_json_; }

  /// Ends a job. It prints `text` if the verdict is confirmed. With --json it prints one object for
  /// any verdict: `result`, `cause`, `message`, and the members that `more` writes.
  Outcome conclude(const service::Completion& verdict, std::string_view text,
                   const std::function<void(base::JsonWriter&)>& more = {}) const;

 private:
  void declare_force(Arguments& arguments);
  service::Completion check_vehicle(Session& session) const;

  std::string link_;
  node::GroundOptions options_;
  wire::Address target_;
  std::optional<double> timeout_;
  bool targets_system_zero_ = false;
  bool is_force_given_ = false;
  std::function<Result<>()> take_own_force_;
  bool is_verbose_ = false;
  bool wants_json_ = false;
};

}  // namespace mavloom::app
