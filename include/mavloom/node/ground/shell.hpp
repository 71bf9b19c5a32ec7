#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/node/ground.hpp"

namespace mavloom::node {

struct ShellOptions {
  /// They are sent first, each with a line break.
  std::vector<std::string> lines;
  /// May be empty. It is polled for further input, and must not block. It appends what has come, at
  /// most a few kilobytes, and returns whether more may follow.
  std::function<bool(std::string& input)> read_input;
  /// A person is typing. The session then ends with the input, and cancelling it is no failure.
  bool is_interactive = false;
  /// After the end of the input, the session ends when the output has paused for this long.
  Duration quiet_time = std::chrono::seconds(2);
  /// May be empty. The output is raw: see `service::ShellOutputFilter`. An error ends the session.
  std::function<Result<>(std::string_view)> on_output;
};

/// Runs lines in a vehicle's shell. The protocol tells neither when a line has finished nor whether
/// it worked, so success says only that the shell answered and then fell quiet. It runs the loop,
/// so it cannot be called from a callback, and `Ground::cancel` ends it.
Result<> run_shell(Ground& ground, const service::Peer& vehicle, const ShellOptions& options);

}  // namespace mavloom::node
