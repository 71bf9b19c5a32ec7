#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/service/metadata/cache.hpp"
#include "mavloom/service/parameter/file.hpp"

// The services do no I/O, so this layer connects them to the disk. It also defines the functions
// that the services' headers declare beside their types: `open_folder_storage`, `make_file_store`,
// `read_plan_file`, `user_metadata_cache` and `find_cached_metadata`.
namespace mavloom::node {

/// Reads a file of at most 32 MiB, and gives it to `service::parse_parameters`.
Result<service::ParameterFile> read_parameter_file(const std::string& path,
                                                   std::optional<std::uint8_t> component = 1);

/// The oldest file is removed when a cache's folder would hold more than this.
inline constexpr std::size_t max_cached_metadata_files = 100;

/// A cache in a folder, which is made when the first file is kept.
service::MetadataCache folder_metadata_cache(std::string folder);

}  // namespace mavloom::node
