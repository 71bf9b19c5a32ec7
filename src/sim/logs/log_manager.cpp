#include "sim/logs/log_manager.hpp"

#include <fmt/core.h>

#include <chrono>

namespace mavloom::sim {
namespace {

wire::Bytes log_bytes(const std::string& text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace

LogManager::LogManager(node::Vehicle& vehicle, const Autopilot& autopilot, const Board& board,
                       std::function<void(std::string_view)> on_flight_log)
    : autopilot_(autopilot), board_(board) {
  (void)storage_->make_folder(folder());
  const auto begin_stream = [this] {
    stream_ = OnboardLog::begin(autopilot_, board_);
    if (ulog_sender_)
      ulog_sender_->write(log_bytes(stream_->take()), service::UlogSender::Delivery::sure);
  };
  const auto end_stream = [this] { stream_.reset(); };
  if (autopilot.is_px4()) {
    ulog_sender_.emplace(vehicle.host(), vehicle.commands(),
                         service::LogSenderHandlers{begin_stream, end_stream});
  } else {
    dataflash_sender_.emplace(vehicle.host(), service::LogSenderHandlers{begin_stream, end_stream});
    begin_file();
    end_file();
  }
  on_flight_log_ = std::move(on_flight_log);
}

WallTime LogManager::now() const {
  return board_.boot_time +
         std::chrono::round<WallTime::duration>(from_seconds(autopilot_.seconds_simulated()));
}

// ArduPilot numbers its files. PX4 names them by the time, in a folder for each day.
std::string LogManager::next_path() {
  using namespace std::chrono;
  if (!autopilot_.is_px4()) return fmt::format("{}/{:08}.bin", folder(), ++files_begun_);
  // Two flights that begin within a second still get a file each.
  last_named_ = std::max(floor<seconds>(now()), last_named_ + seconds(1));
  const year_month_day date{floor<days>(last_named_)};
  const hh_mm_ss time{last_named_ - floor<days>(last_named_)};
  const std::string day =
      fmt::format("{}/{}-{:02}-{:02}", folder(), static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  (void)storage_->make_folder(day);
  return fmt::format("{}/{:02}_{:02}_{:02}.ulg", day, time.hours().count(), time.minutes().count(),
                     time.seconds().count());
}

void LogManager::begin_file() {
  if (paths_.size() == kept_files) {
    (void)storage_->remove_file(paths_.front());
    paths_.pop_front();
  }
  paths_.push_back(next_path());
  auto file = storage_->open(paths_.back(), service::Storage::Mode::replace);
  file_ = file ? std::move(*file) : nullptr;
  file_log_ = OnboardLog::begin(autopilot_, board_);
}

void LogManager::end_file() {
  file_log_->sample();
  store();
  file_log_.reset();
  file_.reset();
}

// A file that is full ends there, as on a full card.
void LogManager::store() {
  const std::string bytes = file_log_->take();
  if (file_ && !file_->write(file_->size(), log_bytes(bytes))) file_.reset();
  if (on_flight_log_) on_flight_log_(bytes);
}

void LogManager::sample() {
  each([](OnboardLog& log) { log.sample(); });
  if (file_log_) store();
  if (!stream_) return;
  const std::string bytes = stream_->take();
  if (ulog_sender_) ulog_sender_->write(log_bytes(bytes), service::UlogSender::Delivery::fast);
  if (dataflash_sender_) dataflash_sender_->write(log_bytes(bytes));
}

}  // namespace mavloom::sim
