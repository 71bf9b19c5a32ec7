#include "mavloom/service/metadata/server.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <chrono>

#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/service/host.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

constexpr std::string_view served_metadata_folder = "metadata";

Result<autopilot::MetadataFile> store_metadata(Storage& storage, msg::CompMetadataType type,
                                               std::string_view json) {
  const Result<std::string> packed = autopilot::pack_metadata(json);
  if (!packed) return fail(packed.error());
  const std::string path =
      fmt::format("{}/{}.json.xz", served_metadata_folder, in_words(type, "COMP_METADATA_TYPE_"));
  const auto written = storage.open(path, Storage::Mode::replace).and_then([&](const auto& file) {
    return file->write(0, {reinterpret_cast<const std::uint8_t*>(packed->data()), packed->size()});
  });
  if (!written)
    return fail(code_of_errno(written.error()),
                fmt::format("cannot write {}: {}", path, base::system_error_text(written.error())));
  return autopilot::MetadataFile{type, "mftp://" + path, autopilot::metadata_crc(*packed)};
}

}  // namespace

Result<> serve_metadata(Host& host, CommandServer& commands, Storage& storage,
                        const std::map<msg::CompMetadataType, std::string>& documents) {
  if (const auto made = storage.make_folder(served_metadata_folder);
      !made && made.error() != EEXIST) {
    return fail(code_of_errno(made.error()),
                fmt::format("cannot make the folder {}: {}", served_metadata_folder,
                            base::system_error_text(made.error())));
  }
  std::vector<autopilot::MetadataFile> files;
  for (const auto& [type, json] : documents) {
    auto file = store_metadata(storage, type, json);
    if (!file) return fail(file.error());
    files.push_back(std::move(*file));
  }
  const auto general = store_metadata(storage, msg::CompMetadataType::general,
                                      autopilot::write_general_metadata(files));
  if (!general) return fail(general.error());
  commands.provide(
      msg::ComponentMetadata::message_spec.id, [&host, start = host.now(), file = *general] {
        const auto age = std::chrono::floor<std::chrono::milliseconds>(host.now() - start);
        return msg::ComponentMetadata{static_cast<std::uint32_t>(age.count()), file.crc.value_or(0),
                                      std::string_view(file.uri)};
      });
  return {};
}

}  // namespace mavloom::service
