#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "bindings/drone/call.hpp"
#include "bindings/errors.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/node/ground/mission_backup.hpp"
#include "mavloom/os/output_file.hpp"
#include "mavloom/preflight/plan_verification.hpp"
#include "mavloom/service/mission/saving.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;
using namespace nanobind::literals;
using service::MissionType;
using service::Plan;

/// The command, the frame or nothing, the seven parameters, and whether to go on afterwards.
using ItemRow = std::tuple<std::string, std::string, std::array<double, 7>, bool>;
using ItemRows = std::vector<ItemRow>;

autopilot::MissionItem item_of_row(const ItemRow& row) {
  const auto& [name, frame, params, autocontinue] = row;
  const service::Command command = value_of(service::parse_command(name, {}, frame));
  const msg::MavFrame usual = autopilot::has_position(command.id)
                                  ? msg::MavFrame::global_relative_alt
                                  : msg::MavFrame::mission;
  return {command.id, command.frame.value_or(usual), params, autocontinue};
}

Plan plan_of_rows(const std::optional<ItemRow>& home, const std::array<ItemRows, 3>& lists,
                  int firmware_type, int vehicle_type, double cruise_speed, double hover_speed) {
  Plan plan{.firmware_type = firmware_type,
            .vehicle_type = vehicle_type,
            .cruise_speed = cruise_speed,
            .hover_speed = hover_speed};
  if (home) plan.home = item_of_row(*home);
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const ItemRow& row : lists[i])
      plan.list(service::mission_types[i]).push_back(item_of_row(row));
  }
  return plan;
}

void write_item_row(base::JsonWriter& json, const autopilot::MissionItem& item) {
  static const dialect::Enum& frames = *dialect::Dialect::builtin().enumeration("MAV_FRAME");
  json.begin_array()
      .value(service::command_name(item.command))
      .value(frames.value_text(static_cast<std::uint64_t>(item.frame)))
      .value(std::vector(item.params.begin(), item.params.end()))
      .value(item.autocontinue)
      .end_array();
}

void write_plan_rows(base::JsonWriter& json, const Plan& plan) {
  json.begin_object();
  if (plan.home) write_item_row(json.key("home"), *plan.home);
  for (const MissionType type : service::mission_types) {
    json.key(service::list_name(type)).begin_array();
    for (const autopilot::MissionItem& item : plan.list(type)) write_item_row(json, item);
    json.end_array();
  }
  json.member("firmware_type", plan.firmware_type)
      .member("vehicle_type", plan.vehicle_type)
      .member("cruise_speed", plan.cruise_speed)
      .member("hover_speed", plan.hover_speed)
      .member("notes", plan.notes)
      .end_object();
}

MissionType mission_list_named(const std::string& name) {
  const auto found = std::ranges::find(service::mission_types, name, service::list_name);
  if (found != service::mission_types.end()) return *found;
  raise_error({ErrorCode::invalid_argument,
               "no list is called '" + name + "'; there are mission, fence and rally"});
}

std::vector<MissionType> mission_lists_named(const std::vector<std::string>& names) {
  std::vector<MissionType> types(names.size());
  std::ranges::transform(names, types.begin(), mission_list_named);
  return types;
}

std::string plan_file_json(const std::filesystem::path& path) {
  std::string text;
  base::JsonWriter json(text);
  write_plan_rows(json, value_of(service::read_plan_file(path.string())));
  return text;
}

void save_plan_file(const Plan& plan, const std::filesystem::path& file, bool overwrite) {
  const std::string path = file.string();
  const std::vector<MissionType> lists = service::lists_in(plan);
  value_of(service::check_plan_file_name(path, lists));
  if (lists.empty() && os::has_content(path))
    raise_error({ErrorCode::refused, "the plan has no items, so " + path + " was left as it is"});
  value_of(os::write_file(path, value_of(service::plan_text_for(path, plan, lists)),
                          {overwrite ? os::IfExists::replace : os::IfExists::refuse}));
}

std::string where_saved(const node::SavedList& list) {
  const std::string items = "the old " + std::string(service::list_name(list.type)) + " items";
  if (list.path) return "; " + items + " are saved in " + *list.path;
  return "; " + list.path.error().message + "; " + items + " were:\n" + list.text;
}

DroneCall upload_plan_call(const Plan& plan, bool force) {
  if (service::lists_in(plan).empty())
    raise_error({ErrorCode::invalid_argument, "the plan has no items; clear() empties a list"});
  return DroneCall([plan, force](CallContext& call) {
    node::MissionBackup backup;
    const auto keep = [&](MissionType type, const Plan& old) { backup.keep(type, old); };
    auto uploaded = call.outcome_of<service::UploadReport>(
        [&](auto& host, const auto& vehicle, const auto& done) {
          return service::MissionClient(host, vehicle)
              .upload_plan(plan, done, {.upload = {force, keep}});
        });
    for (const std::string& note : uploaded.value.notes) call.warn(note);
    if (!uploaded) {
      for (const node::SavedList& list : backup.save_lost_lists(uploaded.value))
        uploaded.message += where_saved(list);
    }
    call.require(uploaded);
  });
}

DroneCall download_plan_call(const std::vector<std::string>& names) {
  return DroneCall([lists = mission_lists_named(names)](CallContext& call) {
    const auto download = [&](auto& host, const auto& vehicle, const auto& done) {
      return service::MissionClient(host, vehicle).download_plan(done, {lists});
    };
    write_plan_rows(call.json, call.await<Plan>(download));
  });
}

DroneCall verify_plan_call(const Plan& plan) {
  return DroneCall([plan](CallContext& call) {
    const auto verification = call.await<preflight::PlanVerification>(
        [&](auto& host, const auto& vehicle, const auto& done) {
          return preflight::verify_plan(host, vehicle, plan, done);
        });
    call.json.begin_object().member("text", preflight::to_text(verification));
    preflight::write_members(call.json, verification);
    call.json.end_object();
  });
}

DroneCall clear_list_call(const std::string& name, bool force) {
  return DroneCall([type = mission_list_named(name), force](CallContext& call) {
    call.await([&](auto& host, const auto& vehicle, const auto& done) {
      return service::MissionClient(host, vehicle).clear(type, done, {force});
    });
  });
}

DroneCall current_item_call(std::uint16_t item) {
  return DroneCall([item](CallContext& call) {
    call.await([&](auto& host, const auto& vehicle, const auto& done) {
      return service::MissionClient(host, vehicle).set_current(item, done);
    });
  });
}

}  // namespace

void bind_mission_calls(nb::module_& module, DroneCallClass& calls) {
  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<Plan>(module, "Plan")
      .def_static("of", plan_of_rows, "home"_a.none(), "lists"_a, "firmware_type"_a,
                  "vehicle_type"_a, "cruise_speed"_a, "hover_speed"_a, without_gil)
      .def_static("read_as_json", plan_file_json, "path"_a, without_gil)
      .def("save", save_plan_file, "path"_a, "overwrite"_a, without_gil);
  calls.def_static("upload_plan", upload_plan_call, "plan"_a, "force"_a)
      .def_static("download_plan", download_plan_call, "lists"_a)
      .def_static("verify_plan", verify_plan_call, "plan"_a)
      .def_static("clear_list", clear_list_call, "name"_a, "force"_a)
      .def_static("set_current_item", current_item_call, "item"_a);
}

}  // namespace mavloom::python
