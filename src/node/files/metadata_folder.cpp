#include <algorithm>
#include <filesystem>
#include <vector>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/os/output_file.hpp"
#include "node/files/user_folder.hpp"

namespace mavloom::node {
namespace {

bool is_cached_metadata_name(const std::string& name) {
  return name.size() == service::MetadataCache::name_for(0).size() &&
         name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

void remove_oldest_metadata(const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> files;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_cached_metadata_name(entry->path().filename().string()))
      files.emplace_back(entry->last_write_time(error), entry->path());
  }
  std::ranges::sort(files);
  for (std::size_t index = 0; index + max_cached_metadata_files <= files.size(); ++index)
    std::filesystem::remove(files[index].second, error);
}

class CachedMetadataStore final : public service::Store {
 public:
  explicit CachedMetadataStore(std::filesystem::path path) : path_(std::move(path)) {}

  std::string name() const override { return path_.string(); }

  Result<std::optional<std::string>> load() override {
    std::string file = os::read_file_start(name(), autopilot::max_metadata_bytes);
    if (file.empty()) return std::nullopt;
    return file;
  }

  // It does not wait for the disk, as the checksum finds what a power cut has spoiled.
  void save(std::string bytes, std::function<void(Result<>)> on_done) override {
    std::error_code ignored;
    std::filesystem::create_directories(path_.parent_path(), ignored);
    // A file of this name is damaged, or it would not have been fetched again. It is removed first,
    // since writing would go through a link or a pipe.
    std::filesystem::remove(path_, ignored);
    remove_oldest_metadata(path_.parent_path());
    on_done(os::write_file(name(), bytes, {.is_durable = false}));
  }

 private:
  std::filesystem::path path_;
};

}  // namespace

service::MetadataCache folder_metadata_cache(std::string folder) {
  return service::MetadataCache(
      [folder = std::filesystem::path(std::move(folder))](const auto& name) {
        return std::make_unique<CachedMetadataStore>(folder / name);
      });
}

service::MetadataCache user_metadata_cache() {
  const auto folder = xdg_folder("XDG_CACHE_HOME", ".cache");
  if (!folder) return service::MetadataCache();
  return folder_metadata_cache((*folder / "metadata").string());
}

std::optional<std::string> find_cached_metadata(std::uint32_t crc) {
  return user_metadata_cache().find(crc);
}

}  // namespace mavloom::node
