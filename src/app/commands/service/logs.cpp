#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/commands/service/local_place.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/base/json_writer.hpp"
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
    auto listed = list_stored_logs(session);
    if (Outcome outcome = outcome_of(listed); !listed) return outcome;
    std::ranges::sort(listed.value, {}, &LogInfo::id);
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
    overwrite_.declare(arguments);
  }

  Outcome prepare() override {
    if (which_ != "latest" && which_ != "all" && !base::integer_between(which_, 0, UINT16_MAX)) {
      return wrong_usage("'" + which_ + "' is not a log's id, latest or all");
    }
    is_folder_ = local_.empty() || is_local_folder(local_);
    if (!is_folder_ && (which_ == "all" || local_.ends_with('/')))
      return failed(local_ + " is no folder");
    const auto as_place = [](auto storage) { return LocalPlace{std::move(storage)}; };
    auto place = is_folder_
                     ? service::open_folder_storage(local_.empty() ? "." : local_).map(as_place)
                     : local_place(local_);
    if (!place) return failed(place.error());
    place_ = std::move(*place);
    return done();
  }

  Outcome run_in(Session& session) override {
    for (int tries = 1;; ++tries) {
      is_list_stale_ = false;
      Outcome outcome = fetch_chosen(session);
      if (!is_list_stale_ || tries == max_listings) return outcome;
      say(outcome.message + "; starting afresh");
    }
  }

  Outcome fetch_chosen(Session& session) {
    const auto listed = list_stored_logs(session);
    if (!listed) return outcome_of(listed);
    const auto chosen = choose(listed.value, habits_of(session));
    if (!chosen) return failed(chosen.error());
    Outcome outcome;
    bool has_grown = false;
    for (const LogInfo& log : *chosen) {
      if (is_fetched(log)) continue;
      std::string path = local_;
      const auto copied = is_folder_ ? fetch_into_folder(session, log, path)
                                     : download(session, log, place_.name, path);
      if (copied) fetched_.push_back(log);
      has_grown |= copied.value.bytes > log.size;
      // One log that cannot be read does not keep the others from being fetched.
      Outcome told = transfer_outcome(copied, path);
      if (told.status == ExitStatus::done) continue;
      is_list_stale_ = copied.cause == service::FailureKind::mismatch;
      if (!outcome.message.empty()) say(outcome.message);
      outcome = std::move(told);
      if (copied.cause != service::FailureKind::bad_reply) return outcome;
    }
    const bool is_in_doubt = has_grown && which_ == "all" && outcome.status == ExitStatus::done;
    return is_in_doubt ? check_count(session, listed.value.size()) : outcome;
  }

  // A log that came larger than it was listed has grown, or is a new one that took its id.
  Outcome check_count(Session& session, std::size_t count) {
    const auto listed = list_stored_logs(session);
    if (!listed || listed.value.size() == count) return outcome_of(listed);
    is_list_stale_ = true;
    fetched_.clear();
    return failed("the list of logs changed during the download");
  }

  // Without a date, an equal entry in a later list may be another log.
  bool is_fetched(const LogInfo& log) const {
    return autopilot::is_dated(log) && std::ranges::find(fetched_, log) != fetched_.end();
  }

  Result<std::vector<LogInfo>> choose(std::vector<LogInfo> logs,
                                      const autopilot::LogTraits& traits) const {
    const LogInfo* newest = autopilot::newest_log(logs);
    if (const auto id = base::parse_integer(which_); id && !logs.empty()) {
      const auto named = std::ranges::find(logs, *id, &LogInfo::id);
      if (named != logs.end()) return std::vector{*named};
      const auto [first, last] = std::ranges::minmax(logs, {}, &LogInfo::id);
      return fail(ErrorCode::not_found,
                  fmt::format("the vehicle has logs {} to {}, and no {}", first.id, last.id, *id));
    }
    if (newest == nullptr) return fail(ErrorCode::not_found, "the vehicle has no logs");
    const LogInfo latest = *newest;
    std::erase_if(logs, [](const LogInfo& log) { return log.size == 0; });
    if (which_ == "all") return logs;
    if (!traits.numbers_by_age && !std::ranges::all_of(logs, autopilot::is_dated) &&
        logs.size() > 1) {
      return fail(
          ErrorCode::unsupported,
          "the latest cannot be told, as PX4's ids are in no order and not every log has a date: "
          "give an id from 'logs list', or all");
    }
    return std::vector{latest};
  }

  // Ids shift and are used again, so a copy is looked for under every name of our making, and a new
  // log takes a name that is free.
  service::Outcome<service::Transferred> fetch_into_folder(Session& session, const LogInfo& log,
                                                           std::string& path) const {
    const std::string usual_name = name_for(session, log);
    std::string name = usual_name;
    if (!overwrite_.overwrites()) {
      const auto files = place_.storage->list("/");
      if (!files) return {service::storage_failure("list", local_, files.error())};
      const auto copy = find_copy(session, log, *files, usual_name);
      if (!copy) return {service::Verdict(copy)};
      if (copy.value) {
        path = service::join_path(local_, *copy.value);
        const auto size = std::ranges::find(*files, *copy.value, &service::FileEntry::name)->size;
        return {service::confirmed(), {1, size, size}};
      }
      for (int number = 2; std::ranges::count(*files, name, &service::FileEntry::name) > 0;
           ++number) {
        name = service::with_infix(usual_name, fmt::format("-{}", number));
      }
    }
    path = service::join_path(local_, name);
    return download(session, log, name, path);
  }

  service::Outcome<std::optional<std::string>> find_copy(
      Session& session, const LogInfo& log, const std::vector<service::FileEntry>& files,
      const std::string& usual_name) const {
    std::vector<std::string> names;
    for (const service::FileEntry& file : files) {
      if (!file.name.starts_with("log-") || file.name.ends_with(".part")) continue;
      names.insert(file.name == usual_name ? names.begin() : names.end(), file.name);
    }
    const service::LogClient client(session.host(), session.peer());
    return session.await<std::optional<std::string>>(
        [&](const auto& then) { return client.find_copy(log, place_.storage, names, then); });
  }

  service::Outcome<service::Transferred> download(Session& session, const LogInfo& log,
                                                  const std::string& name,
                                                  const std::string& label) const {
    const service::LogClient client(session.host(), session.peer());
    const auto begin = [&](const auto& then) {
      return client.download(log, place_.storage, name, then, if_different(overwrite_));
    };
    return session.await<service::Transferred>(begin, label, ProgressBar::Unit::bytes);
  }

  static autopilot::LogTraits habits_of(const Session& session) {
    return autopilot::log_traits(autopilot::family_of(session.vehicle().heartbeat.autopilot));
  }

  static std::string name_for(const Session& session, const LogInfo& log) {
    std::string name = fmt::format("log-{}", log.id);
    if (log.time > 0) name += "-" + whole_seconds_text(log.time);
    std::ranges::replace(name, ':', '-');
    return name.append(habits_of(session).file_ending);
  }

  static constexpr int max_listings = 3;

  std::string which_ = "latest";
  std::string local_;
  OutputOption overwrite_;
  LocalPlace place_;
  bool is_folder_ = false;
  bool is_list_stale_ = false;
  std::vector<LogInfo> fetched_;
};

class LogsErase final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    arguments.flag("--force", is_forced_, "Also if the vehicle is armed");
  }

  Outcome run_in(Session& session) override {
    const service::LogClient client(session.host(), session.peer());
    return outcome_of(
        session.await([&](const auto& then) { return client.erase(then, is_forced_); }));
  }

  bool is_forced_ = false;
};

}  // namespace

std::unique_ptr<Command> make_logs_list() { return std::make_unique<LogsList>(); }
std::unique_ptr<Command> make_logs_get() { return std::make_unique<LogsGet>(); }
std::unique_ptr<Command> make_logs_erase() { return std::make_unique<LogsErase>(); }

}  // namespace mavloom::app
