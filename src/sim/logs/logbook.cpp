#include "sim/logs/logbook.hpp"

#include <fmt/core.h>

namespace mavloom::sim {
namespace {

wire::Bytes log_bytes(const std::string& text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace

Logbook::Logbook(node::Vehicle& vehicle, const Autopilot& autopilot, Flavour flavour, WallTime boot,
                 std::function<void(std::string_view)> on_flight_log)
    : autopilot_(autopilot),
      flavour_(flavour),
      boot_(boot),
      ulog_sender_(vehicle.host(), vehicle.commands(),
                   {[this] {
                      ulog_stream_ = begin_ulog(autopilot_, boot_);
                      ulog_sender_.write(log_bytes(ulog_stream_->take()),
                                         service::UlogSender::Delivery::sure);
                    },
                    [this] { ulog_stream_.reset(); }}),
      dataflash_sender_(vehicle.host(),
                        {[this] { dataflash_stream_ = begin_dataflash_log(autopilot_, boot_); },
                         [this] { dataflash_stream_.reset(); }}) {
  (void)storage_->make_folder("logs");
  begin_file();
  end_file();
  on_flight_log_ = std::move(on_flight_log);
}

void Logbook::begin_file() {
  if (paths_.size() == kept_files) {
    (void)storage_->remove_file(paths_.front());
    paths_.pop_front();
  }
  paths_.push_back(
      fmt::format("logs/{:08}.{}", ++files_begun_, flavour_ == Flavour::ardupilot ? "bin" : "ulg"));
  auto file = storage_->open(paths_.back(), service::Storage::Mode::replace);
  file_ = file ? std::move(*file) : nullptr;
  file_log_ = OnboardLog::begin(flavour_, autopilot_, boot_);
}

void Logbook::end_file() {
  file_log_->sample();
  store();
  file_log_.reset();
  file_.reset();
}

// A file that is full ends there, as on a full card.
void Logbook::store() {
  const std::string bytes = file_log_->take();
  if (file_ && !file_->write(file_->size(), log_bytes(bytes))) file_.reset();
  if (on_flight_log_) on_flight_log_(bytes);
}

void Logbook::sample() {
  each([](OnboardLog& log) { log.sample(); });
  if (file_log_) store();
  if (ulog_stream_)
    ulog_sender_.write(log_bytes(ulog_stream_->take()), service::UlogSender::Delivery::fast);
  if (dataflash_stream_) dataflash_sender_.write(log_bytes(dataflash_stream_->take()));
}

}  // namespace mavloom::sim
