#include "app/cli/output_option.hpp"

#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::app {
namespace {

constexpr std::size_t report_start_bytes = std::size_t{64} << 10U;

}  // namespace

void OutputOption::declare(Arguments& arguments) {
  arguments.flag("--overwrite", overwrites_, "Replace a file that is already there");
}

os::IfExists OutputOption::rule_for(const std::string& path) const {
  const bool may_replace =
      overwrites_ ||
      (is_own_report_ && is_own_report_(os::read_file_start(path, report_start_bytes)));
  return may_replace ? os::IfExists::replace : os::IfExists::refuse;
}

Result<> OutputOption::check(const std::string& path,
                             const std::vector<std::string>& inputs) const {
  if (path.empty()) return {};
  if (os::has_content(path)) {
    for (const std::string& input : inputs) {
      if (os::is_same_file(log::file_behind(input), path)) {
        return fail(ErrorCode::refused,
                    fmt::format("{} is also the input: name another file", path));
      }
    }
    if (rule_for(path) == os::IfExists::refuse) {
      return fail(ErrorCode::already_exists,
                  fmt::format("{} exists: name another file, or add --overwrite", path));
    }
  }
  return os::check_can_write(path, os::IfExists::replace);
}

Result<os::OutputFile> OutputOption::create(const std::string& path) const {
  return check(path).and_then(
      [&] { return os::OutputFile::create(path, {.if_exists = rule_for(path)}); });
}

Outcome OutputOption::write(const std::string& path, std::string_view text) const {
  const auto write_whole = [&](os::OutputFile file) {
    return file.write(text).and_then([&] { return file.commit(); });
  };
  const Result<> written = path.empty() ? print(text) : create(path).and_then(write_whole);
  return written ? done() : failed(written.error());
}

}  // namespace mavloom::app
