#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mavloom/analysis/batch.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

bool has_log_extension(const std::filesystem::path& path) {
  const std::string extension = base::to_lower(path.extension().string());
  return extension == ".tlog" || extension == ".bin" || extension == ".log" || extension == ".ulg";
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

Result<std::vector<std::string>> find_logs(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> logs;
  for (const std::string& path : paths) {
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
      if (each->is_regular_file(ignored) && has_log_extension(each->path()))
        logs.push_back(each->path());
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
