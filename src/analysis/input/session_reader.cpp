#include "analysis/input/session_reader.hpp"

#include <utility>

#include "analysis/input/read_session.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::analysis {

SessionReader::SessionReader(LogContent content)
    : content_(std::move(content)), records_(SessionRecords::find_all(content_)) {}

std::vector<SessionData> SessionReader::read(std::size_t first, std::size_t end) const {
  std::vector<SessionData> sessions(end - first);
  // The names of a text log's modes come from its reader, which serves only one thread.
  os::for_each_index(sessions.size(), content_.is_text() ? 1 : content_.threads,
                     [&](std::size_t i) { sessions[i] = read_session(records_, first + i); });
  return sessions;
}

std::vector<SessionData> SessionReader::read_all() && {
  std::vector<SessionData> sessions;
  if (count() == 1) {
    sessions.push_back(read_session(records_, 0, &content_));
  } else {
    sessions = read(0, count());
  }
  content_.tables.clear();
  content_.frame_counts.clear();
  content_.return_freed_memory();
  return sessions;
}

std::size_t SessionReader::end_of_group(std::size_t first) const {
  constexpr std::uint64_t groups_in_log = 16;
  std::size_t end = first;
  for (std::uint64_t bytes = 0; end < count() && bytes <= content_.reader.size() / groups_in_log;)
    bytes += records_[end++].range().length;
  return end;
}

}  // namespace mavloom::analysis
