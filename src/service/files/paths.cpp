#include "service/files/paths.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "mavloom/base/text.hpp"

namespace mavloom::service {

FileResult<std::vector<std::string>> path_steps(std::string_view path) {
  std::vector<std::string> steps;
  for (const std::string_view name : base::split(path, '/')) {
    if (name.empty() || name == ".") continue;
    if (!is_plain_name(name)) return tl::unexpected(EACCES);
    steps.emplace_back(name);
  }
  return steps;
}

std::string join_path(std::string_view folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

std::string with_infix(std::string_view path, std::string_view infix) {
  const std::size_t name_at = path.rfind('/') + 1;
  std::size_t dot = path.rfind('.');
  if (dot == std::string_view::npos || dot <= name_at) dot = path.size();
  return fmt::format("{}{}{}", path.substr(0, dot), infix, path.substr(dot));
}

std::string join_sentences(const std::vector<std::string>& sentences) {
  constexpr std::size_t max_named = 20;
  std::string text;
  for (std::size_t i = 0; i < sentences.size(); ++i) {
    if (i == max_named) return text + fmt::format(" (and {} more)", sentences.size() - i);
    text += (i == 0 ? "" : "; ") + sentences[i];
  }
  return text;
}

Completion storage_failure(std::string_view verb, std::string_view path, int error) {
  return failed(FailureKind::storage,
                fmt::format("cannot {} {}: {}", verb, path, base::system_error_text(error)));
}

Completion too_large(std::string_view path, std::uint64_t max_bytes) {
  return failed(FailureKind::bad_request,
                fmt::format("{} is larger than the limit of {} bytes", path, max_bytes));
}

}  // namespace mavloom::service
