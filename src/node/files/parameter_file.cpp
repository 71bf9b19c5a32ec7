#include <filesystem>

#include "mavloom/base/text.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/os/file.hpp"
#include "service/text_rows.hpp"

namespace mavloom::node {
namespace {

// The path is a stranger's text. It must not reach a key, a device or a pipe, even through a link.
Result<service::IncludedFile> read_included_file(std::string_view including,
                                                 std::string_view path) {
  namespace fs = std::filesystem;
  if (fs::path(path).has_root_path())
    return fail(ErrorCode::refused, "give the path from the including file's folder");
  const fs::path given = fs::path(including).parent_path() / path;
  std::error_code error;
  const fs::path target = fs::canonical(given, error);
  if (error) return fail(code_of_errno(error.default_error_condition().value()), error.message());
  const std::string ending = base::to_lower(target.extension().string());
  if ((ending != ".parm" && ending != ".param" && ending != ".params") ||
      !fs::is_regular_file(target, error)) {
    return fail(ErrorCode::refused, "only a .parm, .param or .params file is included");
  }
  // As in ArduPilot's build, what a linked file includes is looked for beside the link.
  const fs::path folder = fs::canonical(given.has_parent_path() ? given.parent_path() : ".", error);
  Result<std::string> bytes = os::read_file(target.string(), service::max_text_file_bytes);
  if (!bytes) return fail(bytes.error().code, base::printable(bytes.error().message));
  return service::IncludedFile{(folder / given.filename()).string(), std::move(*bytes)};
}

}  // namespace

Result<service::ParameterFile> read_parameter_file(const std::string& path,
                                                   std::optional<std::uint8_t> component) {
  return os::read_file(path, service::max_text_file_bytes).and_then([&](const std::string& bytes) {
    return service::parse_parameters(bytes, path, component, read_included_file);
  });
}

}  // namespace mavloom::node
