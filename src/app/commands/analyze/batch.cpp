#include "app/commands/analyze/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "mavloom/base/text.hpp"

namespace mavloom::app {
namespace {

bool has_log_extension(const std::filesystem::path& path) {
  const std::string extension = base::to_lower(path.extension().string());
  return extension == ".tlog" || extension == ".bin" || extension == ".log" || extension == ".ulg";
}

}  // namespace

bool names_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

Result<std::vector<std::string>> find_logs(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> logs;
  for (const std::string& path : paths) {
    if (!names_folder(path)) {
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

void work_in_order(std::size_t count, unsigned threads,
                   const std::function<Result<std::string>(std::size_t)>& work,
                   const std::function<bool(const Result<std::string>&)>& take) {
  const std::size_t max_ahead = 16 * std::size_t{threads};
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::size_t, Result<std::string>> finished;
  std::size_t begun = 0;
  std::size_t taken = 0;
  const auto serve = [&] {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return begun == count || begun < taken + max_ahead; });
      if (begun == count) return;
      const std::size_t index = begun++;
      lock.unlock();
      Result<std::string> result = work(index);
      lock.lock();
      finished.emplace(index, std::move(result));
      changed.notify_all();
    }
  };
  std::vector<std::jthread> workers;
  while (workers.size() < std::min<std::size_t>(threads, count)) workers.emplace_back(serve);

  std::unique_lock lock(mutex);
  for (bool goes_on = true; goes_on && taken < count;) {
    changed.wait(lock, [&] { return finished.contains(taken); });
    const auto result = finished.extract(taken++);
    changed.notify_all();
    lock.unlock();
    goes_on = take(result.mapped());
    lock.lock();
  }
  begun = count;
  changed.notify_all();
}

}  // namespace mavloom::app
