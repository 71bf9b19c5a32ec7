#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "mavloom/node/ground.hpp"
#include "mavloom/node/ground/local_path.hpp"
#include "mavloom/service/log_stream/receiver.hpp"

namespace mavloom::node {

/// The format that a name's ending stands for: .ulg or .bin.
Result<service::LogFormat> streamed_log_format(const std::string& name);

struct LogStreamOptions {
  /// If empty, it runs until `Ground::cancel` or `EventLoop::stop`, which is then no failure.
  std::optional<Duration> duration;
  /// Replaces a file that is not empty. Without this, such a file is a `bad_request`, and the
  /// vehicle is not asked for its log.
  bool overwrite = false;
  /// May be empty. It is called when the vehicle begins the log.
  std::function<void()> on_begin;
};

struct StreamedLog {
  bool has_begun = false;  ///< If false, the file was not touched.
  std::uint64_t bytes = 0;
  std::uint64_t lost_messages = 0;
};

/// Receives a vehicle's log while it is written, in the format that the name of `file` stands for.
/// Such a log cannot be fetched again, so the file grows in place, and what came is kept after a
/// failure too. The value is always there. It runs the loop, so it cannot be called from a
/// callback.
service::Outcome<StreamedLog> stream_log(Ground& ground, const service::Peer& vehicle,
                                         const LocalPath& file,
                                         const LogStreamOptions& options = {});

}  // namespace mavloom::node
