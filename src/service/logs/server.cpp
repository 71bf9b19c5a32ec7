#include "mavloom/service/logs/server.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <map>

#include "base/silence.hpp"
#include "mavloom/autopilot/logs.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_erase.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_end.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "service/files/paths.hpp"

namespace mavloom::service {
namespace {

bool is_log_name(std::string_view name) {
  const std::string ending = base::to_lower(name.substr(std::min(name.rfind('.'), name.size())));
  return ending == ".bin" || ending == ".ulg" || ending == ".tlog" || ending == ".log";
}

// The logs are named by their paths, and sorted oldest first.
FileResult<std::vector<FileEntry>> find_logs(Storage& storage, const std::string& root) {
  auto top = storage.list(root);
  if (!top && top.error() == ENOENT) return {};
  if (!top) return top;
  for (FileEntry& entry : *top) entry.name = join_path(root, entry.name);
  std::vector<FileEntry> logs = *top;
  for (const FileEntry& folder : *top) {
    if (!folder.is_folder) continue;
    for (FileEntry& entry : storage.list(folder.name).value_or(std::vector<FileEntry>())) {
      entry.name = join_path(folder.name, entry.name);
      logs.push_back(std::move(entry));
    }
  }
  std::erase_if(logs, [](const FileEntry& entry) {
    return entry.is_folder || entry.size > UINT32_MAX || !is_log_name(entry.name);
  });
  std::sort(logs.begin(), logs.end(), [](const FileEntry& left, const FileEntry& right) {
    return std::tie(left.modified, left.name) < std::tie(right.modified, right.name);
  });
  return logs;
}

class LogService final : public Service {
 public:
  LogService(Host& host, std::shared_ptr<Storage> storage, LogServerOptions options)
      : Service(
            host,
            ids_of<msg::LogRequestList, msg::LogRequestData, msg::LogRequestEnd, msg::LogErase>()),
        storage_(std::move(storage)),
        options_(std::move(options)),
        traits_(autopilot::log_traits(options_.imitates)),
        first_id_(options_.first_id.value_or(traits_.first_id)) {}

 private:
  static constexpr std::uint32_t chunk_bytes = sizeof msg::LogData::data;
  static constexpr std::uint32_t largest_gap = 16 * chunk_bytes;
  static constexpr std::size_t max_gaps = 64;
  static constexpr std::size_t max_readers = 16;
  static constexpr std::size_t max_logs = 65'000;

  struct Range {
    std::uint32_t offset = 0;
    std::uint32_t count = 0;
  };

  // Replies have no target, so all stations on a channel share one reader.
  struct Reader {
    std::size_t next_entry = 0;
    std::size_t end_entry = 0;
    std::uint16_t id = 0;
    std::unique_ptr<StorageFile> file;
    Range stream;            // A new long request replaces this.
    std::deque<Range> gaps;  // Stations ask for many gaps at once, so these queue.
    Instant last_used{};
  };

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (options_.is_busy && options_.is_busy()) return;
    if (const auto listing = frame.as<msg::LogRequestList>()) list(*listing, from.channel);
    if (const auto request = frame.as<msg::LogRequestData>()) read(*request, from.channel);
    if (frame.is<msg::LogRequestEnd>()) readers_.erase(from.channel);
    // A broadcast LOG_ERASE is ignored, since it would wipe a whole fleet's logs.
    if (frame.is<msg::LogErase>() && frame.target().system != 0) erase();
  }

  // This gives null if all readers are in use. The protocol has no refusal, and the station will
  // ask again.
  Reader* reader_on(Channel channel) {
    if (readers_.size() == max_readers && !readers_.contains(channel)) {
      const auto idle =
          base::longest_silent(readers_, now(), [](auto& each) { return each.second.last_used; });
      if (idle == readers_.end()) return nullptr;
      readers_.erase(idle);
    }
    Reader& reader = readers_[channel];
    reader.last_used = now();
    return &reader;
  }

  bool refresh() {
    auto logs = find_logs(*storage_, options_.folder);
    if (!logs) return false;
    logs_ = std::move(*logs);
    if (logs_.size() > max_logs) logs_.erase(logs_.begin(), logs_.end() - max_logs);
    // This is the order in which PX4 was seen to list three logs.
    if (!traits_.numbers_by_age && !logs_.empty()) std::ranges::rotate(logs_, logs_.end() - 1);
    return true;
  }

  // Ids keep their meaning until the next listing from the start.
  void list(const msg::LogRequestList& request, Channel channel) {
    const bool is_whole = request.start <= first_id_ && request.end > request.start;
    if ((is_whole || logs_.empty()) && !refresh()) return;
    if (logs_.empty()) {
      if (!traits_.is_silent_without_logs) send(channel, msg::LogEntry{});
      return;
    }
    const auto index_of = [&](std::uint16_t id) {
      return std::min<std::size_t>(std::max(id - first_id_, 0), logs_.size() - 1);
    };
    Reader* reader = reader_on(channel);
    if (reader == nullptr) return;
    if (is_whole) reader->file.reset();
    reader->next_entry = index_of(request.start);
    reader->end_entry = index_of(request.end) + 1;
    offer(channel);
  }

  void read(const msg::LogRequestData& request, Channel channel) {
    if (logs_.empty() && !traits_.needs_listing) refresh();
    const auto index = static_cast<std::size_t>(request.id - first_id_);
    if (index >= logs_.size()) return;
    Reader* reader = reader_on(channel);
    if (reader == nullptr) return;
    if (!reader->file || reader->id != request.id) {
      auto file = storage_->open(logs_[index].name, Storage::Mode::read);
      if (!file) return;
      *reader = {.id = request.id, .file = std::move(*file), .last_used = now()};
    }
    if (traits_.is_silent_beyond_end && request.ofs >= reader->file->size()) return;
    const Range range{request.ofs, std::min(request.count, UINT32_MAX - request.ofs)};
    if (range.count > largest_gap) {
      reader->stream = range;
    } else if (range.count > 0 && reader->gaps.size() < max_gaps) {
      reader->gaps.push_back(range);
    }
    offer(channel);
  }

  void erase() {
    if ((options_.may_erase && !options_.may_erase()) || !refresh()) return;
    readers_.clear();
    // The protocol has no answer to this. A log that stays shows in the next list.
    for (const FileEntry& log : std::exchange(logs_, {})) (void)storage_->remove_file(log.name);
  }

  std::optional<Packet> pull(Channel channel) override {
    const auto found = readers_.find(channel);
    if (found == readers_.end()) return std::nullopt;
    Reader& reader = found->second;
    reader.last_used = now();
    if (reader.next_entry < std::min(reader.end_entry, logs_.size()))
      return entry(reader.next_entry++);
    if (!reader.file) return std::nullopt;
    if (reader.gaps.empty()) return next_chunk(reader, reader.stream);
    const auto packet = next_chunk(reader, reader.gaps.front());
    if (reader.gaps.front().count == 0) reader.gaps.pop_front();
    return packet;
  }

  msg::LogEntry entry(std::size_t index) const {
    const FileEntry& log = logs_[index];
    return {static_cast<std::uint16_t>(first_id_ + index), static_cast<std::uint16_t>(logs_.size()),
            static_cast<std::uint16_t>(first_id_ + logs_.size() - 1),
            static_cast<std::uint32_t>(std::clamp<std::int64_t>(log.modified, 0, UINT32_MAX)),
            static_cast<std::uint32_t>(log.size)};
  }

  // Nothing is sent after a failure to read, since an empty chunk would pass for the end of the
  // log.
  std::optional<Packet> next_chunk(const Reader& reader, Range& range) const {
    if (range.count == 0) return std::nullopt;
    msg::LogData chunk{.id = reader.id, .ofs = range.offset};
    const std::uint32_t wanted = std::min(range.count, chunk_bytes);
    const auto count = reader.file->read(range.offset, {chunk.data.data(), wanted});
    range =
        count == std::size_t{wanted} ? Range{range.offset + wanted, range.count - wanted} : Range{};
    if (!count || (*count == 0 && traits_.is_silent_beyond_end)) return std::nullopt;
    chunk.count = static_cast<std::uint8_t>(*count);
    return chunk;
  }

  void on_closed(Channel channel) override { readers_.erase(channel); }

  std::shared_ptr<Storage> storage_;
  LogServerOptions options_;
  autopilot::LogTraits traits_;
  std::uint16_t first_id_;
  std::vector<FileEntry> logs_;
  std::map<Channel, Reader> readers_;
};

}  // namespace

LogServer::LogServer(Host& host, std::shared_ptr<Storage> storage, LogServerOptions options)
    : service_(std::make_unique<LogService>(host, std::move(storage), std::move(options))) {}

}  // namespace mavloom::service
