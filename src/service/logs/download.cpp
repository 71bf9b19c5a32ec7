// The log protocol has no checksum, and an id can come to mean another log during a download. So
// this task checks the log's entry, lets `Download` fetch it in ranges, and checks the entry again
// after each pause. At the end it fetches samples a second time, also from just before each pause,
// and gives the file its name only if they all match.

#include "service/files/download.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_end.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/files/partial_file.hpp"
#include "service/logs/common.hpp"
#include "service/logs/samples.hpp"

namespace mavloom::service {
namespace {

class LogDownloadTask final : public Task<Transferred> {
 public:
  LogDownloadTask(Host& host, const Peer& vehicle, const autopilot::ListedLog& log,
                  std::shared_ptr<Storage> storage, std::string path, IfDifferent if_different,
                  Callbacks<Transferred> callbacks)
      : Task(host, vehicle, ids_of<msg::LogEntry, msg::LogData>(),
             PartialFile::closing(&target_, std::move(callbacks)), logs_lane),
        log_(log),
        target_(std::move(storage), std::move(path), if_different),
        retry_(make_retry()) {}

 private:
  static constexpr std::uint32_t range_bytes = 1024 * log_chunk_bytes;
  static constexpr std::size_t max_interruptions = 16;

  // PX4 may not answer a request beyond the end.
  static constexpr int tries_beyond_the_end = 8;

  // Comparing first saves the download if the file is there already, or would be refused.
  void on_start() override {
    const auto older = target_.open_older();
    if (!older) return finish(older);
    if (!older.value || target_.if_different() == IfDifferent::replace) return open();
    const auto then = [this, size = older.value->size()](const auto& found) {
      if (!found) return finish(found);
      if (found.value) return finish(confirmed(), {1, size, size});
      if (target_.if_different() == IfDifferent::keep_both) return open();
      finish(target_.refusal(), target_.refusal().value);
    };
    adopt(
        start_finding_copy(host(), peer(), log_, target_.storage(), {target_.path()}, {then}, ""));
  }

  void open() {
    if (Completion opened = target_.open(true); !opened) return finish(std::move(opened));
    ask_for_entry();
    retry_.sent(now());
  }

  // PX4 sends no data without a listing first.
  void ask_for_entry() {
    send(addressed(msg::LogRequestList{.start = log_.id, .end = log_.id}, peer()));
    asked_for_entry_at_ = now();
  }

  void request(std::uint64_t offset, std::uint32_t count) {
    const auto start = static_cast<std::uint32_t>(std::min<std::uint64_t>(offset, UINT32_MAX));
    send(addressed(msg::LogRequestData{.id = log_.id, .ofs = start, .count = count}, peer()));
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto entry = frame.as<msg::LogEntry>()) {
      if (download_ || retry_.tries() > 0) take(*entry);
    } else if (const auto chunk = frame.as<msg::LogData>()) {
      if (download_ && chunk->id == log_.id && chunk->count <= log_chunk_bytes) take(*chunk);
    }
  }

  void take(const msg::LogEntry& entry) {
    const auto checked = check_entry(log_, entry, peer());
    if (!checked) return;
    if (!*checked) return download_ ? discard(*checked) : stop(*checked);
    // Repeated requests make the round trip seem long, and pauses with it. This sample corrects it.
    if (std::exchange(is_timing_entry_, false)) round_trip().measure(now() - asked_for_entry_at_);
    if (download_) return;
    retry_.answered(now());
    log_.size = entry.size;
    log_.time = entry.time_utc;
    begin();
  }

  void begin() {
    const auto request_range = [this](std::uint64_t offset) {
      range_end_ = offset + range_bytes;
      request(offset, range_bytes);
    };
    const auto request_chunk = [this](std::uint64_t offset, auto /*repeated*/) -> std::uint16_t {
      request(offset, log_chunk_bytes);
      return 0;
    };
    download_.emplace(target_.file(), host().round_trip(peer().address),
                      Download::Setup{log_chunk_bytes, log_window, host().patience(), request_range,
                                      request_chunk},
                      now());
  }

  // A short chunk alone does not end the log, since it may answer another station's short request.
  void take(const msg::LogData& chunk) {
    if (now() - download_->last_progress() >= log_pause)
      note_interruption(download_->assembler().whole());
    const wire::Bytes bytes(chunk.data.data(), chunk.count);
    const std::uint64_t end = std::uint64_t{chunk.ofs} + chunk.count;
    const bool is_short = chunk.count < log_chunk_bytes;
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
    const std::uint64_t received = download_->assembler().received();
    if (!download_->is_complete()) {
      return report({received, std::max<std::uint64_t>(received, log_.size)});
    }
    const std::uint64_t size = target_.file().size();
    const std::string shortfall =
        fmt::format("log {} ends after {} of its listed {} bytes", log_.id, size, log_.size);
    // ArduPilot reports a failure to read as the end.
    if (size + log_size_tolerance < log_.size || (size == 0 && log_.size > 0)) {
      return stop(failed(FailureKind::bad_reply, shortfall));
    }
    report({size, size});
    const Transferred result{1, size, download_->kept_bytes()};
    note_interruption(result.kept_bytes);
    download_.reset();
    const auto then = [this, result, remark = size < log_.size ? shortfall : ""](
                          const auto& sampled) { conclude(sampled, result, remark); };
    adopt(start_sampling(host(), peer(), log_, offsets_to_check(size), {then}));
  }

  // The chunk just before a pause or a resumption is the likeliest to be from another log than the
  // rest, so it is sampled.
  void note_interruption(std::uint64_t offset) {
    if (offset < log_chunk_bytes || before_interruptions_.size() == max_interruptions) return;
    before_interruptions_.insert((offset / log_chunk_bytes - 1) * log_chunk_bytes);
  }

  // Samples are taken at 1/4, 1/8, 1/16... of the log. However short a wrong beginning is, one then
  // lies in its later half, past the header that all logs have in common.
  std::set<std::uint64_t> offsets_to_check(std::uint64_t size) const {
    std::set<std::uint64_t> offsets = identifying_offsets(size);
    for (std::uint64_t chunk = size / log_chunk_bytes / 4; chunk > 0; chunk /= 2) {
      offsets.insert(chunk * log_chunk_bytes);
    }
    offsets.insert(before_interruptions_.begin(), before_interruptions_.lower_bound(size));
    return offsets;
  }

  // After a restart, or when ArduPilot deletes its oldest log to begin a new one, an id can come to
  // mean another log, even one of the same size. What we hold is then parts of two.
  void conclude(const Outcome<LogSamples>& sampled, const Transferred& result, std::string remark) {
    if (sampled.cause == FailureKind::no_answer) return stop(sampled);
    if (!sampled) return discard(sampled);
    if (!holds_samples(target_.file(), sampled.value, true)) {
      if (result.kept_bytes > 0) target_.reject_resumed_part();
      return discard(log_renumbered(log_.id));
    }
    const Outcome<Transferred> named = target_.commit(result, std::move(remark));
    stop(named, named.value);
  }

  void discard(Completion why) {
    download_.reset();
    target_.discard();
    stop(std::move(why));
  }

  Instant deadline() const override {
    return download_ ? std::min(download_->deadline(), pause_at()) : retry_.deadline();
  }

  Instant pause_at() const {
    return std::max(download_->last_progress(), asked_for_entry_at_) + log_pause;
  }

  void on_deadline() override {
    if (download_ ? download_->is_stalled(now()) : retry_.is_exhausted(now())) {
      return stop(no_answer_about_logs(peer()));
    }
    if (!download_) {
      if (retry_.tries() >= tries_before_ending_transfer)
        send(addressed(msg::LogRequestEnd{}, peer()));
      ask_for_entry();
      return retry_.sent(now());
    }
    if (now() >= pause_at()) {
      ask_for_entry();
      is_timing_entry_ = true;
    }
    if (download_->window().tries(log_.size) >= tries_beyond_the_end) {
      download_->on_nothing_at(log_.size, now());
    }
    download_->on_deadline(now());
    review();
  }

  void on_cancel() override { stop(failed(FailureKind::cancelled, "cancelled")); }

  void stop(Completion verdict, Transferred result = {}) {
    send(addressed(msg::LogRequestEnd{}, peer()));
    finish(std::move(verdict), result);
  }

  autopilot::ListedLog log_;
  PartialFile target_;
  Retry retry_;
  std::optional<Download> download_;
  std::uint64_t range_end_ = 0;
  Instant asked_for_entry_at_{};
  bool is_timing_entry_ = false;
  std::set<std::uint64_t> before_interruptions_;
};

}  // namespace

Operation LogClient::download(const autopilot::ListedLog& log, std::shared_ptr<Storage> storage,
                              std::string path, Callbacks<Transferred> callbacks,
                              IfDifferent if_different) const {
  return host_->start(std::make_unique<LogDownloadTask>(*host_, vehicle_, log, std::move(storage),
                                                        std::move(path), if_different,
                                                        std::move(callbacks)));
}

}  // namespace mavloom::service
