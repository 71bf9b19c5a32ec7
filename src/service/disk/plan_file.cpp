#include "mavloom/os/file.hpp"
#include "mavloom/service/mission/plan.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {

Result<Plan> read_plan_file(const std::string& path, const DrawingOptions& drawing) {
  return os::read_file(path, max_text_file_bytes).and_then([&](const std::string& bytes) {
    return parse_plan(bytes, path, drawing);
  });
}

}  // namespace mavloom::service
