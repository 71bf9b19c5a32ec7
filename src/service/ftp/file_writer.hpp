#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "service/ftp/requester.hpp"
#include "service/pacing/paced_window.hpp"

namespace mavloom::service {

/// Copies a file's bytes to one path on the server, for a task that owns the requester.
class FtpFileWriter {
 public:
  struct Setup {
    StorageFile* file;
    std::string local;  ///< For messages.
    std::string remote;
    std::function<void(Progress)> on_progress;
    std::function<void(const Completion&)>
        on_done;  ///< After a failure the file may still be open.
  };

  FtpFileWriter(FtpContext& context, FtpRequester& requester, Setup setup);
  FtpFileWriter(const FtpFileWriter&) = delete;
  FtpFileWriter& operator=(const FtpFileWriter&) = delete;

  /// Writes the whole file, from the start.
  void write() { open_at(0, size_); }

  /// Keeps what the server holds if a sample of it matches. The caller must then verify the CRC32.
  void resume();

  /// For a resumed file whose CRC32 is wrong. It writes the kept bytes that may have gaps, or the
  /// whole file if that has been done.
  void repair();

  void on_file_reply(const FtpPacket& reply);

  /// While this is true, the deadline is the writer's and not the requester's.
  bool is_writing() const { return writing_since_.has_value(); }
  Instant deadline() const;
  void on_deadline();

  std::uint64_t kept_bytes() const { return kept_; }

  /// Whether the server may have created or changed the file.
  bool has_touched() const { return has_touched_; }
  bool has_sent_all() const { return has_touched_ && next_chunk_ * step_ >= end_; }

 private:
  void sample_remote(const std::optional<FtpPacket>& opened);
  void open_at(std::uint64_t offset, std::uint64_t end);
  FtpPacket chunk_at(std::uint64_t offset);
  void send_chunk(std::uint64_t chunk);
  bool may_send_new_chunk() const;
  void advance();
  void stop(const Completion& verdict);

  FtpContext& context_;
  FtpRequester& requester_;
  Setup setup_;
  std::uint64_t size_;
  std::uint64_t step_;
  PacedWindow window_;  // It numbers chunks from the start of the file.
  std::uint64_t kept_ = 0;
  std::uint64_t gapless_ = 0;  // So many of the kept bytes cannot have a gap.
  std::uint64_t end_ = 0;
  std::uint64_t next_chunk_ = 0;
  std::uint64_t confirmed_bytes_ = 0;
  std::optional<Instant> writing_since_;  // The last progress, while writes are under way.
  int read_error_ = 0;
  bool has_touched_ = false;
};

}  // namespace mavloom::service
