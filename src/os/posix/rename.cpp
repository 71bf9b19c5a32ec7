#include "os/posix/rename.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "mavloom/os/file.hpp"

namespace mavloom::os {

int rename_without_replacing(int from_folder, const std::string& from, int to_folder,
                             const std::string& to) {
  if (::renameat2(from_folder, from.c_str(), to_folder, to.c_str(), RENAME_NOREPLACE) == 0)
    return 0;
  if (errno != EINVAL && errno != ENOSYS) return errno;
  // NFS lacks that flag, but has hard links.
  if (::linkat(from_folder, from.c_str(), to_folder, to.c_str(), 0) == 0) {
    return ::unlinkat(from_folder, from.c_str(), 0) == 0 ? 0 : errno;
  }
  if (errno == EEXIST) return EEXIST;
  // With neither, the name is reserved by an empty file.
  const Descriptor reserved(
      ::openat(to_folder, to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  return reserved && ::renameat(from_folder, from.c_str(), to_folder, to.c_str()) == 0 ? 0 : errno;
}

}  // namespace mavloom::os
