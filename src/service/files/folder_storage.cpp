#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/service/files/storage.hpp"
#include "os/posix/rename.hpp"
#include "service/files/paths.hpp"

namespace mavloom::service {
namespace {

FileResult<> checked_call(int result) {
  if (result != 0) return tl::unexpected(errno);
  return {};
}

class FolderFile final : public File {
 public:
  explicit FolderFile(os::Descriptor file) : file_(std::move(file)) {}

  std::uint64_t size() const override {
    struct stat status{};
    return ::fstat(file_.get(), &status) == 0 ? status.st_size : 0;
  }

  FileResult<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> into) override {
    std::size_t done = 0;
    while (done < into.size()) {
      const ssize_t count =
          ::pread(file_.get(), &into[done], into.size() - done, static_cast<off_t>(offset + done));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) return tl::unexpected(errno);
      if (count > 0) done += static_cast<std::size_t>(count);
    }
    return done;
  }

  FileResult<> write(std::uint64_t offset, std::span<const std::uint8_t> bytes) override {
    if (::lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET) < 0) {
      return tl::unexpected(errno);
    }
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (const int error = os::write_all(file_.get(), text)) return tl::unexpected(error);
    return {};
  }

  FileResult<> resize(std::uint64_t size) override {
    return checked_call(::ftruncate(file_.get(), static_cast<off_t>(size)));
  }

  FileResult<> sync() override {
    return checked_call(::fdatasync(file_.get()) == 0 || errno == EINVAL ? 0 : -1);
  }

  // A file system without locks does not keep a download from working.
  bool try_lock() override {
    return ::flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  }

 private:
  os::Descriptor file_;
};

// Every step is taken from the descriptor of the one before and follows no link, so a link that
// appears meanwhile cannot lead outside either.
class FolderStorage final : public Storage {
 public:
  explicit FolderStorage(os::Descriptor root) : root_(std::move(root)) {}

  FileResult<std::unique_ptr<File>> open(std::string_view path, Mode mode) override {
    const auto place = locate(path);
    if (!place) return tl::unexpected(place.error());
    // Looked at first, since merely opening a device can act on it.
    struct stat status{};
    if (::fstatat(place->folder.get(), place->name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISREG(status.st_mode)) {
      return tl::unexpected(S_ISDIR(status.st_mode) ? EISDIR : EACCES);
    }
    const int access =
        mode == Mode::read ? O_RDONLY : O_RDWR | O_CREAT | (mode == Mode::replace ? O_TRUNC : 0);
    os::Descriptor file(::openat(place->folder.get(), place->name.c_str(),
                                 access | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666));
    if (!file) return tl::unexpected(errno);
    return std::make_unique<FolderFile>(std::move(file));
  }

  FileResult<std::vector<FileEntry>> list(std::string_view path) override {
    std::vector<FileEntry> entries;
    const auto listed = visit_entries(path, [&](const char* name, const struct stat& status) {
      const bool is_folder = S_ISDIR(status.st_mode);
      if (!is_folder && !S_ISREG(status.st_mode)) return;
      const auto size = static_cast<std::uint64_t>(is_folder ? 0 : status.st_size);
      entries.push_back({name, is_folder, size, status.st_mtime});
    });
    if (!listed) return tl::unexpected(listed.error());
    std::ranges::sort(entries, {}, &FileEntry::name);
    return entries;
  }

  std::vector<std::string> list_others(std::string_view path) override {
    std::vector<std::string> names;
    (void)visit_entries(path, [&](const char* name, const struct stat& status) {
      if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) names.emplace_back(name);
    });
    std::ranges::sort(names);
    return names;
  }

  FileResult<> make_folder(std::string_view path) override {
    return locate(path).and_then([](const Place& place) {
      return checked_call(::mkdirat(place.folder.get(), place.name.c_str(), 0777));
    });
  }

  FileResult<> remove_folder(std::string_view path) override { return unlink(path, AT_REMOVEDIR); }
  FileResult<> remove_file(std::string_view path) override { return unlink(path, 0); }

  FileResult<> rename(std::string_view from, std::string_view to) override {
    const auto source = locate(from);
    if (!source) return tl::unexpected(source.error());
    const auto target = locate(to);
    if (!target) return tl::unexpected(target.error());
    pass_on_permissions(*target, *source);
    return checked_call(::renameat(source->folder.get(), source->name.c_str(), target->folder.get(),
                                   target->name.c_str()));
  }

  FileResult<> rename_if_free(std::string_view from, std::string_view to) override {
    const auto source = locate(from);
    if (!source) return tl::unexpected(source.error());
    const auto target = locate(to);
    if (!target) return tl::unexpected(target.error());
    const int error = os::rename_without_replacing(source->folder.get(), source->name,
                                                   target->folder.get(), target->name);
    if (error != 0) return tl::unexpected(error);
    return {};
  }

 private:
  struct Place {
    os::Descriptor folder;
    std::string name;  // "." for the root.
  };

  // A transfer replaces a file by a rename, which must not make a private file readable.
  static void pass_on_permissions(const Place& old, const Place& fresh) {
    const auto mode_of_file = [](const Place& place) {
      struct stat status{};
      const bool is_file =
          ::fstatat(place.folder.get(), place.name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
          S_ISREG(status.st_mode);
      return is_file ? std::optional(status.st_mode & 0777U) : std::nullopt;
    };
    const auto mode = mode_of_file(old);
    if (!mode || !mode_of_file(fresh)) return;
    ::fchmodat(fresh.folder.get(), fresh.name.c_str(), *mode, AT_SYMLINK_NOFOLLOW);
  }

  static FileResult<os::Descriptor> enter(const os::Descriptor& from, const std::string& name) {
    os::Descriptor folder(
        ::openat(from.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!folder) return tl::unexpected(errno);
    return folder;
  }

  FileResult<Place> locate(std::string_view path) const {
    const auto steps = path_steps(path);
    if (!steps) return tl::unexpected(steps.error());
    auto folder = enter(root_, ".");
    for (std::size_t i = 0; folder && i + 1 < steps->size(); ++i) {
      folder = enter(*folder, (*steps)[i]);
    }
    if (!folder) return tl::unexpected(folder.error());
    return Place{std::move(*folder), steps->empty() ? "." : steps->back()};
  }

  template <class Visit>
  FileResult<> visit_entries(std::string_view path, Visit visit) const {
    auto folder =
        locate(path).and_then([](const Place& place) { return enter(place.folder, place.name); });
    if (!folder) return tl::unexpected(folder.error());
    DIR* listing = ::fdopendir(folder->get());
    if (listing == nullptr) return tl::unexpected(errno);
    const int descriptor = folder->release();
    while (const dirent* entry = ::readdir(listing)) {
      struct stat status{};
      if (is_plain_name(entry->d_name) &&
          ::fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        visit(entry->d_name, status);
      }
    }
    ::closedir(listing);
    return {};
  }

  FileResult<> unlink(std::string_view path, int flags) const {
    return locate(path).and_then([&](const Place& place) {
      return checked_call(::unlinkat(place.folder.get(), place.name.c_str(), flags));
    });
  }

  os::Descriptor root_;
};

}  // namespace

Result<std::shared_ptr<Storage>> open_folder_storage(const std::string& root) {
  os::Descriptor folder(::open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) {
    return fail(code_of_errno(errno),
                fmt::format("cannot open the folder {}: {}", root, base::system_error_text(errno)));
  }
  return std::make_shared<FolderStorage>(std::move(folder));
}

}  // namespace mavloom::service
