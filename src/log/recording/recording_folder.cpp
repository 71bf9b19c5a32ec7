#include "log/recording/recording_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <ctime>

#include "mavloom/base/text.hpp"
#include "mavloom/os/process.hpp"
#include "os/calendar.hpp"

namespace mavloom::log {
namespace {

constexpr std::string_view own_prefix = "mavloom-";
constexpr int max_name_attempts = 1000;

// Returns the number in "NNNNN-YYYY-MM-DD_HH-MM-SS", if `stem` has exactly that form.
std::optional<std::uint64_t> number_of(std::string_view stem) {
  constexpr std::string_view date = "-0000-00-00_00-00-00";
  constexpr std::size_t min_digits = 5;
  constexpr std::size_t max_digits = 18;
  std::uint64_t number = 0;
  const auto digits = static_cast<std::size_t>(
      std::from_chars(stem.data(), stem.data() + stem.size(), number).ptr - stem.data());
  if (digits < min_digits || digits > max_digits) return std::nullopt;
  stem.remove_prefix(digits);
  const auto fits = [](char found, char wanted) {
    return wanted == '0' ? found >= '0' && found <= '9' : found == wanted;
  };
  if (!std::equal(stem.begin(), stem.end(), date.begin(), date.end(), fits)) return std::nullopt;
  return number;
}

tl::unexpected<Error> folder_failure(const std::string& folder, int error) {
  return fail(code_of_errno(error),
              fmt::format("cannot record in {}: {}", folder, base::system_error_text(error)));
}

}  // namespace

Result<> RecordingFolder::prepare() {
  if (config_.folder.empty())
    return fail(ErrorCode::invalid_argument, "cannot record: no folder was named");
  int error = disk_.make_folder(config_.folder);
  if (error == 0) {
    const std::string probe = path_of(fmt::format(".mavloom-{}.probe", os::process_id()));
    if (const auto file = disk_.create(probe); !file) error = file.error();
    disk_.remove(probe);
  }
  if (error != 0 && error != EEXIST && !means_full(error)) {
    return folder_failure(config_.folder, error);
  }
  return {};
}

Result<RecordingFolder::NewFile> RecordingFolder::create(WallTime time, std::string_view ending) {
  int error = disk_.make_folder(config_.folder);  // It may have been removed since.
  if (error != 0) return folder_failure(config_.folder, error);

  const auto files = list({".tlog", ".bin", ".ulg"});  // They are numbered together.
  const std::uint64_t number = files.empty() ? 0 : files.back().number + 1;
  for (int attempt = 0; attempt < max_name_attempts; ++attempt) {
    std::string path = path_of(stem_for(number + attempt, time).append(ending));
    auto file = disk_.create(path);
    if (file) return NewFile{std::move(path), std::move(*file)};
    error = file.error();
    if (error != EEXIST) break;
  }
  return folder_failure(config_.folder, error);
}

bool RecordingFolder::make_room(std::uint64_t bytes, const std::string& open_path) {
  if (config_.min_free_bytes == 0) return true;
  const std::uint64_t wanted = std::max(config_.min_free_bytes, config_.min_free_bytes + bytes);
  std::uint64_t free = disk_.free_bytes(config_.folder).value_or(wanted);
  if (free >= wanted || !config_.delete_old) return free >= wanted;

  std::vector<std::string> doomed;
  for (Numbered& old : list(endings_)) {
    if (free >= wanted) break;
    const auto size = old.path == open_path ? std::nullopt : disk_.finished_size(old.path);
    if (!size) continue;
    free += *size;
    doomed.push_back(std::move(old.path));
  }
  // If deleting every old recording would not free enough space, none is deleted.
  if (free < wanted) return false;
  return std::all_of(doomed.begin(), doomed.end(),
                     [&](const std::string& path) { return remove(path, "to keep space free"); });
}

void RecordingFolder::limit_count(const std::string& open_path) {
  if (config_.max_files == 0) return;
  const auto files = list(endings_);
  for (std::size_t i = 0; i + config_.max_files < files.size(); ++i) {
    if (files[i].path != open_path && disk_.finished_size(files[i].path)) {
      remove(files[i].path, fmt::format("to keep at most {} recordings", config_.max_files));
    }
  }
}

std::string RecordingFolder::path_of(const std::string& name) const {
  return config_.folder + (config_.folder.ends_with('/') ? "" : "/") + name;
}

std::string RecordingFolder::stem_for(std::uint64_t number, WallTime time) const {
  const auto seconds = static_cast<std::time_t>(
      std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count());
  const std::tm parts =
      os::to_calendar(seconds, config_.numbered ? os::TimeZone::local : os::TimeZone::utc);
  std::array<char, 40> date{};
  std::strftime(date.data(), date.size(), "%Y-%m-%d_%H-%M-%S", &parts);
  return config_.numbered ? fmt::format("{:05}-{}", number, date.data())
                          : fmt::format("{}{:05}-{}Z", own_prefix, number, date.data());
}

std::vector<RecordingFolder::Numbered> RecordingFolder::list(const Endings& endings) const {
  const std::string_view prefix = config_.numbered ? "" : own_prefix;
  const std::string_view suffix = config_.numbered ? "" : "Z";
  std::vector<Numbered> files;
  for (const std::string& name : disk_.list_names(config_.folder)) {
    std::string_view stem = std::string_view(name).substr(0, name.rfind('.'));
    if (std::ranges::find(endings, name.substr(stem.size())) == endings.end()) continue;
    if (!stem.starts_with(prefix)) continue;
    stem.remove_prefix(prefix.size());
    if (!stem.ends_with(suffix)) continue;
    stem.remove_suffix(suffix.size());
    if (const auto number = number_of(stem)) files.push_back({*number, path_of(name)});
  }
  std::sort(files.begin(), files.end(), [](const Numbered& left, const Numbered& right) {
    return std::tie(left.number, left.path) < std::tie(right.number, right.path);
  });
  return files;
}

bool RecordingFolder::remove(const std::string& path, std::string_view why) {
  if (disk_.remove(path) != 0) return false;
  notify_(fmt::format("deleted {} {}", path, why));
  return true;
}

}  // namespace mavloom::log
