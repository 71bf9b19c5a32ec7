#include "sim/logs/dated_storage.hpp"

#include <filesystem>
#include <map>

namespace mavloom::sim {
namespace {

using service::FileResult;

class DatedStorage final : public service::Storage {
 public:
  explicit DatedStorage(std::function<WallTime()> clock) : clock_(std::move(clock)) {}

  FileResult<std::unique_ptr<service::StorageFile>> open(std::string_view path,
                                                         Mode mode) override {
    auto file = files_->open(path, mode);
    if (file && mode != Mode::read)
      dates_[key_of(path)] =
          std::chrono::floor<std::chrono::seconds>(clock_().time_since_epoch()).count();
    return file;
  }

  FileResult<std::vector<service::FileEntry>> list(std::string_view path) override {
    auto entries = files_->list(path);
    if (!entries) return entries;
    for (service::FileEntry& entry : *entries) {
      const auto date = dates_.find(key_of(path) / entry.name);
      if (date != dates_.end()) entry.modified = date->second;
    }
    return entries;
  }

  FileResult<> make_folder(std::string_view path) override { return files_->make_folder(path); }
  FileResult<> remove_folder(std::string_view path) override { return files_->remove_folder(path); }

  FileResult<> remove_file(std::string_view path) override {
    return files_->remove_file(path).map([&] { dates_.erase(key_of(path)); });
  }

  FileResult<> rename(std::string_view from, std::string_view to) override {
    return files_->rename(from, to).map([&] {
      if (const auto date = dates_.extract(key_of(from))) dates_[key_of(to)] = date.mapped();
    });
  }

 private:
  static std::filesystem::path key_of(std::string_view path) {
    return (std::filesystem::path("/") / path).lexically_normal();
  }

  std::function<WallTime()> clock_;
  std::shared_ptr<Storage> files_ = service::make_memory_storage();
  std::map<std::filesystem::path, std::int64_t> dates_;
};

}  // namespace

std::shared_ptr<service::Storage> make_dated_storage(std::function<WallTime()> clock) {
  return std::make_shared<DatedStorage>(std::move(clock));
}

}  // namespace mavloom::sim
