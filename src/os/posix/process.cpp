#include "mavloom/os/process.hpp"

#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <syslog.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "mavloom/base/text.hpp"

namespace mavloom::os {

std::int64_t process_id() { return ::getpid(); }

std::uint64_t raise_open_file_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void set_process_name(const char* name) { ::pthread_setname_np(::pthread_self(), name); }

Error replace_with_program_beside(const std::string& name, std::vector<std::string> arguments) {
  std::error_code error;
  std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return {code_of_errno(error.value()), "cannot find its folder: " + error.message()};
  program.replace_filename(name);
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  ::execv(program.c_str(), words.data());
  const int code = errno;
  return {code_of_errno(code),
          "cannot start " + program.string() + ": " + base::system_error_text(code)};
}

bool has_desktop() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

bool open_in_browser(const std::string& url) {
  std::string opener = "xdg-open";
  std::string argument = url;
  const std::array<char*, 3> words{opener.data(), argument.data(), nullptr};
  // The opener gets a process group of its own, or the Ctrl-C that ends this program would also
  // close the browser.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, words[0], nullptr, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  return error == 0;
}

void write_to_system_log(SystemLogLevel level, const std::string& line) {
  constexpr std::array<int, 4> priorities = {LOG_ERR, LOG_WARNING, LOG_INFO, LOG_DEBUG};
  ::syslog(LOG_USER | priorities[static_cast<std::size_t>(level)], "%s", line.c_str());
}

}  // namespace mavloom::os
