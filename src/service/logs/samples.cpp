#include "service/logs/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_end.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/service/task.hpp"
#include "service/files/request_window.hpp"
#include "service/logs/common.hpp"

namespace mavloom::service {
namespace {

class LogSampleTask final : public Task<LogSamples> {
 public:
  LogSampleTask(Host& host, const Peer& vehicle, const autopilot::ListedLog& log,
                std::set<std::uint64_t> offsets, Callbacks<LogSamples> callbacks)
      : Task(host, vehicle, ids_of<msg::LogEntry, msg::LogData>(), std::move(callbacks)),
        log_(log),
        missing_(std::move(offsets)),
        retry_(make_retry()),
        window_(round_trip(), log_window, [this](std::uint64_t offset, auto /*repeated*/) {
          const auto start = static_cast<std::uint32_t>(offset);
          send(addressed(msg::LogRequestData{.id = log_.id, .ofs = start, .count = log_chunk_bytes},
                         peer()));
          return std::uint16_t{0};
        }) {}

 private:
  void on_start() override {
    last_progress_ = now();
    ask_for_entry();
    retry_.sent(now());
  }

  void ask_for_entry() {
    send(addressed(msg::LogRequestList{.start = log_.id, .end = log_.id}, peer()));
    asked_for_entry_at_ = now();
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto entry = frame.as<msg::LogEntry>()) {
      const auto checked = check_entry(log_, *entry, peer());
      if (!checked) return;
      if (!*checked) return finish(*checked);
      if (retry_.tries() > 0) last_progress_ = now();
      retry_.answered(now());
    } else if (const auto chunk = frame.as<msg::LogData>()) {
      if (chunk->id != log_.id || chunk->count > log_chunk_bytes) return;
      if (!window_.answer(chunk->ofs, now())) return;
      missing_.erase(chunk->ofs);
      samples_[chunk->ofs].assign(chunk->data.begin(), chunk->data.begin() + chunk->count);
      last_progress_ = now();
    }
    if (missing_.empty()) return finish(confirmed(), std::move(samples_));
    for (const std::uint64_t offset : missing_) window_.request(offset, now());
  }

  Instant deadline() const override {
    return std::min(
        {retry_.deadline(), window_.deadline(), later(last_progress_, host().patience())});
  }

  void on_deadline() override {
    if (now() >= later(last_progress_, host().patience())) {
      return finish(no_answer_about_logs(peer()));
    }
    if (now() >= retry_.deadline()) {
      if (retry_.tries() >= tries_before_ending_transfer)
        send(addressed(msg::LogRequestEnd{}, peer()));
      ask_for_entry();
      retry_.sent(now());
    } else if (now() - std::max(last_progress_, asked_for_entry_at_) >= log_pause) {
      ask_for_entry();
    }
    window_.repeat_overdue(now());
  }

  autopilot::ListedLog log_;
  std::set<std::uint64_t> missing_;
  LogSamples samples_;
  Retry retry_;
  RequestWindow window_;
  Instant last_progress_{};
  Instant asked_for_entry_at_{};
};

class LogFindCopyTask final : public Task<std::optional<std::string>> {
 public:
  LogFindCopyTask(Host& host, const Peer& vehicle, const autopilot::ListedLog& log,
                  std::shared_ptr<Storage> storage, std::vector<std::string> paths,
                  Callbacks<std::optional<std::string>> callbacks, std::string lane)
      : Task(host, vehicle, {}, std::move(callbacks), std::move(lane)),
        log_(log),
        storage_(std::move(storage)),
        paths_(std::move(paths)) {}

 private:
  void on_start() override {
    std::erase_if(paths_, [&](const std::string& path) {
      const auto file = storage_->open(path, Storage::Mode::read);
      const std::uint64_t size = file ? (*file)->size() : 0;
      return size == 0 || size > log_.size || size + log_size_tolerance < log_.size;
    });
    if (paths_.empty()) return finish(confirmed());
    adopt(start_sampling(host(), peer(), log_, identifying_offsets(log_.size),
                         {[this](const Outcome<LogSamples>& sampled) { choose(sampled); }}));
  }

  void choose(const Outcome<LogSamples>& sampled) {
    send(addressed(msg::LogRequestEnd{}, peer()));
    if (!sampled) return finish(sampled);
    for (const std::string& path : paths_) {
      const auto file = storage_->open(path, Storage::Mode::read);
      if (file && holds_samples(**file, sampled.value, false)) return finish(confirmed(), path);
    }
    finish(confirmed());
  }

  autopilot::ListedLog log_;
  std::shared_ptr<Storage> storage_;
  std::vector<std::string> paths_;
};

}  // namespace

std::set<std::uint64_t> identifying_offsets(std::uint64_t size) {
  if (size == 0) return {};
  const std::uint64_t last = (size - 1) / log_chunk_bytes;
  return {0, last / 2 * log_chunk_bytes, (std::max<std::uint64_t>(last, 1) - 1) * log_chunk_bytes,
          last * log_chunk_bytes};
}

std::optional<Completion> check_entry(const autopilot::ListedLog& log, const msg::LogEntry& entry,
                                      const Peer& peer) {
  const bool is_beyond_the_list = log.id > entry.num_logs && log.id > entry.last_log_num &&
                                  (entry.id < log.id || entry.size == 0);
  if (entry.num_logs == 0 || is_beyond_the_list) {
    return failed(FailureKind::not_found, fmt::format("{} has no log {}", to_text(peer), log.id));
  }
  if (entry.id != log.id) return std::nullopt;
  if (autopilot::may_be_same_log(log, {entry.id, entry.size, entry.time_utc}, entry.num_logs)) {
    return confirmed();
  }
  return log_renumbered(log.id);
}

Operation start_sampling(Host& host, const Peer& vehicle, const autopilot::ListedLog& log,
                         std::set<std::uint64_t> offsets, Callbacks<LogSamples> callbacks) {
  return host.start(std::make_unique<LogSampleTask>(host, vehicle, log, std::move(offsets),
                                                    std::move(callbacks)));
}

bool holds_samples(StorageFile& file, const LogSamples& samples, bool may_have_grown) {
  return std::ranges::all_of(samples, [&](const auto& sample) {
    const auto& [offset, theirs] = sample;
    std::vector<std::uint8_t> ours(log_chunk_bytes);
    const auto count = file.read(offset, ours);
    if (!count || *count > theirs.size() || (*count < theirs.size() && !may_have_grown))
      return false;
    ours.resize(*count);
    return std::equal(ours.begin(), ours.end(), theirs.begin());
  });
}

Operation start_finding_copy(Host& host, const Peer& vehicle, const autopilot::ListedLog& log,
                             std::shared_ptr<Storage> storage, std::vector<std::string> paths,
                             Callbacks<std::optional<std::string>> callbacks, std::string lane) {
  return host.start(std::make_unique<LogFindCopyTask>(host, vehicle, log, std::move(storage),
                                                      std::move(paths), std::move(callbacks),
                                                      std::move(lane)));
}

Operation LogClient::find_copy(const autopilot::ListedLog& log, std::shared_ptr<Storage> storage,
                               std::vector<std::string> paths,
                               Callbacks<std::optional<std::string>> callbacks) const {
  return start_finding_copy(*host_, vehicle_, log, std::move(storage), std::move(paths),
                            std::move(callbacks), logs_lane);
}

}  // namespace mavloom::service
