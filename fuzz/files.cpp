#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "mavloom/base/encoding.hpp"
#include "mavloom/node/router_config.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/service/mission/plan.hpp"
#include "mavloom/service/parameter/file.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {
namespace {

/// A file alone in a folder, for readers that take only paths.
class ScratchFile {
 public:
  ScratchFile() { require(mkdtemp(folder_.data()) != nullptr, "a scratch folder can be made"); }
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string holding(wire::Bytes bytes) const {
    std::ofstream(folder_ + "/self.xml", std::ios::binary) << text_of(bytes);
    return folder_ + "/self.xml";
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "mavloom-fuzz-XXXXXX";
};

bool has_usual_name(const service::Parameter& parameter) {
  const std::string& name = parameter.name;
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' &&
         name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == std::string::npos;
}

}  // namespace

void dialect_xml(wire::Bytes input) {
  static const ScratchFile file;
  const auto loaded = dialect::Dialect::load(file.holding(input), dialect::Dialect::Base::nothing);
  if (!loaded) return require(!loaded.error().message.empty(), "a refusal has a cause");
  for (const dialect::Message& message : loaded->messages()) {
    require(loaded->table().find(message.spec.id) != nullptr, "each message is in the table");
    for (const dialect::Field& field : message.fields) {
      require(field.offset + field.size() <= message.spec.full_length,
              "each field lies in its payload");
    }
  }
}

void configuration(wire::Bytes input) {
  base::IniDocument document;
  node::RouterConfig config(node::Defaults::mavlink_router);
  const Result<> read = document.add(base::normalize_text(text_of(input)), "file").and_then([&] {
    return node::apply(config, document);
  });
  if (!read) return require(read.error().message.starts_with("file:"), "a refusal has its place");
  (void)config.to_hub_config();
}

void link_spelling(wire::Bytes input) {
  const auto link = node::parse_link(text_of(input));
  if (!link) return;
  const auto again = link::parse_transport(link::to_string(link->transport));
  require(again && again->scheme == link->transport.scheme &&
              again->address == link->transport.address && again->port == link->transport.port,
          "a spelling reads back");
}

void parameter_file(wire::Bytes input) {
  (void)service::unpack_parameters(input);
  // What follows a form feed is the file that every @include gets.
  const std::string_view whole = text_of(input);
  const std::size_t feed = std::min(whole.find('\f'), whole.size());
  const auto include = [&](std::string_view /*including*/, std::string_view path) {
    return service::IncludedFile{std::string(path),
                                 std::string(whole.substr(std::min(feed + 1, whole.size())))};
  };
  const auto file = service::parse_parameters(whole.substr(0, feed), "file", 1, include);
  if (!file || file->parameters.empty()) return;
  // Other names may be written escaped, or read as a title.
  if (!std::ranges::all_of(file->parameters, has_usual_name)) return;
  for (const std::string& text : {service::to_mission_planner_text(file->parameters),
                                  service::to_qgroundcontrol_text(file->parameters, {1, 1})}) {
    const auto again = service::parse_parameters(text, "file");
    require(again && service::compare(again->parameters, file->parameters).empty(),
            "what is written reads back");
  }
}

void mission_file(wire::Bytes input) {
  (void)service::parse_plan(text_of(input), "file.poly", {.is_exclusion = true});
  auto plan = service::parse_plan(text_of(input), "file");
  if (!plan) plan = service::parse_plan(text_of(input), "file", {.shape = "all", .height = 30});
  if (!plan) return;
  for (const service::MissionType type : service::mission_types) {
    if (plan->list(type).empty()) continue;
    require(service::parse_plan(service::to_waypoints_text(*plan, type), "file").has_value(),
            "waypoints read back");
  }
  if (const auto json = service::to_plan_json(*plan))
    require(service::parse_plan(*json, "file").has_value(), "a plan reads back");
}

}  // namespace mavloom::fuzz
