#include "mavloom/service/ftp/server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <list>

#include "service/ftp/file_crc.hpp"
#include "service/ftp/packet.hpp"

namespace mavloom::service {
namespace {

FtpPacket nak_for_errno(const FtpPacket& request, int error) {
  if (error == ENOENT) return request.nak(FtpError::not_found);
  if (error == EEXIST) return request.nak(FtpError::exists);
  if (error == EACCES || error == EPERM || error == EROFS) {
    return request.nak(FtpError::is_protected);
  }
  FtpPacket reply = request.nak(FtpError::fail_errno);
  reply.data[reply.size++] = static_cast<std::uint8_t>(error);
  return reply;
}

FtpPacket reply_with(const FtpPacket& request, const FileResult<>& result) {
  return result ? request.ack() : nak_for_errno(request, result.error());
}

// Some stations count a path's closing NUL, and some do not.
std::string_view up_to_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

bool changes_files(FtpOpcode opcode) {
  return opcode >= FtpOpcode::create && opcode <= FtpOpcode::rename;
}

bool uses_session(FtpOpcode opcode) {
  return opcode == FtpOpcode::read || opcode == FtpOpcode::burst || opcode == FtpOpcode::write ||
         opcode == FtpOpcode::terminate;
}

FtpPacket read_chunk(StorageFile& file, const FtpPacket& request) {
  FtpPacket reply = request.ack();
  const std::size_t wanted = request.size == 0 ? FtpPacket::capacity : request.size;
  const auto count = file.read(request.offset, {reply.data.data(), wanted});
  if (!count) return nak_for_errno(request, count.error());
  if (*count == 0) return request.nak(FtpError::end_of_file);
  if (*count > UINT32_MAX - request.offset) return nak_for_errno(request, EFBIG);
  reply.size = static_cast<std::uint8_t>(*count);
  reply.burst_complete = request.opcode == FtpOpcode::burst && *count < wanted;
  return reply;
}

// A skipped entry keeps as much of its name as fits, so that a station can say what it missed.
std::string skip_line(std::string name) {
  constexpr std::size_t max_name_bytes = 200;
  if (name.size() > max_name_bytes) name = name.substr(0, max_name_bytes) + "...";
  return "S" + name + '\0';
}

std::string listing_line(const FileEntry& entry, bool with_time) {
  std::string line = (entry.is_folder ? "D" : "F") + entry.name;
  if (with_time || !entry.is_folder) line += fmt::format("\t{}", entry.size);
  if (with_time) line += fmt::format("\t{}", entry.modified);
  const bool can_be_told = line.size() < FtpPacket::capacity && entry.name.find('\t') == line.npos;
  return can_be_told ? line + '\0' : skip_line(entry.name);
}

class FtpService final : public Service {
 public:
  FtpService(Host& host, std::shared_ptr<Storage> storage, FtpServerOptions options)
      : Service(host, ids_of<msg::FileTransferProtocol>()),
        storage_(std::move(storage)),
        options_(options) {}

 private:
  static constexpr int burst_packets = 500;
  static constexpr std::size_t max_remembered = 64;
  static constexpr Duration reclaimable_after = std::chrono::seconds(3);
  static constexpr Duration closed_after = std::chrono::seconds(30);
  static constexpr Duration remembered_for = std::chrono::seconds(10);

  struct Session {
    Peer client;
    std::uint8_t id;
    std::unique_ptr<StorageFile> file;
    bool is_writable;
    Instant last_used;
    std::optional<FtpPacket> burst_request;
    FtpPacket burst_next;
    int burst_left = 0;
  };
  struct Exchange {
    wire::Address client;
    FtpPacket request;
    FtpPacket reply;
    Instant last_asked;
    bool is_latest = true;
  };
  struct CrcJob {
    Peer client;
    FtpPacket request;
    std::unique_ptr<StorageFile> file;
    FileCrc crc;
  };

  void on_frame(wire::Frame frame, const Peer& from) override {
    const auto request = FtpPacket::from(frame);
    if (!request || request->is_reply()) return;
    notice_new_numbering(*request, from);
    if (const auto reply = answer_once(*request, from)) send(from.channel, reply->to(from));
  }

  // MAVSDK numbers each operation from 0, so the last request of "make, remove, make" is identical
  // to the first. Such a request is a repeat only if nothing came between, or the file that it
  // opened is in use. Otherwise the station's remembered replies are dropped.
  void notice_new_numbering(const FtpPacket& request, const Peer& from) {
    for (Exchange& old : exchanges_) {
      if (old.client == from.address && old.request != request) old.is_latest = false;
    }
    if (request.sequence != 0 || uses_session(request.opcode)) return;
    const auto session = find_session(request, from);
    const bool is_in_use =
        session != sessions_.end() && now() - session->last_used < reclaimable_after;
    std::erase_if(exchanges_, [&](const Exchange& old) {
      const bool is_repeat =
          old.request == request && (old.is_latest || (request.opens() && is_in_use));
      return old.client == from.address && !is_repeat;
    });
  }

  // A request that would do harm the second time gets its first reply again, even if it comes
  // after later ones.
  std::optional<FtpPacket> answer_once(const FtpPacket& request, const Peer& from) {
    const FtpOpcode opcode = request.opcode;
    if (opcode == FtpOpcode::write ||
        !(changes_files(opcode) || request.opens() || opcode == FtpOpcode::terminate)) {
      return answer(request, from);
    }
    std::erase_if(exchanges_,
                  [&](const Exchange& old) { return now() - old.last_asked > remembered_for; });
    for (Exchange& old : exchanges_) {
      if (old.client != from.address || old.request != request) continue;
      old.last_asked = now();
      return old.reply;
    }
    const auto reply = answer(request, from);
    if (reply && reply->is_ack()) remember({from.address, request, *reply, now()});
    return reply;
  }

  // The replies to a station with an open file are dropped last, so that other stations cannot
  // spoil its upload.
  void remember(const Exchange& exchange) {
    if (exchanges_.size() == max_remembered) {
      const auto spare = std::ranges::find_if(exchanges_, [&](const Exchange& old) {
        return std::ranges::none_of(
            sessions_, [&](const Session& s) { return s.client.address == old.client; });
      });
      exchanges_.erase(spare == exchanges_.end() ? exchanges_.begin() : spare);
    }
    exchanges_.push_back(exchange);
  }

  std::optional<FtpPacket> answer(const FtpPacket& request, const Peer& from) {
    if (request.size > FtpPacket::capacity) return request.nak(FtpError::invalid_size);
    if (options_.read_only && changes_files(request.opcode)) {
      return request.nak(FtpError::is_protected);
    }
    const std::string_view path = up_to_nul(request.text());
    switch (request.opcode) {
      case FtpOpcode::none:
        return request.ack();
      case FtpOpcode::reset:
        sessions_.remove_if([&](const Session& s) { return s.client.address == from.address; });
        std::erase_if(exchanges_, [&](const Exchange& old) { return old.client == from.address; });
        return request.ack();
      case FtpOpcode::terminate:
        close(request, from);
        return request.ack();
      case FtpOpcode::list:
      case FtpOpcode::list_with_times:
        return list(request, path);
      case FtpOpcode::open_to_read:
        return open(request, from, Storage::Mode::read);
      case FtpOpcode::open_to_write:
        return open(request, from, Storage::Mode::update);
      case FtpOpcode::create:
        return open(request, from, Storage::Mode::replace);
      case FtpOpcode::read:
      case FtpOpcode::burst:
      case FtpOpcode::write:
        return use_session(request, from);
      case FtpOpcode::remove_file:
        return reply_with(request, storage_->remove_file(path));
      case FtpOpcode::make_folder:
        return reply_with(request, storage_->make_folder(path));
      case FtpOpcode::remove_folder:
        return reply_with(request, storage_->remove_folder(path));
      case FtpOpcode::truncate:
        return reply_with(request, truncate(path, request.offset));
      case FtpOpcode::rename:
        if (path.size() == request.size) return request.nak(FtpError::invalid_size);
        return reply_with(
            request, storage_->rename(path, up_to_nul(request.text().substr(path.size() + 1))));
      case FtpOpcode::crc32:
        return begin_crc(request, from);
      default:
        return request.nak(FtpError::unknown_command);
    }
  }

  void close(const FtpPacket& request, const Peer& from) {
    sessions_.remove_if([&](const Session& session) {
      return session.client.address == from.address && session.id == request.session;
    });
  }

  // The session is the station's choice, as on ArduPilot: pymavlink ignores any other.
  FtpPacket open(const FtpPacket& request, const Peer& from, Storage::Mode mode) {
    close(request, from);
    if (sessions_.size() == FtpServer::max_sessions) {
      sessions_.remove_if(
          [&](const Session& session) { return now() - session.last_used > reclaimable_after; });
    }
    if (sessions_.size() == FtpServer::max_sessions) return request.nak(FtpError::no_sessions);
    auto file = storage_->open(up_to_nul(request.text()), mode);
    if (!file) return nak_for_errno(request, file.error());
    const std::uint64_t size = (*file)->size();
    if (size > UINT32_MAX) return nak_for_errno(request, EFBIG);
    sessions_.push_back(
        {from, request.session, std::move(*file), mode != Storage::Mode::read, now()});
    FtpPacket reply = request.ack();
    reply.set_number(static_cast<std::uint32_t>(size));
    return reply;
  }

  std::list<Session>::iterator find_session(const FtpPacket& request, const Peer& from) {
    return std::find_if(sessions_.begin(), sessions_.end(), [&](const Session& s) {
      return s.client.address == from.address && s.id == request.session;
    });
  }

  std::optional<FtpPacket> use_session(const FtpPacket& request, const Peer& from) {
    const auto session = find_session(request, from);
    if (session == sessions_.end()) return request.nak(FtpError::invalid_session);
    session->last_used = now();
    if (request.opcode == FtpOpcode::read) return read_chunk(*session->file, request);
    if (request.opcode == FtpOpcode::write) {
      if (!session->is_writable) return request.nak(FtpError::is_protected);
      FtpPacket reply = reply_with(request, session->file->write(request.offset, request.bytes()));
      if (reply.is_ack()) reply.set_number(request.size);
      return reply;
    }
    if (session->burst_left == 0 || session->burst_request != request) {
      session->client = from;
      session->burst_request = session->burst_next = request;
      session->burst_left = burst_packets;
      offer(from.channel);
    }
    return std::nullopt;
  }

  std::optional<Packet> pull(Channel channel) override {
    const auto session = std::find_if(sessions_.begin(), sessions_.end(), [&](const Session& s) {
      return s.burst_left > 0 && s.client.channel == channel;
    });
    if (session == sessions_.end()) return std::nullopt;
    sessions_.splice(sessions_.end(), sessions_, session);  // Bursts take turns.
    FtpPacket reply = read_chunk(*session->file, session->burst_next);
    if (--session->burst_left == 0 || !reply.is_ack()) reply.burst_complete = true;
    if (reply.burst_complete) session->burst_left = 0;
    ++session->burst_next.sequence;
    session->burst_next.offset += reply.size;
    session->last_used = now();
    return reply.to(session->client);
  }

  // Later pages come from the same listing as the first, so that no entry shifts between pages.
  FtpPacket list(const FtpPacket& request, std::string_view path) {
    if (request.offset == 0 || listed_path_ != path || now() - listed_at_ > remembered_for) {
      auto entries = storage_->list(path);
      if (!entries) return nak_for_errno(request, entries.error());
      listed_path_ = path;
      listing_ = std::move(*entries);
      listed_others_ = storage_->list_others(path);
    }
    listed_at_ = now();
    const std::size_t count = listing_.size() + listed_others_.size();
    if (request.offset >= count) return request.nak(FtpError::end_of_file);
    std::string page;
    for (std::size_t i = request.offset; i < count; ++i) {
      const auto line =
          i < listing_.size()
              ? listing_line(listing_[i], request.opcode == FtpOpcode::list_with_times)
              : skip_line(listed_others_[i - listing_.size()]);
      if (page.size() + line.size() > FtpPacket::capacity) break;
      page += line;
    }
    FtpPacket reply = request.ack();
    reply.set_text(page);
    return reply;
  }

  FileResult<> truncate(std::string_view path, std::uint32_t size) {
    return storage_
        ->open(path, Storage::Mode::read)  // Opening it for update would create a missing file.
        .and_then([&](const auto&) { return storage_->open(path, Storage::Mode::update); })
        .and_then([&](const std::unique_ptr<StorageFile>& file) { return file->resize(size); });
  }

  std::optional<FtpPacket> begin_crc(const FtpPacket& request, const Peer& from) {
    for (const CrcJob& job : crc_jobs_) {
      if (job.client == from && job.request == request) return std::nullopt;
    }
    if (crc_jobs_.size() == FtpServer::max_sessions) return request.nak(FtpError::no_sessions);
    auto file = storage_->open(up_to_nul(request.text()), Storage::Mode::read);
    if (!file) return nak_for_errno(request, file.error());
    crc_jobs_.push_back({from, request, std::move(*file)});
    crc_due_ = now();
    return std::nullopt;
  }

  void continue_crc() {
    constexpr int blocks_in_a_turn = 16;
    CrcJob& job = crc_jobs_.front();
    FileResult<bool> is_done = false;
    for (int i = 0; i < blocks_in_a_turn && is_done && !*is_done; ++i) {
      is_done = job.crc.step(*job.file);
    }
    crc_due_ = now() + std::chrono::milliseconds(1);
    if (is_done && !*is_done)
      return crc_jobs_.splice(crc_jobs_.end(), crc_jobs_, crc_jobs_.begin());
    FtpPacket reply = is_done ? job.request.ack() : nak_for_errno(job.request, is_done.error());
    if (is_done) reply.set_number(job.crc.value());
    send(job.client.channel, reply.to(job.client));
    crc_jobs_.pop_front();
  }

  Instant deadline() const override {
    Instant next = crc_jobs_.empty() ? never : crc_due_;
    for (const Session& session : sessions_)
      next = std::min(next, session.last_used + closed_after);
    return next;
  }

  void on_deadline() override {
    sessions_.remove_if([&](const Session& s) { return now() >= s.last_used + closed_after; });
    if (!crc_jobs_.empty()) continue_crc();
  }

  // The session stays open, since the station may come back on another channel.
  void on_closed(Channel channel) override {
    for (Session& session : sessions_) {
      if (session.client.channel == channel) session.burst_left = 0;
    }
  }

  std::shared_ptr<Storage> storage_;
  FtpServerOptions options_;
  std::list<Session> sessions_;
  std::deque<Exchange> exchanges_;
  std::list<CrcJob> crc_jobs_;
  Instant crc_due_{};
  std::optional<std::string> listed_path_;
  std::vector<FileEntry> listing_;
  std::vector<std::string> listed_others_;
  Instant listed_at_{};
};

}  // namespace

FtpServer::FtpServer(Host& host, std::shared_ptr<Storage> storage, FtpServerOptions options)
    : service_(std::make_unique<FtpService>(host, std::move(storage), options)) {}

}  // namespace mavloom::service
