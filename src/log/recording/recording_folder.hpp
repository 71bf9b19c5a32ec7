#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "log/recording/disk.hpp"
#include "mavloom/log/recorder.hpp"

namespace mavloom::log {

using Notify = std::function<void(std::string)>;

/// Names recordings, and deletes old ones. Their numbers tell their age, since many vehicles have
/// no clock at boot.
class RecordingFolder {
 public:
  struct NewFile {
    std::string path;
    std::unique_ptr<DiskFile> file;
  };

  using Endings = std::vector<std::string_view>;

  /// The first three must outlive it. It counts and deletes only files with these endings.
  RecordingFolder(const RecordingConfig& config, Disk& disk, const Notify& notify, Endings endings)
      : config_(config), disk_(disk), notify_(notify), endings_(std::move(endings)) {}

  /// Makes the folder and tests writing to it. A full disk is no failure, since room may come back.
  Result<> prepare();

  Result<NewFile> create(WallTime time, std::string_view ending);

  /// Tells whether `bytes` more would leave `min_free_bytes`, after deleting what may be deleted.
  bool make_room(std::uint64_t bytes, const std::string& open_path);

  /// Deletes the oldest recordings beyond `max_files`.
  void limit_count(const std::string& open_path);

 private:
  struct Numbered {
    std::uint64_t number;
    std::string path;
  };

  std::string path_of(const std::string& name) const;
  std::string stem_for(std::uint64_t number, WallTime time) const;

  /// Lists the files whose names have a recording's form and one of these endings, oldest first.
  std::vector<Numbered> list(const Endings& endings) const;

  bool remove(const std::string& path, std::string_view why);

  const RecordingConfig& config_;
  Disk& disk_;
  const Notify& notify_;
  Endings endings_;
};

}  // namespace mavloom::log
