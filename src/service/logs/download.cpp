#include "service/files/download.hpp"

#include <fmt/core.h>

#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_end.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/files/partial_file.hpp"
#include "service/logs/silence.hpp"

namespace mavloom::service {
namespace {

class LogDownloadTask final : public Task<Transferred> {
 public:
  LogDownloadTask(Host& host, const Peer& vehicle, const LogInfo& log,
                  std::shared_ptr<Storage> storage, std::string path,
                  Callbacks<Transferred> callbacks)
      : Task(host, vehicle, ids_of<msg::LogEntry, msg::LogData>(), std::move(callbacks), logs_lane),
        log_(log),
        target_(std::move(storage), std::move(path)),
        retry_(make_retry()) {}

 private:
  static constexpr std::uint32_t chunk_bytes = sizeof msg::LogData::data;
  static constexpr std::uint32_t range_bytes = 1024 * chunk_bytes;
  static constexpr std::size_t gaps_at_once = 12;  // Their replies fit a SiK radio's buffer.

  // A log on a flash chip is listed in whole pages.
  static constexpr std::uint64_t size_tolerance = 8192;

  // PX4 may not answer a request beyond the end.
  static constexpr int tries_beyond_the_end = 8;

  void on_start() override {
    if (Verdict opened = target_.open(true); !opened) return finish(std::move(opened));
    ask_for_entry();
  }

  // PX4 sends no data without a listing first.
  void ask_for_entry() {
    send(addressed(msg::LogRequestList{.start = log_.id, .end = log_.id}, peer()));
    retry_.sent(now());
  }

  void request(std::uint64_t offset, std::uint32_t count) {
    const auto start = static_cast<std::uint32_t>(std::min<std::uint64_t>(offset, UINT32_MAX));
    send(addressed(msg::LogRequestData{.id = log_.id, .ofs = start, .count = count}, peer()));
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (!download_) {
      const auto entry = frame.as<msg::LogEntry>();
      if (entry && result_) return conclude(*entry);
      if (entry) begin(*entry);
    } else if (const auto chunk = frame.as<msg::LogData>()) {
      if (chunk->id == log_.id && chunk->count <= chunk_bytes) take(*chunk);
    }
  }

  void begin(const msg::LogEntry& entry) {
    if (entry.num_logs == 0 ||
        (log_.id > entry.num_logs && (entry.id < log_.id || entry.size == 0) &&
         log_.id > entry.last_log_num)) {
      return stop(
          failed(Cause::not_found, fmt::format("{} has no log {}", to_text(peer()), log_.id)));
    }
    if (entry.id != log_.id) return;
    if (entry.size < log_.size) {
      return stop(
          failed(Cause::mismatch, fmt::format("log {} is another than was listed", log_.id)));
    }
    retry_.answered(now());
    log_.size = entry.size;
    may_grow_ = entry.id + 1 >= entry.num_logs;  // The last, whether ids count from 0 or 1.
    const auto request_range = [this](std::uint64_t offset) {
      range_end_ = offset + range_bytes;
      request(offset, range_bytes);
    };
    const auto request_chunk = [this](std::uint64_t offset, auto /*repeated*/) -> std::uint16_t {
      request(offset, chunk_bytes);
      return 0;
    };
    download_.emplace(
        target_.file(), host().round_trip(peer().address),
        Download::Setup{chunk_bytes, gaps_at_once, host().patience(), request_range, request_chunk},
        now());
  }

  // A short chunk alone is no end: it may answer another station's short request.
  void take(const msg::LogData& chunk) {
    const wire::Bytes bytes(chunk.data.data(), chunk.count);
    const std::uint64_t end = std::uint64_t{chunk.ofs} + chunk.count;
    const bool is_short = chunk.count < chunk_bytes;
    if (bytes.empty() || download_->window().tries(chunk.ofs) > 0) {
      download_->on_chunk(chunk.ofs, bytes, now());
    } else {
      download_->on_streamed(chunk.ofs, bytes, is_short || end == range_end_, now());
    }
    if (is_short && end == log_.size) download_->on_nothing_at(end, now());
    review();
  }

  void review() {
    if (download_->error() != 0) return stop(target_.write_failure(download_->error()));
    const std::uint64_t received = download_->assembly().received();
    if (!download_->is_complete()) {
      return report({received, std::max<std::uint64_t>(received, log_.size)});
    }
    const std::uint64_t size = target_.file().size();
    const std::string shortfall =
        fmt::format("log {} ends after {} of its listed {} bytes", log_.id, size, log_.size);
    // ArduPilot reports a failure to read as the end.
    if (size + size_tolerance < log_.size || (size == 0 && log_.size > 0)) {
      return stop(failed(Cause::mismatch, shortfall));
    }
    report({size, size});
    result_ = {1, size, download_->kept_bytes()};
    if (size < log_.size) remark_ = shortfall;
    download_.reset();
    ask_for_entry();
  }

  // ArduPilot can begin a log in any pause of a download. If it deletes the oldest for that, every
  // id comes to mean another log, and what we hold is parts of two.
  void conclude(const msg::LogEntry& entry) {
    if (entry.id != log_.id && entry.num_logs > 0) return;
    if (entry.size < log_.size || (entry.size > log_.size && !may_grow_)) {
      target_.discard();
      return stop(failed(Cause::mismatch, "the logs were renumbered during the download"));
    }
    if (Verdict named = target_.commit(); !named) return stop(std::move(named));
    stop(confirmed(remark_), *result_);
  }

  Instant deadline() const override {
    return download_ ? download_->deadline() : retry_.deadline();
  }

  void on_deadline() override {
    if (download_ ? download_->is_stalled(now()) : retry_.is_exhausted(now())) {
      return stop(no_answer_about_logs(peer()));
    }
    if (!download_) {
      if (retry_.tries() >= 3) send(addressed(msg::LogRequestEnd{}, peer()));
      return ask_for_entry();
    }
    if (download_->window().tries(log_.size) >= tries_beyond_the_end) {
      download_->on_nothing_at(log_.size, now());
    }
    download_->on_deadline(now());
    review();
  }

  void on_cancel() override { stop(failed(Cause::cancelled, "cancelled")); }

  void stop(Verdict verdict, Transferred result = {}) {
    send(addressed(msg::LogRequestEnd{}, peer()));
    finish(std::move(verdict), result);
  }

  LogInfo log_;
  PartialFile target_;
  Retry retry_;
  std::optional<Download> download_;
  std::uint64_t range_end_ = 0;
  bool may_grow_ = false;
  std::optional<Transferred> result_;
  std::string remark_;
};

}  // namespace

Operation LogClient::download(const LogInfo& log, std::shared_ptr<Storage> storage,
                              std::string path, Callbacks<Transferred> callbacks) const {
  return host_->start(std::make_unique<LogDownloadTask>(*host_, vehicle_, log, std::move(storage),
                                                        std::move(path), std::move(callbacks)));
}

}  // namespace mavloom::service
