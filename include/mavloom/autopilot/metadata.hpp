#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/messages/enums/comp_metadata_type.hpp"

// The files in which a component describes itself. COMPONENT_METADATA names the general one, which
// names the others. Each is JSON, plain or packed as .xz.

namespace mavloom::autopilot {

/// The limit on a file, packed or unpacked. PX4's largest, of its parameters, unpacks to 0.6 MiB.
inline constexpr std::size_t max_metadata_bytes = std::size_t{8} << 20U;

/// Where one file is.
struct MetadataFile {
  msg::CompMetadataType type = msg::CompMetadataType::general;
  std::string uri;
  std::optional<std::uint32_t> crc;  ///< Empty if the file may change while the component runs.
  std::string fallback_uri;          ///< Another place for it, or empty.
  std::optional<std::uint32_t> fallback_crc;
};

/// Returns the file that has this checksum, as it was served, if the caller has it.
using MetadataLookup = std::function<std::optional<std::string>(std::uint32_t crc)>;

/// MAVLink's CRC32, which starts at 0 and is not inverted.
std::uint32_t metadata_crc(std::string_view bytes);

/// Whether `crc` is that of `file`, packed or unpacked. PX4 gives the general file's checksum
/// before packing, and the others' after.
bool matches_crc(std::string_view file, std::uint32_t crc);

/// The JSON in a file. One that is not .xz is returned as it is.
Result<std::string> unpack_metadata(std::string_view file);
Result<std::string> pack_metadata(std::string_view json);

/// The files that a general file, packed or not, names.
Result<std::vector<MetadataFile>> read_general_metadata(std::string_view file);
std::string write_general_metadata(const std::vector<MetadataFile>& files);

struct FtpLocation {
  std::string path;
  std::optional<std::uint8_t> component;  ///< Set if another component of the system serves it.
};

/// Reads `mftp://[;comp=ID]PATH`. The result is empty for any other address.
std::optional<FtpLocation> parse_ftp_uri(std::string_view uri);

}  // namespace mavloom::autopilot
