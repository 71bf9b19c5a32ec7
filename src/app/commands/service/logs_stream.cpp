#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/duration_option.hpp"
#include "app/commands/service/local_place.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/service/log_stream/receiver.hpp"
#include "service/files/paths.hpp"

namespace mavloom::app {
namespace {

class LogsStream final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A new .ulg for PX4, or .bin for ArduPilot").required();
    duration_.declare(arguments);
    overwrite_.declare(arguments);
  }

  Outcome prepare() override {
    const std::string name = base::to_lower(path_);
    if (!name.ends_with(".ulg") && !name.ends_with(".bin"))
      return wrong_usage(path_ + ": end the name in .ulg for PX4, or .bin for ArduPilot");
    format_ = name.ends_with(".ulg") ? service::LogFormat::ulog : service::LogFormat::dataflash;
    Result<LocalPlace> found = local_place(path_);
    if (!found) return failed(found.error());
    place_ = std::move(*found);
    const Result<> free = overwrite_.check(path_);
    return free ? done() : failed(free.error());
  }

  Outcome run_in(Session& session) override {
    loop_ = &session.loop();
    service::LogStreamReceiver receiver(
        session.host(), session.peer(), format_,
        {.on_begin = [this] { begin_file(); },
         .on_data = [this](wire::Bytes bytes) { append(bytes); },
         .on_trouble = [this](std::string_view why) { give_up(std::string(why)); }});
    receiver.start();
    if (const Result<> ran = duration_.run(session); !ran) trouble_ = ran.error().message;
    receiver.stop();
    loop_->run_for(std::chrono::milliseconds(100));  // For that to leave a serial port.

    if (!file_) return failed(trouble_.value_or("the vehicle did not begin a log"));
    if (const auto synced = file_->sync(); !synced) give_up_writing(synced.error());
    if (receiver.lost_messages() > 0)
      warn(fmt::format("{} messages of the log were lost", receiver.lost_messages()));
    const Outcome printed = print_result(transfer_line(path_, {1, size_}));
    return trouble_ ? failed({*trouble_}) : printed;
  }

  // A streamed log cannot be fetched again, so it is written in place and what came is kept.
  void begin_file() {
    auto opened = place_.storage->open(place_.name, service::Storage::Mode::update);
    if (!opened) return give_up_writing(opened.error());
    if (!(*opened)->try_lock() || ((*opened)->size() > 0 && !overwrite_.overwrites())) {
      return give_up(path_ + " has been written by something else meanwhile");
    }
    if (const auto emptied = (*opened)->resize(0); !emptied)
      return give_up_writing(emptied.error());
    file_ = std::move(*opened);
    say("receiving the log");
  }

  void append(wire::Bytes bytes) {
    if (trouble_) return;
    if (const auto written = file_->write(size_, bytes); !written)
      return give_up_writing(written.error());
    size_ += bytes.size();
  }

  void give_up_writing(int error) {
    give_up(service::storage_failure("write", path_, error).message);
  }

  void give_up(std::string why) {
    if (!trouble_) trouble_ = std::move(why);
    loop_->stop();
  }

  std::string path_;
  OutputOption overwrite_;
  DurationOption duration_;
  service::LogFormat format_{};
  LocalPlace place_;
  node::EventLoop* loop_ = nullptr;
  std::unique_ptr<service::File> file_;
  std::uint64_t size_ = 0;
  std::optional<std::string> trouble_;
};

}  // namespace

std::unique_ptr<Command> make_logs_stream() { return std::make_unique<LogsStream>(); }

}  // namespace mavloom::app
