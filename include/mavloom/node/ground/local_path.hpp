#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/service/files/storage.hpp"

namespace mavloom::node {

/// A file or a folder on this computer, as transfers take it: a storage, and a name in that.
struct LocalPath {
  std::shared_ptr<service::Storage> storage;
  std::string name;  ///< It is empty for the storage's root.
  std::string path;  ///< As it was given, for messages.
};

/// The folder around `path` must exist, but `path` need not. Symbolic links on the way to it are
/// followed. A pipe, a device and a broken link are refused.
Result<LocalPath> open_local_path(const std::string& path);

/// A folder that exists, as a storage's root. An empty path is the current folder.
Result<LocalPath> open_local_folder(const std::string& path);

bool is_local_folder(const std::string& path);

/// Fails unless `source` is a folder, or a file that can be read.
Result<> check_readable(const LocalPath& source);

/// Where a download of `remote` is to go. If `local` is empty, or is a folder while `remote` is a
/// file, the copy keeps its name, which fails if that is no plain name. Otherwise it is `local`.
Result<std::string> download_path(std::string_view remote, const std::string& local,
                                  bool is_remote_folder);

/// Where an upload of `source` is to go. If `remote` is empty or ends in `/`, it keeps its name.
std::string upload_path(const LocalPath& source, std::string remote);

}  // namespace mavloom::node
