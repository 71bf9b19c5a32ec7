#include "mavloom/node/parameter_documentation.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/os/output_file.hpp"
#include "node/files/user_folder.hpp"

namespace mavloom::node {
namespace {

using autopilot::ParameterCatalogue;

std::string kept_pdef_path(const std::string& folder, const autopilot::PdefFirmware& firmware) {
  return (std::filesystem::path(folder) / fmt::format("{}.pdef.xml", firmware.keyword)).string();
}

bool is_pdef_kept(const std::string& folder, const autopilot::PdefFirmware& firmware) {
  return !folder.empty() && os::has_content(kept_pdef_path(folder, firmware));
}

Result<> write_kept_pdef(const std::string& folder, autopilot::Firmware firmware,
                         std::string_view bytes) {
  if (folder.empty())
    return fail(ErrorCode::not_found,
                "there is no folder to keep it in; set HOME or XDG_DATA_HOME");
  // If the folder cannot be made, the write says why.
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  return os::write_file(kept_pdef_path(folder, *autopilot::find_pdef_firmware(firmware)), bytes,
                        {.if_exists = os::IfExists::replace});
}

bool looks_like_metadata(std::string_view bytes) {
  return bytes.starts_with(
             "\xFD"
             "7zXZ") ||
         base::trim(bytes).starts_with('{');
}

}  // namespace

std::string user_pdef_folder() {
  const auto folder = xdg_folder("XDG_DATA_HOME", ".local/share");
  return folder ? (*folder / "parameters").string() : "";
}

Result<std::vector<ParameterCatalogue>> keep_parameter_documentation(
    const std::string& path, const std::string& pdef_folder, service::MetadataCache& cache) {
  const Result<std::string> bytes = os::read_file(path, ParameterCatalogue::max_pdef_bytes);
  if (!bytes) return fail(bytes.error());
  if (looks_like_metadata(*bytes)) {
    // ArduPilot publishes its file packed too.
    const Result<std::string> text = autopilot::unpack_metadata(*bytes);
    if (!text) return fail(text.error().within(path));
    if (!looks_like_metadata(*text))
      return fail(ErrorCode::unsupported, path + ": unpack it first, as with xz -d");
    auto catalogue = ParameterCatalogue::read_metadata(*text);
    if (!catalogue) {
      return fail(catalogue.error().within(
          path + " is neither PX4's parameters.json.xz nor ArduPilot's apm.pdef.xml"));
    }
    return cache.keep(autopilot::metadata_crc(*bytes), *bytes).map([&] {
      return std::vector{std::move(*catalogue)};
    });
  }
  auto catalogues = ParameterCatalogue::read_pdef(*bytes);
  if (!catalogues) return fail(catalogues.error().within(path));
  for (const ParameterCatalogue& each : *catalogues) {
    if (each.all().empty()) return fail(ErrorCode::invalid_data, path + " describes no parameter");
  }
  for (const ParameterCatalogue& each : *catalogues) {
    if (const Result<> kept = write_kept_pdef(pdef_folder, each.firmware(), *bytes); !kept)
      return fail(kept.error());
  }
  return catalogues;
}

std::vector<autopilot::Firmware> kept_pdef_firmwares(const std::string& pdef_folder) {
  std::vector<autopilot::Firmware> kept;
  for (const autopilot::PdefFirmware& each : autopilot::pdef_firmwares()) {
    if (is_pdef_kept(pdef_folder, each)) kept.push_back(each.firmware);
  }
  return kept;
}

Result<ParameterCatalogue> read_kept_pdef(const std::string& pdef_folder,
                                          autopilot::Firmware firmware) {
  const autopilot::PdefFirmware* named = autopilot::find_pdef_firmware(firmware);
  if (named == nullptr || !is_pdef_kept(pdef_folder, *named)) {
    return fail(ErrorCode::not_found,
                fmt::format("{} parameters are described in its apm.pdef.xml; give that once, with "
                            "'mavloom param metadata FILE'",
                            named != nullptr ? fmt::format("{}'s", named->title) : "ArduPilot's"));
  }
  const std::string path = kept_pdef_path(pdef_folder, *named);
  const Result<std::string> bytes = os::read_file(path, ParameterCatalogue::max_pdef_bytes);
  if (!bytes) return fail(bytes.error());
  auto catalogues = ParameterCatalogue::read_pdef(*bytes);
  if (!catalogues) return fail(catalogues.error().within(path));
  for (ParameterCatalogue& each : *catalogues) {
    if (each.firmware() == firmware) return std::move(each);
  }
  return fail(ErrorCode::invalid_data, fmt::format("{} does not describe {}", path, named->title));
}

}  // namespace mavloom::node
