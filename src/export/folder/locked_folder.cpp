#include "export/folder/locked_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::exports {
namespace {

// Tables are marked by this fraction of a second in their time of change. That tells them from the
// user's own CSV files and from tables that were edited, and it adds no file to the folder.
constexpr std::chrono::milliseconds table_mark{123};

constexpr std::size_t table_header_bytes = 4096;
constexpr std::size_t longest_row_bytes = 16384;
constexpr std::size_t max_dataflash_name_bytes = 4;

WallTime last_marked_time() {
  const auto now = std::chrono::system_clock::now();
  return std::chrono::floor<std::chrono::seconds>(now - table_mark) + table_mark;
}

bool has_table_mark(const std::filesystem::path& path) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(path, error);
  return !error && written - std::chrono::floor<std::chrono::seconds>(written) == table_mark;
}

/// The kind of the entry itself, also if it is a link.
std::filesystem::file_type type_of_entry(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::symlink_status(path, ignored).type();
}

bool has_table_columns(const std::vector<std::string_view>& columns) {
  auto column = columns.begin();
  for (const std::string own : {"time_us", "epoch", "offset", "length"}) {
    if (column == columns.end() || (*column != own && *column != "record_" + own)) return false;
    ++column;
  }
  return true;
}

// A tlog's and a DataFlash log's types are in capitals, and a ULog's are not.
bool is_named_as_type(std::string_view stem, const std::vector<std::string_view>& columns) {
  const auto has_column = [&](std::string_view name) {
    return std::ranges::find(columns, name) != columns.end();
  };
  const auto is_spelled_with = [&](std::string_view letters) {
    return stem.find_first_not_of(std::string(letters) + "0123456789_-") == std::string_view::npos;
  };
  if (has_column("source_system")) return is_spelled_with("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (has_column("timestamp")) return is_spelled_with("abcdefghijklmnopqrstuvwxyz");
  return stem.size() <= max_dataflash_name_bytes;
}

std::string last_row_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - std::streamoff{longest_row_bytes}, 0));
  std::string last;
  for (std::string line; std::getline(file, line);) last = line;
  return last;
}

// Each row gives the time, offset and length of its record. The last row is looked up in the log,
// because two flights may begin alike.
bool is_table_of(const log::Reader& reader, const std::string& path) {
  const std::string row = last_row_of(path);
  const auto cells = base::split(row, ',');
  const auto offset = cells.size() < 4 ? std::nullopt : base::parse_integer(cells[2]);
  const auto record = offset ? reader.record_at(*offset) : std::nullopt;
  return record && record->time_us && record->time_us == base::parse_integer(cells[0]) &&
         std::ssize(record->bytes) == base::parse_integer(cells[3]);
}

std::string free_old_name(const std::string& path) {
  for (unsigned number = 1;; ++number) {
    std::string name = fmt::format("{}.old{}", path, number);
    std::error_code ignored;
    if (!std::filesystem::exists(std::filesystem::symlink_status(name, ignored))) return name;
  }
}

bool have_same_bytes(const std::string& first_path, const std::string& second_path) {
  std::ifstream first(first_path, std::ios::binary);
  std::ifstream second(second_path, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

}  // namespace

LockedFolder::LockedFolder(std::string path, bool overwrites)
    : path_(std::move(path)), overwrites_(overwrites), modified_(last_marked_time()) {}

LockedFolder::~LockedFolder() {
  std::error_code not_empty;
  for (const std::string& folder : made_folders_) {
    if (type_of_entry(folder) == std::filesystem::file_type::directory) {
      std::filesystem::remove(folder, not_empty);
    }
  }
}

Result<> LockedFolder::open(const std::set<std::string>& names, const log::Reader& reader,
                            const std::string& overwrite_hint) {
  Result<> ready = make_and_lock().and_then([&] { return find_old_tables(names, reader); });
  if (!ready) return ready;
  for (const std::string& name : names) {
    const std::string path = path_ + '/' + name;
    if (os::is_same_file(reader.source().name(), path)) {
      return fail(ErrorCode::refused,
                  fmt::format("{} is the log itself: name another folder", path));
    }
    if (!may_replace(name) && os::has_content(path)) {
      return fail(ErrorCode::already_exists,
                  fmt::format("{} exists, and is no table of an export: name another folder{}",
                              path, overwrite_hint));
    }
  }
  return {};
}

Result<> LockedFolder::make_and_lock() {
  std::error_code error;
  for (std::filesystem::path folder = path_;
       folder.has_relative_path() && !std::filesystem::exists(folder, error);
       folder = folder.parent_path()) {
    made_folders_.push_back(folder);
  }
  std::filesystem::create_directories(path_, error);
  if (error)
    return fail(code_of_errno(error.value()),
                fmt::format("cannot make the folder {}: {}", path_, error.message()));
  lock_ = os::MachineLock::try_folder(path_);
  if (!lock_) {
    made_folders_.clear();
    return fail(ErrorCode::busy, fmt::format("another export is being written to {}", path_));
  }
  return {};
}

Result<> LockedFolder::find_old_tables(const std::set<std::string>& names,
                                       const log::Reader& reader) {
  std::set<std::string> unmarked;
  std::error_code error;
  for (std::filesystem::directory_iterator each(path_, error);
       !error && each != std::filesystem::end(each); each.increment(error)) {
    const std::filesystem::path& path = each->path();
    const std::string name = path.filename();
    if (type_of_entry(path) != std::filesystem::file_type::regular) continue;
    // The lock keeps other exports out, so any draft was left by one that was killed.
    if (name.starts_with('.') && name.ends_with(".csv.mavloom-draft")) {
      std::error_code ignored;
      std::filesystem::remove(path, ignored);
    }
    if (!name.ends_with(".csv")) continue;
    const std::string start = os::read_file_start(path, table_header_bytes);
    const auto columns = base::split(std::string_view(start).substr(0, start.find('\n')), ',');
    if (!has_table_columns(columns)) continue;
    if (has_table_mark(path)) {
      old_tables_.insert(name);
    } else if (is_named_as_type(path.stem().string(), columns)) {
      unmarked.insert(name);
    }
  }
  if (error)
    return fail(code_of_errno(error.value()),
                fmt::format("cannot list {}: {}", path_, error.message()));

  // An unmarked table with rows of this same log is an extract that the user made. It stays, unless
  // a new table needs its name.
  const bool has_marks = !old_tables_.empty();
  for (const std::string& name : unmarked) {
    const bool is_in_the_way = names.contains(name);
    if (!is_in_the_way && is_table_of(reader, path_ + '/' + name)) continue;
    const bool may_remove = overwrites_ && (is_in_the_way || !has_marks);
    (may_remove ? old_tables_ : doubtful_tables_).insert(name);
  }
  return {};
}

bool LockedFolder::may_replace(const std::string& name) const {
  return overwrites_ || old_tables_.contains(name) || doubtful_tables_.contains(name);
}

// Tables are not synced to the disk: they can be made again, and syncing hundreds takes seconds.
Result<os::OutputFile> LockedFolder::create(const std::string& name) const {
  return os::OutputFile::create(
      path_ + '/' + name,
      {.if_exists = may_replace(name) ? os::IfExists::replace : os::IfExists::refuse,
       .is_durable = false,
       .modified = modified_});
}

Result<> LockedFolder::remove_old_tables() {
  std::error_code error;
  for (const std::string& name : doubtful_tables_) {
    const std::string path = path_ + '/' + name;
    const std::string aside = free_old_name(path);
    std::filesystem::rename(path, aside, error);
    if (error) {
      return fail(code_of_errno(error.value()),
                  fmt::format("cannot rename {}: {}", path, error.message()));
    }
    set_aside_[path] = aside;
  }
  for (const std::string& name : old_tables_) {
    const std::string path = path_ + '/' + name;
    std::filesystem::remove(path, error);
    if (error) {
      return fail(code_of_errno(error.value()),
                  fmt::format("cannot remove {}: {}", path, error.message()));
    }
  }
  return {};
}

std::vector<std::string> LockedFolder::remove_duplicates() const {
  std::vector<std::string> kept;
  for (const auto& [path, aside] : set_aside_) {
    std::error_code ignored;
    if (!have_same_bytes(path, aside) || !std::filesystem::remove(aside, ignored))
      kept.push_back(aside);
  }
  return kept;
}

}  // namespace mavloom::exports
