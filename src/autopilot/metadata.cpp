#include "mavloom/autopilot/metadata.hpp"

#include <fmt/core.h>
#include <lzma.h>

#include <array>
#include <memory>

#include "autopilot/metadata_json.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

constexpr std::string_view xz_magic{
    "\xFD"
    "7zXZ\0",
    6};

// PX4 packs at the highest level, whose dictionary takes 64 MiB.
constexpr std::uint64_t max_xz_memory_bytes = std::uint64_t{80} << 20U;

const std::uint8_t* lzma_bytes(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

Error metadata_too_large() {
  return {ErrorCode::limit_exceeded, fmt::format("the metadata is larger than the limit of {} MiB",
                                                 max_metadata_bytes >> 20U)};
}

// Some writers give a checksum as a signed number.
std::optional<std::uint32_t> crc_member(const nlohmann::json& entry, std::string_view name) {
  const nlohmann::json& crc = json_member(entry, name);
  if (!crc.is_number_integer()) return std::nullopt;
  return static_cast<std::uint32_t>(crc.get<std::int64_t>());
}

}  // namespace

std::uint32_t metadata_crc(std::string_view bytes) {
  // liblzma's CRC32 has the same polynomial, but inverts the value before and after.
  return ~lzma_crc32(lzma_bytes(bytes), bytes.size(), UINT32_MAX);
}

bool matches_crc(std::string_view file, std::uint32_t crc) {
  if (metadata_crc(file) == crc) return true;
  const Result<std::string> json = unpack_metadata(file);
  return json && metadata_crc(*json) == crc;
}

Result<std::string> unpack_metadata(std::string_view file) {
  if (file.size() > max_metadata_bytes) return fail(metadata_too_large());
  if (!file.starts_with(xz_magic)) return std::string(file);

  lzma_stream stream{};
  const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> end_stream(&stream, lzma_end);
  lzma_ret status = lzma_stream_decoder(&stream, max_xz_memory_bytes, 0);
  stream.next_in = lzma_bytes(file);
  stream.avail_in = file.size();
  std::string json;
  std::array<char, std::size_t{16} << 10U> block{};
  while (status == LZMA_OK) {
    stream.next_out = reinterpret_cast<std::uint8_t*>(block.data());
    stream.avail_out = block.size();
    status = lzma_code(&stream, LZMA_FINISH);
    json.append(block.data(), block.size() - stream.avail_out);
    if (json.size() > max_metadata_bytes) return fail(metadata_too_large());
  }
  if (status == LZMA_STREAM_END) return json;
  if (status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("the metadata needs too much memory to unpack; the limit is {} MiB",
                            max_xz_memory_bytes >> 20U));
  }
  return fail(ErrorCode::invalid_data, "the metadata is a damaged .xz file");
}

Result<std::string> pack_metadata(std::string_view json) {
  constexpr std::uint32_t quickest_level = 0;
  if (json.size() > max_metadata_bytes) return fail(metadata_too_large());
  std::string file(lzma_stream_buffer_bound(json.size()), '\0');
  std::size_t size = 0;
  const lzma_ret status = lzma_easy_buffer_encode(
      quickest_level, LZMA_CHECK_CRC32, nullptr, lzma_bytes(json), json.size(),
      reinterpret_cast<std::uint8_t*>(file.data()), &size, file.size());
  if (status != LZMA_OK)
    return fail(ErrorCode::out_of_memory, "there is not enough memory to pack the metadata");
  file.resize(size);
  return file;
}

Result<std::vector<MetadataFile>> read_general_metadata(std::string_view file) {
  const auto json = parse_metadata_json(file);
  if (!json) return fail(json.error());
  if (!json_member(*json, "metadataTypes").is_array())
    return fail(ErrorCode::invalid_data, "the general metadata has no list 'metadataTypes'");
  std::vector<MetadataFile> files;
  for (const nlohmann::json& entry : json_elements(*json, "metadataTypes")) {
    const nlohmann::json& type = json_member(entry, "type");
    if (!type.is_number_unsigned() || type.get<std::uint64_t>() > UINT8_MAX) continue;
    files.push_back({static_cast<msg::CompMetadataType>(type.get<std::uint8_t>()),
                     json_text(entry, "uri"), crc_member(entry, "fileCrc"),
                     json_text(entry, "uriFallback"), crc_member(entry, "fileCrcFallback")});
  }
  return files;
}

std::string write_general_metadata(const std::vector<MetadataFile>& files) {
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().member("version", 1).key("metadataTypes").begin_array();
  for (const MetadataFile& file : files) {
    json.begin_object().member("type", static_cast<unsigned>(file.type)).member("uri", file.uri);
    if (file.crc) json.member("fileCrc", file.crc);
    if (!file.fallback_uri.empty()) json.member("uriFallback", file.fallback_uri);
    if (file.fallback_crc) json.member("fileCrcFallback", file.fallback_crc);
    json.end_object();
  }
  json.end_array().end_object();
  return text;
}

std::optional<FtpLocation> parse_ftp_uri(std::string_view uri) {
  constexpr std::string_view scheme = "mftp://";
  constexpr std::string_view component_mark = "[;comp=";
  if (!base::equal_ignoring_case(uri.substr(0, scheme.size()), scheme)) return std::nullopt;
  uri.remove_prefix(scheme.size());
  FtpLocation location;
  if (uri.starts_with(component_mark)) {
    uri.remove_prefix(component_mark.size());
    const std::size_t end = uri.find(']');
    const auto component = base::integer_between(uri.substr(0, end), 1, UINT8_MAX);
    if (end == std::string_view::npos || !component) return std::nullopt;
    location.component = static_cast<std::uint8_t>(*component);
    uri.remove_prefix(end + 1);
  }
  if (uri.empty()) return std::nullopt;
  location.path = uri;
  return location;
}

}  // namespace mavloom::autopilot
