#include "os/open_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>

#include "os/posix/calls.hpp"
#include "os/posix/file_status.hpp"
#include "os/posix/rename.hpp"

namespace mavloom::os {
namespace {

std::optional<struct stat> status_of_entry(int folder, const std::string& name) {
  struct stat status{};
  if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  return status;
}

}  // namespace

SystemResult<> make_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    if (::mkdir(path.substr(0, end).c_str(), 0777) != 0 && errno != EEXIST) return last_error();
  }
  return {};
}

SystemResult<> remove_file(const std::string& path) { return result_of(::unlink(path.c_str())); }

SystemResult<OpenFolder> OpenFolder::open(const std::string& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return last_error();
  return OpenFolder(std::move(folder));
}

SystemResult<OpenFolder> OpenFolder::open_folder(const std::string& name) const {
  Descriptor folder(
      ::openat(descriptor_.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder) return last_error();
  return OpenFolder(std::move(folder));
}

SystemResult<OpenFile> OpenFolder::open_file(const std::string& name, Access access) const {
  // The kind is checked first, since merely opening a device can act on it.
  if (const auto status = status_of_entry(descriptor_.get(), name);
      status && !S_ISREG(status->st_mode)) {
    return tl::unexpected(S_ISDIR(status->st_mode) ? EISDIR : EACCES);
  }
  const int flags = access == Access::read
                        ? O_RDONLY
                        : O_RDWR | O_CREAT | (access == Access::replace ? O_TRUNC : 0);
  Descriptor file(::openat(descriptor_.get(), name.c_str(),
                           flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666));
  if (!file) return last_error();
  return OpenFile(std::move(file));
}

SystemResult<std::vector<OpenFolder::Entry>> OpenFolder::list() const {
  // A listing takes over its descriptor and moves its position, so it gets one of its own.
  SystemResult<OpenFolder> copy = open_folder(".");
  if (!copy) return tl::unexpected(copy.error());
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::fdopendir(copy->descriptor_.get()),
                                                    ::closedir);
  if (!listing) return last_error();
  copy->descriptor_.release();
  std::vector<Entry> entries;
  while (const dirent* entry = ::readdir(listing.get())) {
    const std::string name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (const auto status = status_of_entry(descriptor_.get(), name)) {
      entries.push_back({name, to_file_status(*status)});
    }
  }
  return entries;
}

SystemResult<> OpenFolder::make_folder(const std::string& name) const {
  return result_of(::mkdirat(descriptor_.get(), name.c_str(), 0777));
}

SystemResult<> OpenFolder::remove_folder(const std::string& name) const {
  return result_of(::unlinkat(descriptor_.get(), name.c_str(), AT_REMOVEDIR));
}

SystemResult<> OpenFolder::remove_file(const std::string& name) const {
  return result_of(::unlinkat(descriptor_.get(), name.c_str(), 0));
}

SystemResult<> OpenFolder::rename(const std::string& name, const OpenFolder& to_folder,
                                  const std::string& to_name) const {
  const int from = descriptor_.get();
  const int to = to_folder.descriptor_.get();
  const auto moved = status_of_entry(from, name);
  const auto replaced = status_of_entry(to, to_name);
  if (moved && replaced && S_ISREG(moved->st_mode) && S_ISREG(replaced->st_mode)) {
    ::fchmodat(from, name.c_str(), replaced->st_mode & 0777U, AT_SYMLINK_NOFOLLOW);
  }
  return result_of(::renameat(from, name.c_str(), to, to_name.c_str()));
}

SystemResult<> OpenFolder::rename_if_free(const std::string& name, const OpenFolder& to_folder,
                                          const std::string& to_name) const {
  const int error =
      rename_without_replacing(descriptor_.get(), name, to_folder.descriptor_.get(), to_name);
  if (error != 0) return tl::unexpected(error);
  return {};
}

void OpenFolder::sync() const { ::fsync(descriptor_.get()); }

}  // namespace mavloom::os
