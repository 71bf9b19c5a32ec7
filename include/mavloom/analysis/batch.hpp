#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/dialect/dialect.hpp"

// Analysing logs by their paths: one, or whole folders side by side.

namespace mavloom::analysis {

struct FileOptions {
  Options analysis{};
  dialect::Dialect dialect = dialect::Dialect::builtin();
  /// See `Input::find_metadata`. A batch calls it from several threads at once.
  autopilot::MetadataLookup find_metadata{};
};

/// Opens a log, and names it by its path.
Result<Input> open_input(const std::string& path, const FileOptions& options = {});

/// Opens and analyses a log. Every error names the path.
Result<Report> analyze_file(const std::string& path, const FileOptions& options = {});

/// Whether `find_logs` would search this path.
bool is_folder(const std::string& path);

/// The paths, with each folder replaced by the logs in and below it, sorted by name, and each
/// archive of several logs by those. In a folder, `log::kind_of_name` tells logs and archives, and
/// a raw capture counts only without its tlog. It fails if there is no log.
Result<std::vector<std::string>> find_logs(const std::vector<std::string>& paths);

struct BatchOptions {
  FileOptions files{};
  /// How many logs are analysed at once. 0 is one for each core.
  unsigned jobs = 0;
  /// Turns a report into what `BatchSink` gets; by default, into `to_json`. It is called from
  /// several threads at once. A report is large, so only this text waits for its turn.
  std::function<std::string(const Report&)> render{};
  /// Is appended to the error of a log for which memory ran out, to say what your user can do.
  std::string memory_hint{};
};

/// Takes one log's rendered report, or the reason why there is none. It returns false to stop the
/// batch. Calls come one at a time and in the order of the paths, but from any thread of the batch.
using BatchSink = std::function<bool(const std::string& path, const Result<std::string>& report)>;

struct BatchCounts {
  std::size_t delivered = 0;  ///< Calls of the sink. Fewer than the paths if it stopped the batch.
  std::size_t failed = 0;     ///< Those of them that gave an error.
};

/// Analyses each log by itself. One that fails, even for lack of memory, does not stop the others.
///
///     const auto paths = analysis::find_logs({"fleet"});
///     if (paths) analysis::analyze_batch(*paths, [](const auto& path, const auto& json) {
///       std::cout << (json ? *json : json.error().message) << '\n';
///       return true;
///     });
///
/// Memory is bounded by `jobs` analyses and 16 rendered reports for each job. After a stop, the
/// analyses that have begun run to their end and are dropped. All threads end with the call. What a
/// callback throws stops the batch and is thrown here.
BatchCounts analyze_batch(const std::vector<std::string>& paths, const BatchSink& sink,
                          const BatchOptions& options = {});

}  // namespace mavloom::analysis
