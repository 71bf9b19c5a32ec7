#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "app/cli/console.hpp"
#include "app/cli/output_option.hpp"
#include "app/commands/service/duration_option.hpp"
#include "app/commands/service/plan_file_argument.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/node/ground/mission_backup.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/mission/saving.hpp"

namespace mavloom::app {
namespace {

using service::MissionType;
using service::Plan;
using MissionTypes = std::vector<MissionType>;

class MissionTypeOption {
 public:
  void declare(Arguments& arguments, std::string help) {
    arguments.choice("--type", {"mission", "fence", "rally", "all"}, name_, std::move(help));
  }

  MissionTypes or_else(const MissionTypes& fallback) const {
    MissionTypes chosen;
    for (const MissionType type : service::mission_types) {
      if (name_ == "all" || name_ == service::list_name(type)) chosen.push_back(type);
    }
    return chosen.empty() ? fallback : chosen;
  }

 private:
  std::string name_;
};

class HomeItemOption {
 public:
  void declare(Arguments& arguments) {
    arguments.choice("--home", {"first", "absent"}, name_,
                     "Whether the vehicle's item 0 is home (first on ArduPilot only)");
  }

  std::optional<service::HomeItem> given() const {
    if (name_.empty()) return std::nullopt;
    return name_ == "first" ? service::HomeItem::first : service::HomeItem::absent;
  }

 private:
  std::string name_;
};

Outcome write_plan(Plan plan, const MissionTypes& types, const std::string& path,
                   const OutputOption& output) {
  const Result<std::string> text = service::plan_text_for(path, std::move(plan), types);
  return text ? output.write(path, *text) : failed(text.error());
}

void say_where_saved(const node::SavedList& list) {
  const std::string_view name = service::list_name(list.type);
  if (list.path) {
    return say(fmt::format(
        "the old {0} items are saved in {1}; 'mavloom mission upload {1}' puts them back", name,
        *list.path));
  }
  say(fmt::format("{}; the old {} items follow on standard output", list.path.error().message,
                  name));
  if (!print(list.text)) write_to_standard_error(list.text);
}

class MissionUpload final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    file_.declare(arguments, "FILE");
    type_.declare(arguments,
                  "Which list (each that has items). 'all' also clears a .plan's empty ones");
    home_.declare(arguments);
    arguments.flag(
        "--force", is_forced_,
        "Also if the autopilot would alter the items, is flying its mission, or does not "
        "give the old one");
  }

  Outcome prepare() override {
    auto plan = file_.read();
    if (!plan) return failed(plan.error());
    plan_ = std::move(*plan);
    const MissionTypes types = type_.or_else(lists_in(plan_));
    if (std::ranges::any_of(types, [&](MissionType type) { return !plan_.list(type).empty(); }))
      return done();
    return failed(
        {fmt::format("{} holds no {}items; 'mavloom mission clear' empties a list", file_.path(),
                     types.size() == 1 ? fmt::format("{} ", service::list_name(types[0])) : "")});
  }

  Outcome run_in(Session& session) override {
    const service::MissionClient client(session.host(), session.vehicle());
    node::MissionBackup backup;
    const service::PlanUploadOptions options{
        type_.or_else({}), home_.given(), {is_forced_, [&](MissionType type, const Plan& old) {
                                             backup.keep(type, old);
                                           }}};
    const auto uploaded = session.await<service::UploadReport>(
        [&](auto done) { return client.upload_plan(plan_, done, options); }, "mission");
    for (const std::string& note : uploaded.value.notes) warn(note);
    if (!uploaded) {
      say_many_differences(uploaded.value);
      for (const node::SavedList& list : backup.save_lost_lists(uploaded.value))
        say_where_saved(list);
      return outcome_of(uploaded);
    }
    std::string lines;
    for (const service::ListReport& list : uploaded.value.lists) {
      const std::size_t count = plan_.list(list.type).size();
      lines += count == 0 ? fmt::format("{}: cleared\n", service::list_name(list.type))
                          : fmt::format("{}: {} items{} uploaded\n", service::list_name(list.type),
                                        count, list.item_count > count ? " and home" : "");
    }
    return print_result(lines);
  }

  // The verdict names only the first few differences, so a longer list is printed whole.
  static void say_many_differences(const service::UploadReport& report) {
    for (service::ListReport list : report.lists) {
      std::erase_if(list.differences, [](const auto& each) { return !each.matters(); });
      if (list.differences.size() <= service::max_differences_in_message) continue;
      for (const auto& difference : list.differences)
        say(fmt::format("{}: {}", service::list_name(list.type), difference.text));
    }
  }

  PlanFileArgument file_;
  HomeItemOption home_;
  MissionTypeOption type_;
  bool is_forced_ = false;
  Plan plan_;
};

class MissionDownload final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }
  void declare_own(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A .plan, .waypoints or .txt to write (standard output)");
    type_.declare(arguments, "Which list (all for a .plan, else the mission)");
    home_.declare(arguments);
    output_.declare(arguments);
  }

  Outcome prepare() override {
    types_ = type_.or_else(service::is_plan_json_name(path_) ? MissionTypes{}
                                                             : MissionTypes{MissionType::mission});
    if (const Result<> fits = service::check_plan_file_name(path_, types_); !fits)
      return wrong_usage(fits.error());
    const Result<> is_free = output_.check(path_);
    return is_free ? done() : failed(is_free.error());
  }

  Outcome run_in(Session& session) override {
    const service::MissionClient client(session.host(), session.vehicle());
    auto plan = session.await<Plan>(
        [&](auto done) { return client.download_plan(done, {types_, home_.given()}); }, "mission");
    if (!plan) return outcome_of(plan);
    for (const std::string& note : plan.value.notes) warn(note);
    const MissionTypes held = lists_in(plan.value);
    if (held.empty() && !path_.empty() && os::has_content(path_)) {
      return failed(fmt::format("the vehicle holds no items, so {} was left as it is", path_));
    }
    if (held.empty()) warn("the vehicle holds no items");
    return write_plan(std::move(plan.value), types_.empty() ? held : types_, path_, output_);
  }

  std::string path_;
  HomeItemOption home_;
  MissionTypeOption type_;
  MissionTypes types_;  // If empty, each list that the vehicle has is fetched.
  OutputOption output_;
};

class MissionClear final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    type_.declare(arguments, "Which list (the mission)");
    arguments.flag("--force", options_.force, "Also if the vehicle is flying its mission");
  }

  Outcome run_in(Session& session) override {
    const service::MissionClient client(session.host(), session.vehicle());
    Outcome outcome = done();
    for (const MissionType type : type_.or_else({MissionType::mission})) {
      const auto cleared =
          session.await([&](auto done) { return client.clear(type, done, options_); });
      outcome = cleared ? print_result(fmt::format("{}: cleared\n", service::list_name(type)))
                        : outcome_of(cleared);
      if (outcome.status != ExitStatus::done) break;
    }
    return outcome;
  }

  MissionTypeOption type_;
  service::ClearOptions options_;
};

class MissionGoTo final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    arguments.integer("ITEM", "N", seq_, 0, 65534, "Its number on the vehicle").required();
  }

  Outcome run_in(Session& session) override {
    const service::MissionClient client(session.host(), session.vehicle());
    const auto set = session.await([&](auto done) { return client.set_current(seq_, done); });
    return set ? print_result(fmt::format("current {}\n", seq_)) : outcome_of(set);
  }

  std::uint16_t seq_ = 0;
};

class MissionWatch final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }
  void declare_own(Arguments& arguments) override { duration_.declare(arguments); }

  Outcome run_in(Session& session) override {
    Outcome outcome = done();
    const auto tell = [&](std::string_view event, std::uint16_t seq) {
      outcome = print_result(fmt::format("{} {}\n", event, seq));
      if (outcome.status != ExitStatus::done) session.loop().stop();
    };
    service::MissionWatcher watcher(session.host(), session.peer().address);
    watcher.on_reached = [&](std::uint16_t seq) { tell("reached", seq); };
    watcher.on_current = [&, last = -1](const msg::MissionCurrent& current) mutable {
      if (std::exchange(last, current.seq) != current.seq) tell("current", current.seq);
    };
    // The vehicle may not be streaming MISSION_CURRENT on this link.
    service::CommandClient(session.host(), session.peer())
        .request_message(msg::MissionCurrent::message_spec.id, {});
    const Result<> ran = duration_.run(session);
    return ran ? outcome : failed(ran.error());
  }

  DurationOption duration_;
};

class MissionConvert final : public Command {
  void declare(Arguments& arguments) override {
    input_.declare(arguments, "IN");
    arguments.text("OUT", "FILE", output_, "A .plan, .waypoints or .txt").required();
    type_.declare(arguments, "Which list (all for a .plan, else the first that IN holds)");
    writer_.declare(arguments);
  }

  Outcome run() override {
    if (const Result<> checked = service::check_plan_file_name(output_, type_.or_else({}));
        !checked) {
      return wrong_usage(checked.error());
    }
    if (const Result<> is_free = writer_.check(output_, {input_.path()}); !is_free)
      return failed(is_free.error());
    Result<Plan> plan = input_.read();
    if (!plan) return failed(plan.error());
    MissionTypes types = type_.or_else(lists_in(*plan));
    if (types.empty()) types = {MissionType::mission};
    for (std::size_t i = 1; i < types.size() && !service::is_plan_json_name(output_); ++i) {
      warn(fmt::format("{0} holds one list, so {1} {2} items are left out; --type {2} writes them",
                       output_, plan->list(types[i]).size(), service::list_name(types[i])));
    }
    return write_plan(std::move(*plan), types, output_, writer_);
  }

  PlanFileArgument input_;
  std::string output_;
  OutputOption writer_;
  MissionTypeOption type_;
};

}  // namespace

std::unique_ptr<Command> make_mission_upload() { return std::make_unique<MissionUpload>(); }
std::unique_ptr<Command> make_mission_download() { return std::make_unique<MissionDownload>(); }
std::unique_ptr<Command> make_mission_clear() { return std::make_unique<MissionClear>(); }
std::unique_ptr<Command> make_mission_set_current() { return std::make_unique<MissionGoTo>(); }
std::unique_ptr<Command> make_mission_watch() { return std::make_unique<MissionWatch>(); }
std::unique_ptr<Command> make_mission_convert() { return std::make_unique<MissionConvert>(); }

}  // namespace mavloom::app
