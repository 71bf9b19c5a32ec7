#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mavloom/analysis/batch.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/log_files.hpp"

namespace mavloom::analysis {
namespace {

// MAVProxy names a capture "mav.tlog.raw", and Mission Planner puts ".rlog" in place of ".tlog".
bool has_tlog_beside(std::filesystem::path capture) {
  const bool is_rlog = base::equal_ignoring_case(capture.extension().string(), ".rlog");
  std::error_code ignored;
  return std::filesystem::exists(capture.replace_extension(is_rlog ? ".tlog" : ""), ignored);
}

std::vector<std::string> logs_in_file(const std::filesystem::path& path) {
  const log::NameKind kind = log::kind_of_name(path.string());
  // macOS keeps a file's attributes under the same name, with this before it.
  if (kind == log::NameKind::other || path.filename().string().starts_with("._")) return {};
  if (kind == log::NameKind::archive) return log::logs_at(path, wire::builtin_messages());
  if (kind == log::NameKind::raw_capture && has_tlog_beside(path)) return {};
  return {path};
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

Result<std::vector<std::string>> find_logs(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> logs;
  for (const std::string& path : log::expand_archives(paths, wire::builtin_messages())) {
    if (!is_folder(path)) {
      logs.push_back(path);
      continue;
    }
    const auto first = std::ssize(logs);
    std::error_code error;
    for (fs::recursive_directory_iterator each(path, fs::directory_options::skip_permission_denied,
                                               error);
         !error && each != fs::end(each); each.increment(error)) {
      std::error_code ignored;
      if (each->is_regular_file(ignored))
        std::ranges::move(logs_in_file(each->path()), std::back_inserter(logs));
    }
    if (error)
      return fail(code_of_errno(error.value()),
                  fmt::format("cannot list {}: {}", path, error.message()));
    std::sort(logs.begin() + first, logs.end());
  }
  if (logs.empty())
    return fail(ErrorCode::not_found, "there is no .tlog, .bin, .log or .ulg file in the folder");
  return logs;
}

Result<Input> open_input(const std::string& path, const FileOptions& options) {
  return log::Reader::open(path, options.dialect).map([&](const log::Reader& reader) {
    return Input{reader, path, options.find_metadata};
  });
}

Result<Report> analyze_file(const std::string& path, const FileOptions& options) {
  return open_input(path, options).and_then([&](const Input& input) {
    return analyze(input, options.analysis).map_error([&](const Error& error) {
      return error.within(path);
    });
  });
}

}  // namespace mavloom::analysis
