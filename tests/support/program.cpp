#include "support/program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "support/files.hpp"

namespace mavloom::test {
namespace {

constexpr int program_patience_ms = 60'000;

std::vector<char*> as_pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns the end for the child to write to.
os::Descriptor open_pipe(os::Descriptor& read_end) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  read_end = os::Descriptor(ends[0]);
  return os::Descriptor(ends[1]);
}

}  // namespace

Program::Program(const std::vector<std::string>& arguments, std::string_view name,
                 const std::vector<std::string>& environment) {
  std::vector<std::string> words = arguments;
  words.insert(words.begin(), build_path(name));
  std::vector<std::string> variables = environment;
  // The first entry of a name counts, so a test may name a cache, and none gets the user's.
  static const TempFolder cache;
  variables.push_back("XDG_CACHE_HOME=" + cache.path());
  variables.push_back("XDG_DATA_HOME=" + cache.path("data"));
  // Nor may a test reach the developer's vehicle.
  variables.emplace_back("MAVLOOM_LINK=");
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);

  const os::Descriptor out = open_pipe(out_.pipe);
  const os::Descriptor err = open_pipe(err_.pipe);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, err.get(), STDERR_FILENO);
  const int code = ::posix_spawn(&pid_, words[0].c_str(), &actions, nullptr,
                                 as_pointers(words).data(), as_pointers(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw std::runtime_error("cannot start " + words[0]);
}

Program::~Program() {
  if (pid_ < 0) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Program::read_some() {
  if (!out_.pipe && !err_.pipe) return false;
  std::array<pollfd, 2> waits = {{{out_.pipe.get(), POLLIN, 0}, {err_.pipe.get(), POLLIN, 0}}};
  if (::poll(waits.data(), waits.size(), program_patience_ms) == 0) {
    throw std::runtime_error("the program fell silent after saying:\n" + err_.text);
  }
  for (std::size_t i = 0; i < waits.size(); ++i) {
    if (waits[i].revents == 0) continue;
    Stream& stream = i == 0 ? out_ : err_;
    std::array<char, 65536> block;
    const ssize_t count = ::read(waits[i].fd, block.data(), block.size());
    if (count > 0) stream.text.append(block.data(), count);
    if (count == 0) stream.pipe = os::Descriptor();
  }
  return true;
}

std::string Program::await_line(Stream& stream, std::string_view text) {
  do {
    for (auto end = stream.text.find('\n', stream.searched); end != std::string::npos;
         end = stream.text.find('\n', stream.searched)) {
      std::string line = stream.text.substr(stream.searched, end - stream.searched);
      stream.searched = end + 1;
      if (line.find(text) != std::string::npos) return line;
    }
  } while (read_some());
  throw std::runtime_error("the program never said '" + std::string(text) + "':\n" + err_.text);
}

std::string Program::await_error_line(std::string_view text) { return await_line(err_, text); }
std::string Program::await_output_line(std::string_view text) { return await_line(out_, text); }

std::uint16_t Program::await_port(std::string_view name) {
  const std::string line = await_error_line(std::string(name) + ": listening on ");
  return static_cast<std::uint16_t>(std::stoi(line.substr(line.rfind(':') + 1)));
}

void Program::signal(int number) const { ::kill(pid_, number); }

Finished Program::finish() {
  while (read_some()) {
  }
  int status = 0;
  ::waitpid(std::exchange(pid_, -1), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out_.text, err_.text};
}

Finished Program::stop(int signal_number) {
  signal(signal_number);
  return finish();
}

}  // namespace mavloom::test
