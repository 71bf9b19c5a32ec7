#include "mavloom/autopilot/ftp.hpp"

namespace mavloom::autopilot {

bool is_generated_file(std::string_view path) {
  if (path.starts_with('/')) path.remove_prefix(1);
  return path.starts_with("@PARAM") || path.starts_with("@SYS") || path.starts_with("@MISSION");
}

}  // namespace mavloom::autopilot
