#pragma once

#include <algorithm>
#include <cerrno>
#include <functional>
#include <map>

#include "log/recording/disk.hpp"

namespace mavloom::test {

/// What a `FakeDisk` holds and how it behaves. Touch it only while the recorder is idle.
struct DiskState {
  std::map<std::string, std::vector<std::uint8_t>> files;
  std::uint64_t capacity = std::uint64_t{1} << 40U;
  int write_error = 0;
  int sync_error = 0;
  std::function<void()> before_write;

  std::uint64_t free_bytes() const {
    std::uint64_t used = 0;
    for (const auto& file : files) used += file.second.size();
    return capacity - std::min(capacity, used);
  }
};

class FakeFile final : public log::DiskFile {
 public:
  FakeFile(DiskState& state, std::string path) : state_(state), path_(std::move(path)) {}

  Appended append(wire::Bytes bytes) override {
    if (state_.before_write) state_.before_write();
    if (state_.write_error != 0) return {0, state_.write_error};
    const auto taken = bytes.first(std::min<std::uint64_t>(bytes.size(), state_.free_bytes()));
    auto& content = state_.files.at(path_);
    content.insert(content.end(), taken.begin(), taken.end());
    return {taken.size(), taken.size() < bytes.size() ? ENOSPC : 0};
  }
  int truncate(std::uint64_t size) override {
    state_.files.at(path_).resize(size);
    return 0;
  }
  bool is_deleted() const override { return !state_.files.contains(path_); }
  int start_sync() override { return state_.sync_error; }
  int finish(bool /*read_only*/) override { return 0; }

 private:
  DiskState& state_;
  std::string path_;
};

class FakeDisk final : public log::Disk {
 public:
  explicit FakeDisk(DiskState& state) : state_(state) {}

  int make_folder(const std::string& /*path*/) override { return 0; }
  tl::expected<std::unique_ptr<log::DiskFile>, int> create(const std::string& path) override {
    if (!state_.files.try_emplace(path).second) return tl::unexpected(EEXIST);
    return std::make_unique<FakeFile>(state_, path);
  }
  std::vector<std::string> list_names(const std::string& folder) override {
    std::vector<std::string> names;
    names.reserve(state_.files.size());
    for (const auto& file : state_.files) names.push_back(file.first.substr(folder.size() + 1));
    return names;
  }
  std::optional<std::uint64_t> finished_size(const std::string& path) override {
    return state_.files.at(path).size();
  }
  int remove(const std::string& path) override { return state_.files.erase(path) ? 0 : ENOENT; }
  std::optional<std::uint64_t> free_bytes(const std::string& /*folder*/) override {
    return state_.free_bytes();
  }

 private:
  DiskState& state_;
};

}  // namespace mavloom::test
