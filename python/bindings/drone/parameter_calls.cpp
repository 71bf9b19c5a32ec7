#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <filesystem>
#include <string>
#include <vector>

#include "bindings/drone/call.hpp"
#include "bindings/errors.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/node/files.hpp"
#include "mavloom/node/ground/parameter_jobs.hpp"
#include "mavloom/node/ground/parameter_load.hpp"
#include "mavloom/os/output_file.hpp"

namespace mavloom::python {
namespace {

using namespace nanobind::literals;

// A value goes as text beside its kind, since JSON does not tell the real number 1 from an integer.
void write_parameter(base::JsonWriter& json, const service::Parameter& parameter) {
  json.begin_array()
      .value(parameter.name)
      .value(parameter.value.to_text())
      .value(parameter.value.is_integer())
      .end_array();
}

node::ParameterJobOptions parameter_job_options(CallContext& call, bool force = false) {
  return {.protocol = {.force = force},
          .on_progress = [&call](auto /*fetch*/, service::Progress done) { call.report(done); },
          .on_warning = [&call](const std::string& doubt) { call.warn(doubt); }};
}

std::vector<service::Parameter> downloaded_parameters(CallContext& call) {
  const auto download = [](auto& host, const auto& vehicle, const auto& done) {
    return service::ParameterClient(host, vehicle).download(done);
  };
  return call.await<service::ParameterList>(download).parameters;
}

DroneCall get_parameter_call(const std::string& name) {
  return DroneCall([name](CallContext& call) {
    write_parameter(call.json, call.confirmed(call.drone().parameter(name)));
  });
}

DroneCall set_parameter_call(const std::string& name, const std::string& value, bool force) {
  return DroneCall([=](CallContext& call) {
    call.require(call.drone().set_parameter(name, value, parameter_job_options(call, force)));
  });
}

DroneCall download_parameters_call() {
  return DroneCall([](CallContext& call) {
    call.json.begin_array();
    for (const auto& parameter : downloaded_parameters(call)) write_parameter(call.json, parameter);
    call.json.end_array();
  });
}

DroneCall describe_parameter_call(const std::string& name) {
  if (!node::is_plain_name(name))
    raise_error({ErrorCode::invalid_argument, "give one name, without wildcards"});
  return DroneCall([name](CallContext& call) {
    auto described = call.drone().with_ground([&](auto& ground, const auto& vehicle) {
      return node::describe_parameters(ground, vehicle, {name}, parameter_job_options(call));
    });
    node::write_json(call.json, call.confirmed(std::move(described)).at(0), true);
  });
}

DroneCall save_parameters_call(const std::filesystem::path& file, bool overwrite) {
  return DroneCall([path = file.string(), overwrite](CallContext& call) {
    const os::IfExists if_exists = overwrite ? os::IfExists::replace : os::IfExists::refuse;
    value_of(os::check_can_write(path, if_exists));
    const std::vector<service::Parameter> parameters = downloaded_parameters(call);
    const std::string text =
        base::to_lower(path).ends_with(".params")
            ? service::to_qgroundcontrol_text(parameters, call.drone().status().source)
            : service::to_mission_planner_text(parameters);
    value_of(os::write_file(path, text, {if_exists}));
  });
}

DroneCall load_parameters_call(const std::filesystem::path& file, bool is_dry_run, bool force) {
  return DroneCall([path = file.string(), is_dry_run, force](CallContext& call) {
    const service::ParameterFile wanted = value_of(node::read_parameter_file(path));
    for (const std::string& note : wanted.notes) call.warn(note);
    const node::ParameterLoadOptions options{
        .protocol = {.force = force},
        .dry_run = is_dry_run,
        .on_progress = [&](auto /*step*/, service::Progress done) { call.report(done); },
        .on_warning = [&](const std::string& doubt) { call.warn(doubt); }};
    auto loaded = call.drone().with_ground([&](auto& ground, const auto& vehicle) {
      return node::load_parameter_file(ground, vehicle, wanted, options);
    });
    for (const service::Completion& problem : loaded.value.problems)
      loaded.message += "\n" + problem.message;
    if (loaded) loaded.message.clear();  // It only counts what the result lists.
    call.require(loaded);
    call.json.begin_object().key("changed").begin_array();
    for (const service::ParameterChange& change : loaded.value.changed)
      write_parameter(call.json, {change.name, change.to});
    call.json.end_array().key("left_out").begin_array();
    for (const service::SkippedParameter& kept : loaded.value.left_out) call.json.value(kept.name);
    call.json.end_array()
        .member("already_set", loaded.value.already_set)
        .member("needing_reboot", loaded.value.needing_reboot)
        .end_object();
  });
}

}  // namespace

void bind_parameter_calls(DroneCallClass& calls) {
  calls.def_static("get_parameter", get_parameter_call, "name"_a)
      .def_static("set_parameter", set_parameter_call, "name"_a, "value"_a, "force"_a)
      .def_static("download_parameters", download_parameters_call)
      .def_static("describe_parameter", describe_parameter_call, "name"_a)
      .def_static("save_parameters", save_parameters_call, "path"_a, "overwrite"_a)
      .def_static("load_parameters", load_parameters_call, "path"_a, "dry_run"_a, "force"_a);
}

}  // namespace mavloom::python
