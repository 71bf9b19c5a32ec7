#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/service/metadata/cache.hpp"
#include "mavloom/service/parameter/file.hpp"

// The services work on bytes and stores. These functions connect them to the disk.
namespace mavloom::node {

/// Reads a file of at most 32 MiB, and gives it to `service::parse_parameters`. An `@include` may
/// name a .parm, .param or .params file by its path from the folder of the including file.
Result<service::ParameterFile> read_parameter_file(const std::string& path,
                                                   std::optional<std::uint8_t> component = 1);

/// The oldest file is removed when a cache's folder would hold more than this.
inline constexpr std::size_t max_cached_metadata_files = 100;

/// A cache in a folder, which is made when the first file is kept.
service::MetadataCache folder_metadata_cache(std::string folder);

/// The cache in `$XDG_CACHE_HOME/mavloom/metadata`, or else `~/.cache/mavloom/metadata`. For a user
/// with neither, it is in memory.
service::MetadataCache user_metadata_cache();

/// Looks in that cache. It is the `MetadataLookup` to give to a reader of logs.
std::optional<std::string> find_cached_metadata(std::uint32_t crc);

}  // namespace mavloom::node
