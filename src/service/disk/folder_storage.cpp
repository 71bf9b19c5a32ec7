#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/service/files/storage.hpp"
#include "os/open_folder.hpp"
#include "service/files/paths.hpp"

namespace mavloom::service {
namespace {

class FolderFile final : public StorageFile {
 public:
  explicit FolderFile(os::OpenFile file) : file_(std::move(file)) {}

  std::uint64_t size() const override { return file_.status().value_or(os::FileStatus{}).size; }

  FileResult<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> into) override {
    return file_.read_at(offset, into);
  }
  FileResult<> write(std::uint64_t offset, std::span<const std::uint8_t> bytes) override {
    return file_.write_at(offset, bytes);
  }
  FileResult<> resize(std::uint64_t size) override { return file_.resize(size); }
  FileResult<> sync() override { return file_.sync(); }
  bool try_lock() override { return file_.try_lock(os::OpenFile::Lock::exclusive); }

 private:
  os::OpenFile file_;
};

// Each step of a path is opened from the folder before it, and follows no link, so no path can lead
// outside the root.
class FolderStorage final : public Storage {
 public:
  explicit FolderStorage(os::OpenFolder root) : root_(std::move(root)) {}

  FileResult<std::unique_ptr<StorageFile>> open(std::string_view path, Mode mode) override {
    const auto place = locate(path);
    if (!place) return tl::unexpected(place.error());
    auto file = place->folder.open_file(place->name, access_for(mode));
    if (!file) return tl::unexpected(file.error());
    return std::make_unique<FolderFile>(std::move(*file));
  }

  FileResult<std::vector<FileEntry>> list(std::string_view path) override {
    const auto found = sorted_entries(path);
    if (!found) return tl::unexpected(found.error());
    std::vector<FileEntry> entries;
    for (const auto& [name, status] : *found) {
      if (!is_file_or_folder(status)) continue;
      const bool is_folder = status.kind == os::FileKind::folder;
      entries.push_back({name, is_folder, is_folder ? 0 : status.size, status.written_unix_s});
    }
    return entries;
  }

  std::vector<std::string> list_others(std::string_view path) override {
    std::vector<std::string> names;
    for (const auto& [name, status] : sorted_entries(path).value_or(Entries())) {
      if (!is_file_or_folder(status)) names.push_back(name);
    }
    return names;
  }

  FileResult<> make_folder(std::string_view path) override {
    return locate(path).and_then([](const Place& at) { return at.folder.make_folder(at.name); });
  }
  FileResult<> remove_folder(std::string_view path) override {
    return locate(path).and_then([](const Place& at) { return at.folder.remove_folder(at.name); });
  }
  FileResult<> remove_file(std::string_view path) override {
    return locate(path).and_then([](const Place& at) { return at.folder.remove_file(at.name); });
  }

  FileResult<> rename(std::string_view from, std::string_view to) override {
    const auto source = locate(from);
    if (!source) return tl::unexpected(source.error());
    return locate(to).and_then([&](const Place& target) {
      return source->folder.rename(source->name, target.folder, target.name);
    });
  }

  FileResult<> rename_if_free(std::string_view from, std::string_view to) override {
    const auto source = locate(from);
    if (!source) return tl::unexpected(source.error());
    return locate(to).and_then([&](const Place& target) {
      return source->folder.rename_if_free(source->name, target.folder, target.name);
    });
  }

 private:
  using Entries = std::vector<os::OpenFolder::Entry>;

  struct Place {
    os::OpenFolder folder;
    std::string name;  // It is "." for the root.
  };

  static os::OpenFolder::Access access_for(Mode mode) {
    using Access = os::OpenFolder::Access;
    if (mode == Mode::read) return Access::read;
    return mode == Mode::replace ? Access::replace : Access::update;
  }

  static bool is_file_or_folder(const os::FileStatus& status) {
    return status.kind == os::FileKind::regular || status.kind == os::FileKind::folder;
  }

  FileResult<Place> locate(std::string_view path) const {
    const auto steps = path_steps(path);
    if (!steps) return tl::unexpected(steps.error());
    auto folder = root_.open_folder(".");
    for (std::size_t i = 0; folder && i + 1 < steps->size(); ++i) {
      folder = folder->open_folder((*steps)[i]);
    }
    if (!folder) return tl::unexpected(folder.error());
    return Place{std::move(*folder), steps->empty() ? "." : steps->back()};
  }

  FileResult<Entries> sorted_entries(std::string_view path) const {
    auto entries = locate(path)
                       .and_then([](const Place& at) { return at.folder.open_folder(at.name); })
                       .and_then([](const os::OpenFolder& folder) { return folder.list(); });
    if (entries) std::ranges::sort(*entries, {}, &os::OpenFolder::Entry::name);
    return entries;
  }

  os::OpenFolder root_;
};

}  // namespace

Result<std::shared_ptr<Storage>> open_folder_storage(const std::string& root) {
  auto folder = os::OpenFolder::open(root);
  if (!folder) {
    return fail(code_of_errno(folder.error()),
                fmt::format("cannot open the folder {}: {}", root,
                            base::system_error_text(folder.error())));
  }
  return std::make_shared<FolderStorage>(std::move(*folder));
}

}  // namespace mavloom::service
