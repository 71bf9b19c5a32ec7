#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/os/file.hpp"

namespace mavloom::test {

struct Finished {
  int status;  ///< The exit status, or 128 plus the signal that killed it.
  std::string out;
  std::string err;
};

/// The built program, running. Every wait gives up with an exception after a minute.
class Program {
 public:
  /// `environment` holds `NAME=value` entries to add.
  explicit Program(const std::vector<std::string>& arguments, std::string_view name = "mavloom",
                   const std::vector<std::string>& environment = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// Waits for the next line on standard error that holds `text`, and returns it.
  std::string await_error_line(std::string_view text);
  std::string await_output_line(std::string_view text);

  /// Waits for the line saying that the link `name` listens, and returns its port.
  std::uint16_t await_port(std::string_view name);

  void signal(int number) const;
  Finished finish();
  Finished stop(int signal_number = SIGTERM);

 private:
  struct Stream {
    os::Descriptor pipe;
    std::string text;
    std::size_t searched = 0;
  };

  bool read_some();
  std::string await_line(Stream& stream, std::string_view text);

  pid_t pid_ = -1;
  Stream out_;
  Stream err_;
};

inline Finished run_mavloom(const std::vector<std::string>& arguments) {
  return Program(arguments).finish();
}

}  // namespace mavloom::test
