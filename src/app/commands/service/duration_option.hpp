#pragma once

#include <optional>

#include "app/cli/command.hpp"
#include "app/commands/service/session.hpp"

namespace mavloom::app {

/// The `--duration` of a command that otherwise runs until it is stopped.
class DurationOption {
 public:
  static constexpr const char* cut_short = "interrupted before the end of --duration";

  void declare(Arguments& arguments) {
    arguments.number("--duration", "S", seconds_, 0, 1e9, "Stop after this long");
  }

  std::optional<Duration> given() const {
    return seconds_ ? std::optional(from_seconds(*seconds_)) : std::nullopt;
  }

  /// Runs the session's loop. A signal is a failure only if it comes before a duration is over.
  [[nodiscard]] Result<> run(Session& session) const {
    if (!seconds_) {
      session.loop().run();
      return {};
    }
    session.loop().run_for(from_seconds(*seconds_));
    return session.is_interrupted() ? fail(ErrorCode::cancelled, cut_short) : Result<>();
  }

 private:
  std::optional<double> seconds_;
};

}  // namespace mavloom::app
