#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/messages/hub_thread.hpp"
#include "bindings/messages/parts.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/node/configured_router.hpp"
#include "mavloom/node/router_files.hpp"

namespace mavloom::python {
namespace {

class RouterContent final : public HubThread::Content {
 public:
  RouterContent(node::EventLoop& loop, Notices& notices, const node::RouterConfig& config)
      : router_(loop, config,
                {.on_message = [&notices](node::Verbosity level, const std::string& text) {
                  notices.push(level, text);
                }}) {
    value_of(router_.start());
  }

  node::Hub& hub() override { return router_.hub(); }

 private:
  node::ConfiguredRouter router_;
};

node::RouterConfig router_config_of(const std::vector<std::filesystem::path>& links,
                                    const std::vector<std::filesystem::path>& files,
                                    const std::optional<std::filesystem::path>& record,
                                    bool record_armed, const dialect::Dialect& given_dialect) {
  node::RouterConfig config(node::Defaults::mavloom);
  // Python's `logging` chooses what to show, unless a file says otherwise.
  config.verbosity = node::Verbosity::debug;
  const bool has_own_dialect = !given_dialect.xml_paths().empty();
  if (has_own_dialect) config.dialect = given_dialect;
  value_of(node::read_config_files(config, {files.begin(), files.end()}));
  if (has_own_dialect && !config.dialect_files.empty()) {
    raise_error({ErrorCode::invalid_argument, "give dialect= or the key Dialect, not both"});
  }
  for (const std::filesystem::path& link : links) {
    config.links.push_back(
        value_of(node::parse_link(link.string(), config.dialect ? &*config.dialect : nullptr)));
  }
  if (record) config.record.folder = record->string();
  if (record_armed && config.record.folder.empty()) {
    raise_error({ErrorCode::invalid_argument, "record_armed= needs a folder in record="});
  }
  config.record.while_armed |= record_armed;
  if (!config.web.address.empty()) {
    config.warnings.emplace_back("the key Web is ignored: 'mavloom route' serves the page");
  }
  return config;
}

class RouterThread final : public HubThread {
 public:
  explicit RouterThread(const node::RouterConfig& config)
      : HubThread([&](node::EventLoop& loop, Notices& notices) {
          return std::make_unique<RouterContent>(loop, notices, config);
        }) {}
};

}  // namespace

void bind_router(nanobind::module_& module) {
  namespace nb = nanobind;
  using Paths = std::vector<std::filesystem::path>;
  nb::class_<RouterThread, HubThread>(module, "Router")
      .def(
          "__init__",
          [](RouterThread* self, const Paths& links, const Paths& files,
             const std::optional<std::filesystem::path>& record, bool record_armed,
             const dialect::Dialect& dialect) {
            new (self) RouterThread(router_config_of(links, files, record, record_armed, dialect));
          },
          nb::arg("links"), nb::arg("files"), nb::arg("record").none(), nb::arg("record_armed"),
          nb::arg("dialect"), nb::call_guard<WithoutGil>());
}

}  // namespace mavloom::python
