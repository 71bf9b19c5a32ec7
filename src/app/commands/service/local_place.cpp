#include "app/commands/service/local_place.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "app/commands/service/session.hpp"
#include "mavloom/export/values.hpp"

namespace mavloom::app {

Result<LocalPlace> local_place(const std::string& path) {
  struct stat status{};
  const bool is_special = ::stat(path.c_str(), &status) == 0
                              ? !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)
                              : ::lstat(path.c_str(), &status) == 0;
  if (is_special) {
    return fail(ErrorCode::unsupported,
                path + " is a pipe, a device or a broken link, and a transfer needs a file");
  }
  std::array<char, PATH_MAX> resolved{};
  std::string real = ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
  while (real.size() > 1 && real.ends_with('/')) real.pop_back();
  const std::size_t name_at = real.rfind('/') + 1;
  return service::open_folder_storage(name_at == 0 ? "." : real.substr(0, name_at))
      .map([&](std::shared_ptr<service::Storage> storage) {
        return LocalPlace{std::move(storage), real.substr(name_at), path};
      });
}

bool is_local_folder(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::string last_name_of(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string whole_seconds_text(std::int64_t unix_seconds) {
  const std::string exact =
      exports::utc_text(std::min<std::int64_t>(unix_seconds, UINT32_MAX) * 1'000'000);
  return exact.substr(0, exact.rfind('.')) + "Z";
}

std::string transfer_line(std::string_view path, const service::Transferred& done) {
  std::string line = fmt::format("{}: {} bytes", base::printable(path), done.bytes);
  if (done.files != 1) line += fmt::format(" in {} files", done.files);
  if (done.kept_bytes > 0) line += fmt::format(", of which {} were there already", done.kept_bytes);
  return line + '\n';
}

Outcome transfer_outcome(service::Outcome<service::Transferred> copied, std::string_view path) {
  if (copied.value.refused_files > 0) copied.message += overwrite_advice;
  if (!copied && copied.value.files == 0) return outcome_of(copied);
  const Outcome printed = print_result(transfer_line(path, copied.value));
  return printed.status == ExitStatus::done ? outcome_of(copied) : printed;
}

service::IfDifferent if_different(const OutputOption& option) {
  return option.overwrites() ? service::IfDifferent::replace : service::IfDifferent::refuse;
}

}  // namespace mavloom::app
