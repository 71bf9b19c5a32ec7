#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/base/text.hpp"

namespace mavloom::bench {

/// Another program, whose output is thrown away. It is ended with this object at the latest.
class ChildProcess {
 public:
  explicit ChildProcess(std::vector<std::string> words) : name_(words.front()) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
    const int error =
        ::posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error(name_ + ": " + base::system_error_text(error));
  }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() {
    if (id_ == 0) return;
    ::kill(id_, SIGTERM);
    ::waitpid(id_, nullptr, 0);
  }

  pid_t id() const { return id_; }

  /// Waits for its end, and gives its peak of resident memory in bytes. It throws if it failed.
  double finish() {
    int status = 0;
    rusage usage{};
    ::wait4(std::exchange(id_, 0), &status, 0, &usage);
    if (status != 0) throw std::runtime_error(name_ + " failed");
    return 1024.0 * static_cast<double>(usage.ru_maxrss);
  }

 private:
  std::string name_;
  pid_t id_ = 0;
};

}  // namespace mavloom::bench
