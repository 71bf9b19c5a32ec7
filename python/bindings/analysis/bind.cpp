#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <string>
#include <vector>

#include "bindings/analysis/parts.hpp"
#include "bindings/errors.hpp"
#include "bindings/logs/pass.hpp"
#include "bindings/module.hpp"
#include "bindings/text.hpp"
#include "mavloom/analysis/version.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/node/files.hpp"

namespace mavloom::python {
namespace {

const char* kind_of_file_name(const std::filesystem::path& name) {
  switch (log::kind_of_name(name.string())) {
    case log::NameKind::log:
      return "log";
    case log::NameKind::raw_capture:
      return "raw_capture";
    case log::NameKind::archive:
      return "archive";
    case log::NameKind::other:
      break;
  }
  return "other";
}

nanobind::typed<nanobind::list, nanobind::str> logs_in_archive(const std::filesystem::path& path) {
  std::vector<std::string> paths;
  run_interruptibly([&] { paths = log::logs_at(path.string(), wire::builtin_messages()); });
  nanobind::list names;
  for (const std::string& each : paths) names.append(name_of_file(each));
  return names;
}

}  // namespace

analysis::Input analysis_input(const NamedReader& named) {
  return {named.first, named.second.string(), node::find_cached_metadata};
}

void bind_analysis(nanobind::module_& module) {
  using nanobind::arg;
  module.def("analyser_version", &analysis::analyser_version);
  module.def("kind_of_name", &kind_of_file_name, arg("name"));
  module.def("logs_in", &logs_in_archive, arg("path"));
  module.def(
      "sha256_of", [](const log::Reader& reader) { return Pass(reader).run(analysis::sha256_of); },
      arg("reader"));
  bind_report(module);
  bind_tuning(module);
}

}  // namespace mavloom::python
