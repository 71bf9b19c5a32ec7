#include "mavloom/service/files/storage.hpp"

#include <cerrno>

namespace mavloom::service {

FileResult<> Storage::rename_if_free(std::string_view from, std::string_view to) {
  const auto taken = open(to, Mode::read);
  if (taken || taken.error() == EISDIR) return tl::unexpected(EEXIST);
  return taken.error() == ENOENT ? rename(from, to) : tl::unexpected(taken.error());
}

}  // namespace mavloom::service
