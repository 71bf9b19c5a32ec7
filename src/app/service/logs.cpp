#include <fmt/core.h>

#include <algorithm>

#include "app/service/local_place.hpp"
#include "app/service/session.hpp"
#include "base/json_writer.hpp"
#include "mavloom/service/logs/client.hpp"
#include "service/files/paths.hpp"

namespace mavloom::app {
namespace {

using service::LogInfo;

service::Outcome<std::vector<LogInfo>> list_stored_logs(Session& session) {
  const service::LogClient client(session.host(), session.peer());
  return session.await<std::vector<LogInfo>>([&](const auto& then) { return client.list(then); },
                                             "listing");
}

class LogsList final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }
  void declare_own(Arguments& arguments) override {
    arguments.flag("--json", is_json_, "Print JSON");
  }

  Outcome run_in(Session& session) override {
    const auto listed = list_stored_logs(session);
    if (!listed) return outcome_of(listed);
    return print_result(is_json_ ? as_json(listed.value) : as_text(listed.value));
  }

  static std::string as_text(const std::vector<LogInfo>& logs) {
    std::string text = fmt::format("{:>5}  {:>10}  {}\n", "ID", "BYTES", "TIME");
    for (const LogInfo& log : logs) {
      text += fmt::format("{:>5}  {:>10}  {}\n", log.id, log.size,
                          log.time > 0 ? whole_seconds_text(log.time) : "-");
    }
    return text;
  }

  static std::string as_json(const std::vector<LogInfo>& logs) {
    std::string text;
    base::JsonWriter json(text);
    json.begin_object().key("logs").begin_array();
    for (const LogInfo& log : logs) {
      json.begin_object().member("id", log.id).member("size", log.size);
      json.member("time_s", log.time > 0 ? std::optional(log.time) : std::nullopt).end_object();
    }
    json.end_array().end_object();
    return text + '\n';
  }

  bool is_json_ = false;
};

class LogsGet final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.text("WHICH", "", which_, "An id, latest or all (latest)");
    arguments.text("LOCAL", "", local_, "The copy, or a folder to put it in (.)");
  }

  Outcome prepare() override {
    if (which_ != "latest" && which_ != "all" && !base::integer_between(which_, 0, UINT16_MAX)) {
      return wrong_usage({"'" + which_ + "' is not a log's id, latest or all"});
    }
    is_folder_ = local_.empty() || is_local_folder(local_);
    if (!is_folder_ && (which_ == "all" || local_.ends_with('/')))
      return failed({local_ + " is no folder"});
    const auto place = local_place(local_.empty() ? "." : local_);
    return place ? done() : failed(place.error());
  }

  Outcome run_in(Session& session) override {
    auto listed = list_stored_logs(session);
    if (!listed) return outcome_of(listed);
    std::vector<LogInfo>& logs = listed.value;
    if (logs.empty()) return failed({"the vehicle has no logs"});
    const std::string range = fmt::format("{} to {}", logs.front().id, logs.back().id);
    if (which_ == "latest") logs.erase(logs.begin(), logs.end() - 1);
    if (const auto id = base::parse_integer(which_)) {
      std::erase_if(logs, [&](const LogInfo& log) { return log.id != *id; });
    }
    if (logs.empty())
      return failed({fmt::format("the vehicle has logs {}, and no {}", range, which_)});
    for (const LogInfo& log : logs) {
      if (Outcome fetched = fetch(session, log); fetched.status != ExitStatus::done) return fetched;
    }
    return done();
  }

  Outcome fetch(Session& session, const LogInfo& log) const {
    const std::string path =
        is_folder_ ? service::join_path(local_, name_for(session, log)) : local_;
    const auto place = local_place(path);
    if (!place) return failed(place.error());
    // Ids are used again after an erase, so a name of our own making may be another flight's.
    if (const auto old = place->storage->open(place->name, service::Storage::Mode::read);
        old && is_folder_) {
      if (log.time == 0 || (*old)->size() != log.size) {
        return failed(
            {fmt::format("{} exists, and may be another log: move it, or name the copy", path)});
      }
      return print_result(transfer_line(path, {1, log.size, log.size}));
    }
    const service::LogClient client(session.host(), session.peer());
    const auto copied = session.await<service::Transferred>(
        [&](const auto& then) { return client.download(log, place->storage, place->name, then); },
        path, ProgressBar::Unit::bytes);
    const Outcome outcome = outcome_of(copied);
    return copied ? print_result(transfer_line(path, copied.value)) : outcome;
  }

  static std::string name_for(const Session& session, const LogInfo& log) {
    std::string name = fmt::format("log-{}", log.id);
    if (log.time > 0) name += "-" + whole_seconds_text(log.time);
    std::ranges::replace(name, ':', '-');
    return name +
           (session.vehicle().heartbeat.autopilot == msg::MavAutopilot::px4 ? ".ulg" : ".bin");
  }

  std::string which_ = "latest";
  std::string local_;
  bool is_folder_ = false;
};

class LogsErase final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }

  Outcome run_in(Session& session) override {
    const service::LogClient client(session.host(), session.peer());
    return outcome_of(session.await([&](const auto& then) { return client.erase(then); }));
  }
};

}  // namespace

std::unique_ptr<Command> make_logs_list() { return std::make_unique<LogsList>(); }
std::unique_ptr<Command> make_logs_get() { return std::make_unique<LogsGet>(); }
std::unique_ptr<Command> make_logs_erase() { return std::make_unique<LogsErase>(); }

}  // namespace mavloom::app
