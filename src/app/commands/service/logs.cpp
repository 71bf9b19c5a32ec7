#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/commands/service/session.hpp"
#include "app/commands/service/transfer_text.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/node/ground/log_fetch.hpp"
#include "mavloom/service/logs/client.hpp"

namespace mavloom::app {
namespace {

class LogsList final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }
  void declare_own(Arguments& arguments) override {
    arguments.flag("--json", is_json_, "Print JSON");
  }

  Outcome run_in(Session& session) override {
    const service::LogClient client(session.host(), session.peer());
    auto listed = session.await<std::vector<autopilot::ListedLog>>(
        [&](const auto& then) { return client.list(then); }, "listing");
    if (Outcome outcome = outcome_of(listed); !listed) return outcome;
    std::ranges::sort(listed.value, {}, &autopilot::ListedLog::id);
    return print_result(is_json_ ? as_json(listed.value) : as_text(listed.value));
  }

  static std::string as_text(const std::vector<autopilot::ListedLog>& logs) {
    std::string text = fmt::format("{:>5}  {:>10}  {}\n", "ID", "BYTES", "TIME");
    for (const autopilot::ListedLog& log : logs) {
      text += fmt::format("{:>5}  {:>10}  {}\n", log.id, log.size,
                          log.time > 0 ? whole_seconds_text(log.time) : "-");
    }
    return text;
  }

  static std::string as_json(const std::vector<autopilot::ListedLog>& logs) {
    std::string text;
    base::JsonWriter json(text);
    json.begin_object().key("logs").begin_array();
    for (const autopilot::ListedLog& log : logs) {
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
    const auto choice = service::parse_log_choice(which_);
    if (!choice) return wrong_usage(choice.error());
    choice_ = *choice;
    return done_unless(node::open_log_destination(local_, choice_).map([&](node::LocalPath opened) {
      destination_ = std::move(opened);
    }));
  }

  Outcome run_in(Session& session) override {
    if (session.is_interrupted()) return failed("cancelled");
    StepProgress bar;
    node::LogFetchOptions options{.choice = choice_, .overwrite = overwrite_.overwrites()};
    options.on_listing = [&](service::Progress progress) {
      bar.show("listing", ProgressBar::Unit::items, progress, session.loop().now());
    };
    options.on_download = [&](const std::string& path, service::Progress progress) {
      bar.show(path, ProgressBar::Unit::bytes, progress, session.loop().now());
    };
    options.on_log = [&](const node::FetchedLog& tried) {
      bar.clear();
      const auto& copied = tried.transfer;
      if (!copied && copied.value.files == 0) return Result<>();
      return print(transfer_line(tried.path, copied.value)).map([&] {
        if (copied && !copied.message.empty()) say(copied.message);
      });
    };
    options.on_setback = [&](const service::Completion& verdict) {
      bar.clear();
      say(outcome_of(verdict).message);
    };
    auto fetched = node::fetch_logs(session.ground(), session.vehicle(), destination_, options);
    bar.clear();
    if (!fetched.value.empty() && fetched.value.back().transfer.value.refused_files > 0)
      fetched.message += overwrite_advice;
    return outcome_of(fetched);
  }

  std::string which_ = "latest";
  std::string local_;
  OutputOption overwrite_;
  service::LogChoice choice_;
  node::LocalPath destination_;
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
