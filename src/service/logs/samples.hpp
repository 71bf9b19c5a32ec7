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

/// Requests in flight together. Their replies fit a SiK radio's buffer.
inline constexpr std::size_t log_window = 12;

/// A log on a flash chip is listed in whole pages, so it may be this much shorter.
inline constexpr std::uint64_t log_size_tolerance = 8192;

/// By offset. A chunk is short or empty at the log's end.
using LogSamples = std::map<std::uint64_t, std::vector<std::uint8_t>>;

/// The first and middle chunks of so many bytes, and the last two.
std::set<std::uint64_t> identifying_offsets(std::uint64_t size);

/// Confirmed if the entry can be of this log, which may have grown. Nothing if it is another id's.
std::optional<Verdict> check_entry(const LogInfo& log, const msg::LogEntry& entry,
                                   const Peer& peer);

/// Checks the log's entry, and then fetches these chunks. It waits for no lane.
Operation start_sampling(Host& host, const Peer& vehicle, const LogInfo& log,
                         std::set<std::uint64_t> offsets, Callbacks<LogSamples> callbacks);

/// Whether the file has the same bytes. With `may_have_grown`, it may end inside a sample.
bool holds_samples(File& file, const LogSamples& samples, bool may_have_grown);

/// `LogClient::find_copy`, in any lane.
Operation start_finding_copy(Host& host, const Peer& vehicle, const LogInfo& log,
                             std::shared_ptr<Storage> storage, std::vector<std::string> paths,
                             Callbacks<std::optional<std::string>> callbacks, std::string lane);

}  // namespace mavloom::service
