#include "mavloom/log/log_files.hpp"

#include <algorithm>

#include "log/source/regular_file.hpp"
#include "log/source/unpack.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {
namespace {

struct LogPath {
  std::string file;
  std::string member;
};

bool is_regular_file_at(const std::string& path) {
  const auto status = os::status_of(path);
  return status && status->kind == os::FileKind::regular;
}

// Only an archive can have a path that goes on after a file's name.
LogPath split_at_archive(const std::string& path) {
  if (os::status_of(path)) return {path};
  for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
    if (is_regular_file_at(path.substr(0, slash)))
      return {path.substr(0, slash), path.substr(slash + 1)};
  }
  return {path};
}

}  // namespace

Result<std::shared_ptr<ByteSource>> open_log(const std::string& path,
                                             const wire::MessageTable& messages) {
  return open_log(path, messages, std::identity());
}

Result<std::shared_ptr<ByteSource>> open_log(const std::string& path,
                                             const wire::MessageTable& messages,
                                             const SourceWrapper& wrap) {
  const LogPath parts = split_at_archive(path);
  return open_file(parts.file).and_then([&](const auto& file) {
    return unpack_log(wrap(file), messages, {parts.member});
  });
}

std::vector<std::string> logs_at(const std::string& path, const wire::MessageTable& messages) {
  // A pipe can be read only once, so it is not looked into.
  if (path == standard_input_path || !is_regular_file_at(path)) return {path};
  const auto file = open_file(path);
  if (!file || !is_packed(**file)) return {path};
  auto names = list_packed_logs(**file, messages);
  if (!names) return {path};
  for (std::string& name : *names) name.insert(0, name.empty() ? path : path + '/');
  return std::move(*names);
}

std::vector<std::string> expand_archives(const std::vector<std::string>& paths,
                                         const wire::MessageTable& messages) {
  std::vector<std::string> expanded;
  for (const std::string& path : paths) {
    std::vector<std::string> logs = logs_at(path, messages);
    if (logs.size() < 2) logs = {path};
    expanded.insert(expanded.end(), logs.begin(), logs.end());
  }
  return expanded;
}

std::string file_behind(const std::string& path) {
  return path == standard_input_path ? "/dev/stdin" : split_at_archive(path).file;
}

NameKind kind_of_name(std::string_view name) {
  const std::string lower = base::to_lower(name);
  std::string_view rest = lower;
  const auto take_ending = [&](std::initializer_list<std::string_view> endings) {
    const auto* found =
        std::ranges::find_if(endings, [&](std::string_view each) { return rest.ends_with(each); });
    if (found != endings.end()) rest.remove_suffix(found->size());
    return found != endings.end();
  };
  take_ending({".gz", ".xz", ".bz2", ".zst", ".lz4"});
  if (take_ending({".tlog", ".bin", ".log", ".ulg"})) return NameKind::log;
  if (take_ending({".tlog.raw", ".rlog"})) return NameKind::raw_capture;
  return take_ending({".zip", ".7z", ".tar", ".tgz"}) ? NameKind::archive : NameKind::other;
}

}  // namespace mavloom::log
