#include "mavloom/node/ground/log_stream.hpp"

#include <memory>
#include <utility>

#include "mavloom/base/text.hpp"
#include "node/ground/job.hpp"
#include "service/files/paths.hpp"

namespace mavloom::node {
namespace {

class LogStreamJob {
 public:
  LogStreamJob(Ground& ground, const LocalPath& destination, const LogStreamOptions& options)
      : ground_(ground), job_(ground), destination_(destination), options_(options) {}

  service::Outcome<StreamedLog> run(const service::Peer& vehicle, service::LogFormat format) {
    service::LogStreamReceiver receiver(
        job_.host(), vehicle, format,
        {.on_begin = [this] { begin_file(); },
         .on_data = [this](wire::Bytes bytes) { append(bytes); },
         .on_trouble =
             [this](std::string_view why) {
               give_up(service::failed(service::FailureKind::refused, std::string(why)));
             }});
    receiver.start();
    if (options_.duration) {
      const Subscription end = job_.loop().after(*options_.duration, [this] { job_.finish(); });
      if (!job_.run())
        trouble_ = service::failed(service::FailureKind::cancelled,
                                   "cancelled before the end of the duration");
    } else {
      job_.loop().run();
    }
    receiver.stop();
    ground_.let_frames_leave();

    if (!file_)
      return {trouble_.value_or(ground_.explain_silence(
          service::failed(service::FailureKind::no_answer, "the vehicle did not begin a log"),
          vehicle.address))};
    if (const auto synced = file_->sync(); !synced && !trouble_)
      trouble_ = write_failure(synced.error());
    return {trouble_.value_or(service::confirmed()), {true, size_, receiver.lost_messages()}};
  }

 private:
  void begin_file() {
    auto opened = destination_.storage->open(destination_.name, service::Storage::Mode::update);
    if (!opened) return give_up(write_failure(opened.error()));
    if (!(*opened)->try_lock() || ((*opened)->size() > 0 && !options_.overwrite)) {
      return give_up(
          service::failed(service::FailureKind::storage,
                          destination_.path + " has been written by something else meanwhile"));
    }
    if (const auto emptied = (*opened)->resize(0); !emptied)
      return give_up(write_failure(emptied.error()));
    file_ = std::move(*opened);
    if (options_.on_begin) options_.on_begin();
  }

  void append(wire::Bytes bytes) {
    if (trouble_) return;
    if (const auto written = file_->write(size_, bytes); !written)
      return give_up(write_failure(written.error()));
    size_ += bytes.size();
  }

  service::Completion write_failure(int error) const {
    return service::storage_failure("write", destination_.path, error);
  }

  void give_up(service::Completion why) {
    if (!trouble_) trouble_ = std::move(why);
    job_.finish();
  }

  Ground& ground_;
  GroundJob job_;
  const LocalPath& destination_;
  const LogStreamOptions& options_;
  std::unique_ptr<service::StorageFile> file_;
  std::uint64_t size_ = 0;
  std::optional<service::Completion> trouble_;
};

bool has_content(const LocalPath& file) {
  const auto opened = file.storage->open(file.name, service::Storage::Mode::read);
  return opened && (*opened)->size() > 0;
}

}  // namespace

Result<service::LogFormat> streamed_log_format(const std::string& name) {
  if (base::to_lower(name).ends_with(".ulg")) return service::LogFormat::ulog;
  if (base::to_lower(name).ends_with(".bin")) return service::LogFormat::dataflash;
  return fail(ErrorCode::invalid_argument,
              name + ": end the name in .ulg for PX4, or .bin for ArduPilot");
}

service::Outcome<StreamedLog> stream_log(Ground& ground, const service::Peer& vehicle,
                                         const LocalPath& file, const LogStreamOptions& options) {
  if (ground.hub().loop().is_running()) return {loop_is_running()};
  const Result<service::LogFormat> format = streamed_log_format(file.path);
  if (!format) return {service::failed(service::FailureKind::bad_request, format.error().message)};
  if (!options.overwrite && has_content(file))
    return {service::failed(service::FailureKind::bad_request,
                            file.path + " exists, and is not replaced")};
  return LogStreamJob(ground, file, options).run(vehicle, *format);
}

}  // namespace mavloom::node
