#pragma once

#include <string>

#include "mavloom/service/shell/shell.hpp"
#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

/// A shell whose few commands only read the autopilot. It runs nothing on the host.
class Shell {
 public:
  Shell(service::Host& host, const Autopilot& autopilot);

 private:
  void type(char key);
  std::string answer() const;

  const Autopilot& autopilot_;
  std::string line_;
  char last_key_ = 0;
  service::ShellServer server_;
};

}  // namespace mavloom::sim
