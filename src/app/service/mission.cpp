#include <fmt/core.h>

#include <algorithm>

#include "app/console.hpp"
#include "app/service/session.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/mission/client.hpp"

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
  bool is_given() const { return !name_.empty(); }

 private:
  std::string name_;
};

class HomeItemOption {
 public:
  void declare(Arguments& arguments) {
    arguments.choice("--home", {"first", "absent"}, name_,
                     "Whether the vehicle's item 0 is home (first on ArduPilot only)");
  }

  service::HomeItem of(const service::MissionClient& client) const {
    if (name_.empty()) return client.home_item();
    return name_ == "first" ? service::HomeItem::first : service::HomeItem::absent;
  }

 private:
  std::string name_;
};

MissionTypes lists_in(const Plan& plan) {
  MissionTypes types;
  for (const MissionType type : service::mission_types) {
    if (!plan.list(type).empty()) types.push_back(type);
  }
  return types;
}

Result<Plan> read_plan(const std::string& path) {
  return service::read_plan_file(path).map([](Plan plan) {
    for (const std::string& note : plan.notes) warn(note);
    return plan;
  });
}

bool is_plan_json_path(const std::string& path) { return base::to_lower(path).ends_with(".plan"); }

Result<> check_plan_output(const std::string& path, const MissionTypes& types) {
  if (is_plan_json_path(path)) return {};
  const auto fits = [&](std::string_view end) { return base::to_lower(path).ends_with(end); };
  if (!path.empty() && !fits(".waypoints") && !fits(".txt") && !fits(".wp") && !fits(".wpl")) {
    return fail(
        path +
        ": end the name in .plan for QGroundControl, or .waypoints or .txt for Mission Planner");
  }
  if (types.size() > 1) return fail("only a .plan holds more than one list");
  return {};
}

Outcome write_plan(Plan plan, const MissionTypes& types, const std::string& path) {
  if (!is_plan_json_path(path))
    return write_result(path, service::to_waypoints_text(plan, types.front()));
  for (const MissionType type : service::mission_types) {
    if (std::ranges::count(types, type) == 0) plan.list(type).clear();
  }
  const Result<std::string> json = service::to_plan_json(plan);
  return json ? write_result(path, *json) : failed(json.error());
}

class MissionUpload final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A mission, fence or rally file").required();
    type_.declare(arguments, "Which list (each that the file holds)");
    home_.declare(arguments);
  }

  Outcome prepare() override {
    auto plan = read_plan(path_);
    if (!plan) return failed(plan.error());
    plan_ = std::move(*plan);
    types_ = type_.or_else(lists_in(plan_));
    if (types_.empty() || (types_.size() == 1 && plan_.list(types_[0]).empty())) {
      return failed(
          {fmt::format("{} holds no {}items; 'mavloom mission clear' empties a list", path_,
                       types_.empty() ? "" : fmt::format("{} ", service::list_name(types_[0])))});
    }
    return done();
  }

  Outcome run_in(Session& session) override {
    const service::MissionClient client(session.host(), session.vehicle());
    for (const MissionType type : types_) {
      const service::MissionItems items = service::items_for_vehicle(plan_, type, home_.of(client));
      const std::string name(service::list_name(type));
      Outcome outcome = outcome_of(
          session.await([&](auto done) { return client.upload(type, items, done); }, name));
      if (outcome.status != ExitStatus::done) return outcome;
      const std::size_t count = plan_.list(type).size();
      outcome = print_result(fmt::format("{}: {} items{} uploaded\n", name, count,
                                         items.size() > count ? " and home" : ""));
      if (outcome.status != ExitStatus::done) return outcome;
    }
    return done();
  }

  std::string path_;
  HomeItemOption home_;
  MissionTypeOption type_;
  MissionTypes types_;
  Plan plan_;
};

class MissionDownload final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }
  void declare_own(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A .plan, .waypoints or .txt to write (standard output)");
    type_.declare(arguments, "Which list (all for a .plan, else the mission)");
    home_.declare(arguments);
  }

  Outcome prepare() override {
    const MissionTypes all(service::mission_types.begin(), service::mission_types.end());
    types_ = type_.or_else(is_plan_json_path(path_) ? all : MissionTypes{MissionType::mission});
    const Result<> checked = check_plan_output(path_, types_);
    return checked ? done() : wrong_usage(checked.error());
  }

  Outcome run_in(Session& session) override {
    const service::MissionClient client(session.host(), session.vehicle());
    const msg::Heartbeat& heartbeat = session.vehicle().heartbeat;
    Plan plan{.firmware_type = static_cast<int>(heartbeat.autopilot),
              .vehicle_type = static_cast<int>(heartbeat.type)};
    for (const MissionType type : types_) {
      auto read = session.await<service::MissionItems>(
          [&](auto done) { return client.download(type, done); },
          std::string(service::list_name(type)));
      const bool is_optional = type != MissionType::mission && !type_.is_given();
      if (!read && !(is_optional && read.cause == service::Cause::unsupported))
        return outcome_of(read);
      if (!read) warn(read.message);
      service::take_from_vehicle(plan, type, std::move(read.value), home_.of(client));
    }
    return write_plan(std::move(plan), types_, path_);
  }

  std::string path_;
  HomeItemOption home_;
  MissionTypeOption type_;
  MissionTypes types_;
};

class MissionClear final : public ServiceCommand {
  Intent intent() const override { return Intent::change; }
  void declare_own(Arguments& arguments) override {
    type_.declare(arguments, "Which list (the mission)");
  }

  Outcome run_in(Session& session) override {
    const service::MissionClient client(session.host(), session.vehicle());
    Outcome outcome = done();
    for (const MissionType type : type_.or_else({MissionType::mission})) {
      const auto cleared = session.await([&](auto done) { return client.clear(type, done); });
      outcome = cleared ? print_result(fmt::format("{}: cleared\n", service::list_name(type)))
                        : outcome_of(cleared);
      if (outcome.status != ExitStatus::done) break;
    }
    return outcome;
  }

  MissionTypeOption type_;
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
  void declare_own(Arguments& arguments) override {
    arguments.number("--duration", "S", duration_, 0, 1e9, "Stop after this long");
  }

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
    // It may not be among the link's streams.
    service::CommandClient(session.host(), session.peer())
        .request_message(msg::MissionCurrent::message_spec.id, {});
    session.loop().run_for(from_seconds(duration_));
    return outcome;
  }

  double duration_ = 1e9;
};

class MissionConvert final : public Command {
  void declare(Arguments& arguments) override {
    arguments.text("IN", "FILE", input_, "A mission, fence or rally file").required();
    arguments.text("OUT", "FILE", output_, "A .plan, .waypoints or .txt").required();
    type_.declare(arguments, "Which list (all for a .plan, else the first that IN holds)");
  }

  Outcome run() override {
    if (const Result<> checked = check_plan_output(output_, type_.or_else({})); !checked) {
      return wrong_usage(checked.error());
    }
    Result<Plan> plan = read_plan(input_);
    if (!plan) return failed(plan.error());
    MissionTypes types = type_.or_else(lists_in(*plan));
    if (types.empty()) types = {MissionType::mission};
    for (std::size_t i = 1; i < types.size() && !is_plan_json_path(output_); ++i) {
      warn(fmt::format("{0} holds one list, so {1} {2} items are left out; --type {2} writes them",
                       output_, plan->list(types[i]).size(), service::list_name(types[i])));
    }
    return write_plan(std::move(*plan), types, output_);
  }

  std::string input_;
  std::string output_;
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
