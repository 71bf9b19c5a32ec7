#include "mavloom/node/files.hpp"
#include "mavloom/os/file.hpp"
#include "service/text_rows.hpp"

namespace mavloom::node {

Result<service::ParameterFile> read_parameter_file(const std::string& path,
                                                   std::optional<std::uint8_t> component) {
  return os::read_file(path, service::max_text_file_bytes).and_then([&](const std::string& bytes) {
    return service::parse_parameters(bytes, path, component);
  });
}

}  // namespace mavloom::node
