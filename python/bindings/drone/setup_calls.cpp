#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "bindings/drone/call.hpp"
#include "bindings/errors.hpp"
#include "mavloom/node/ground/reboot.hpp"
#include "mavloom/preflight/readiness.hpp"
#include "mavloom/service/rate/client.hpp"

namespace mavloom::python {
namespace {

using namespace nanobind::literals;
using service::RateClient;

DroneCall get_rate_call(wire::MessageId id) {
  return DroneCall([id](CallContext& call) {
    call.json.value(call.await<double>([&](auto& host, const auto& vehicle, const auto& done) {
      return RateClient(host, vehicle.peer).get(id, done);
    }));
  });
}

DroneCall set_rate_call(wire::MessageId id, std::optional<double> hz) {
  if (hz && !(std::isfinite(*hz) && *hz >= 0))
    raise_error({ErrorCode::invalid_argument, "a rate is 0 Hz or more, or None for the default"});
  return DroneCall([id, hz](CallContext& call) {
    const auto set = [&](auto& host, const auto& vehicle, const auto& done) {
      return RateClient(host, vehicle.peer).set(id, hz.value_or(RateClient::default_rate), done);
    };
    call.json.value(call.await<std::optional<double>>(set));
  });
}

DroneCall measure_rate_call(wire::MessageId id, double seconds) {
  constexpr double shortest_s = 0.1;
  constexpr double longest_s = 3600;
  if (!(seconds >= shortest_s && seconds <= longest_s))
    raise_error({ErrorCode::invalid_argument, "a measurement takes from 0.1 to 3600 seconds"});
  return DroneCall([id, seconds](CallContext& call) {
    const auto measure = [&](auto& host, const auto& vehicle, const auto& done) {
      return RateClient(host, vehicle.peer).measure({id}, from_seconds(seconds), done);
    };
    call.json.value(call.await<std::map<wire::MessageId, double>>(measure)[id]);
  });
}

DroneCall check_readiness_call() {
  return DroneCall([](CallContext& call) {
    auto survey = call.drone().with_ground([](node::Ground& ground, const auto& vehicle) {
      return ground.await<preflight::Survey>(
          [&](const auto& done) { return preflight::survey_vehicle(ground, vehicle, done); });
    });
    const preflight::Readiness readiness =
        preflight::judge_readiness(call.confirmed(std::move(survey)));
    call.json.begin_object().member("text", preflight::to_text(readiness));
    preflight::write_members(call.json, readiness);
    call.json.end_object();
  });
}

DroneCall reboot_call() {
  return DroneCall(
      [](CallContext& call) { call.require(call.drone().with_ground(&node::reboot)); });
}

}  // namespace

void bind_setup_calls(DroneCallClass& calls) {
  calls.def_static("get_rate", get_rate_call, "id"_a)
      .def_static("set_rate", set_rate_call, "id"_a, "hz"_a.none())
      .def_static("measure_rate", measure_rate_call, "id"_a, "seconds"_a)
      .def_static("check", check_readiness_call)
      .def_static("reboot", reboot_call);
}

}  // namespace mavloom::python
