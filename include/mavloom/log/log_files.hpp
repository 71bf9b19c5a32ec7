#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/wire/message_table.hpp"

// A log's path names a file, "-" for standard input, or a file in an archive, as if that were a
// folder: "flights.zip/00000012.BIN". Any of them may be packed in a way that base/archive.hpp
// reads. `messages` serves to tell a telemetry log from an archive's other files.

namespace mavloom::log {

/// A log may unpack to `max_unpacked_ratio` times the size of its file, but always to the first of
/// these sizes and never past the second.
inline constexpr std::uint64_t always_unpacked_bytes = std::uint64_t{1} << 30U;
inline constexpr std::uint64_t max_unpacked_bytes = max_piped_bytes;
inline constexpr std::uint64_t max_unpacked_ratio = 100;

inline constexpr std::size_t max_files_in_archive = 10'000;
inline constexpr int max_layers_of_packing = 3;

/// Gives a log's bytes. A packed log is unpacked into a nameless temporary file, and its source
/// has a `packing`. It fails for an archive with several logs, and for corrupted packing.
Result<std::shared_ptr<ByteSource>> open_log(const std::string& path,
                                             const wire::MessageTable& messages);

/// The same, but reads the file through what `wrap` makes of it, such as a source that can be
/// stopped while a long log is unpacked.
using SourceWrapper = std::function<std::shared_ptr<ByteSource>(std::shared_ptr<ByteSource>)>;
Result<std::shared_ptr<ByteSource>> open_log(const std::string& path,
                                             const wire::MessageTable& messages,
                                             const SourceWrapper& wrap);

/// Gives the path of each log in an archive, in its order. It is empty if the archive has none.
/// Any other path is given back, as is one that cannot be read, so that opening it says why.
std::vector<std::string> logs_at(const std::string& path, const wire::MessageTable& messages);

/// The paths, with each archive of several logs replaced by their paths.
std::vector<std::string> expand_archives(const std::vector<std::string>& paths,
                                         const wire::MessageTable& messages);

/// The file that a log's path reads: the archive around it, "/dev/stdin", or the path itself.
std::string file_behind(const std::string& path);

/// What a file's name suggests, in any case. "flight.bin.gz" is the name of a log.
enum class NameKind : std::uint8_t { other, log, raw_capture, archive };
NameKind kind_of_name(std::string_view name);

}  // namespace mavloom::log
