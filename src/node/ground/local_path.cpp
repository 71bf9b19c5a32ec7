#include "mavloom/node/ground/local_path.hpp"

#include <filesystem>
#include <utility>

#include "service/files/paths.hpp"

namespace mavloom::node {
namespace {

std::string last_name_of(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return std::string(path.substr(path.rfind('/') + 1));
}

bool is_special_file(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::file_status target = std::filesystem::status(path, ignored);
  if (!exists(target)) return exists(std::filesystem::symlink_status(path, ignored));
  return !is_regular_file(target) && !is_directory(target);
}

}  // namespace

Result<LocalPath> open_local_path(const std::string& path) {
  if (is_special_file(path)) {
    return fail(ErrorCode::unsupported,
                path + " is a pipe, a device or a broken link, and a transfer needs a file");
  }
  std::error_code absent;
  std::string real = std::filesystem::canonical(path, absent).generic_string();
  if (absent) real = path;
  while (real.size() > 1 && real.ends_with('/')) real.pop_back();
  const std::size_t name_at = real.rfind('/') + 1;
  return service::open_folder_storage(name_at == 0 ? "." : real.substr(0, name_at))
      .map([&](std::shared_ptr<service::Storage> storage) {
        return LocalPath{std::move(storage), real.substr(name_at), path};
      });
}

Result<LocalPath> open_local_folder(const std::string& path) {
  return service::open_folder_storage(path.empty() ? "." : path)
      .map([&](std::shared_ptr<service::Storage> storage) {
        return LocalPath{std::move(storage), "", path};
      });
}

bool is_local_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

Result<> check_readable(const LocalPath& source) {
  const auto file = source.storage->open(source.name, service::Storage::Mode::read);
  if (file || is_local_folder(source.path)) return {};
  return fail(code_of_errno(file.error()),
              service::storage_failure("read", source.path, file.error()).message);
}

Result<std::string> download_path(std::string_view remote, const std::string& local,
                                  bool is_remote_folder) {
  const bool keeps_name =
      local.empty() || (!is_remote_folder && (local.ends_with('/') || is_local_folder(local)));
  if (!keeps_name) return local;
  // ArduPilot takes options after a question mark, as in @PARAM/param.pck?withdefaults=1.
  const std::string name = last_name_of(remote.substr(0, remote.find('?')));
  if (!service::is_plain_name(name))
    return fail(ErrorCode::invalid_argument, "name the copy of " + std::string(remote));
  return service::join_path(local, name);
}

std::string upload_path(const LocalPath& source, std::string remote) {
  const std::string name = last_name_of(source.path);
  if (remote.empty() || remote.ends_with('/'))
    remote += service::is_plain_name(name) ? name : source.name;
  return remote;
}

}  // namespace mavloom::node
