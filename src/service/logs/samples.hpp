#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/service/logs/client.hpp"

// The log protocol has no checksum, so a copy is compared with its log by some of its chunks.

namespace mavloom::service {

inline constexpr std::uint32_t log_chunk_bytes = sizeof msg::LogData::data;

/// How many requests are in flight together. Their replies fit a SiK radio's buffer.
inline constexpr std::size_t log_window = 12;

/// A log on a flash chip is listed in whole pages, so it may be this much shorter.
inline constexpr std::uint64_t log_size_tolerance = 8192;

/// Chunks by their offset. A chunk is short or empty at the log's end.
using LogSamples = std::map<std::uint64_t, std::vector<std::uint8_t>>;

/// The offsets of the first, the middle and the last two chunks of a log of `size` bytes.
std::set<std::uint64_t> identifying_offsets(std::uint64_t size);

/// Confirmed if `entry` can describe `log`, which may have grown. Empty if it is about another id.
std::optional<Completion> check_entry(const autopilot::ListedLog& log, const msg::LogEntry& entry,
                                      const Peer& peer);

/// Checks the log's entry, and then fetches these chunks. It waits for no lane.
Operation start_sampling(Host& host, const Peer& vehicle, const autopilot::ListedLog& log,
                         std::set<std::uint64_t> offsets, Callbacks<LogSamples> callbacks);

/// Whether the file matches every sample. With `may_have_grown`, it may end inside a sample.
bool holds_samples(StorageFile& file, const LogSamples& samples, bool may_have_grown);

/// Does what `LogClient::find_copy` does, in the given lane.
Operation start_finding_copy(Host& host, const Peer& vehicle, const autopilot::ListedLog& log,
                             std::shared_ptr<Storage> storage, std::vector<std::string> paths,
                             Callbacks<std::optional<std::string>> callbacks, std::string lane);

}  // namespace mavloom::service
