#include "mavloom/os/file.hpp"
#include "mavloom/service/mission/plan.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {

Result<Plan> read_plan_file(const std::string& path) {
  return os::read_file(path, max_text_file_bytes).and_then([&](const std::string& bytes) {
    return parse_plan(bytes, path);
  });
}

}  // namespace mavloom::service
