#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/messages/hub_thread.hpp"
#include "bindings/messages/parts.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/os/output_file.hpp"
#include "mavloom/sim/simulation.hpp"

namespace mavloom::python {
namespace {

class SimulatorContent final : public HubThread::Content {
 public:
  SimulatorContent(node::EventLoop& loop, Notices& notices, const sim::AircraftOptions& aircraft) {
    sim::SimulationOptions options{.aircraft = aircraft, .on_notice = notices.handler()};
    options.aircraft.on_text = [&notices](std::string_view text) {
      notices.push(node::Verbosity::info, text);
    };
    simulation_ = value_of(sim::Simulation::open(loop, std::move(options)));
  }

  node::Hub& hub() override { return simulation_->hub(); }
  const sim::Aircraft& aircraft() const { return simulation_->aircraft(); }

 private:
  std::unique_ptr<sim::Simulation> simulation_;
};

class SimulatorThread final : public HubThread {
 public:
  explicit SimulatorThread(const sim::AircraftOptions& aircraft)
      : HubThread([&](node::EventLoop& loop, Notices& notices) {
          return std::make_unique<SimulatorContent>(loop, notices, aircraft);
        }) {}

  /// Whether it is armed, and when its fault began.
  std::pair<bool, std::optional<double>> state() {
    std::pair<bool, std::optional<double>> found;
    call([&](Content& content) {
      const sim::Aircraft& aircraft = static_cast<SimulatorContent&>(content).aircraft();
      found = {aircraft.is_armed(), aircraft.fault_onset()};
    });
    return found;
  }
};

/// Returns the warnings.
std::vector<std::string> write_simulated_log(const std::filesystem::path& path,
                                             const sim::AircraftOptions& aircraft, double loss,
                                             bool overwrite) {
  std::vector<std::string> warnings;
  sim::SimulationOptions options{.aircraft = aircraft, .tlog_loss = loss};
  options.on_notice = [&](const node::Notice& notice) {
    if (notice.level == node::Notice::Level::warning) warnings.push_back(notice.text);
  };
  std::string log;
  value_of(sim::direct_log(options, path.string(), [&](std::string_view bytes) { log += bytes; }));
  if (loss > 0 && !options.on_frame) {
    raise_error({ErrorCode::invalid_argument, "loss= needs a .tlog"});
  }
  auto file = value_of(os::OutputFile::create(
      path.string(), {.if_exists = overwrite ? os::IfExists::replace : os::IfExists::refuse,
                      .is_durable = false}));
  const std::optional<double> onset = value_of(sim::fly_in_simulated_time(options));
  if (aircraft.scenario.fault != sim::Fault::none && !onset) {
    warnings.emplace_back("the flight ended before the fault: lower at=");
  }
  if (log.empty()) {
    raise_error({ErrorCode::not_found, "nothing was logged for " + path.string() +
                                           ": the aircraft never armed, or every frame was lost"});
  }
  value_of(file.write(log));
  value_of(file.commit());
  return warnings;
}

sim::AircraftOptions aircraft_options_of(bool is_px4, std::uint8_t system, std::uint8_t component,
                                         std::uint8_t fault, double at, double severity,
                                         std::optional<int> motor, std::uint64_t seed, bool has_rc,
                                         double rate_hz) {
  return {.address = {system, component},
          .flight_stack = is_px4 ? sim::FlightStack::px4 : sim::FlightStack::ardupilot,
          .scenario = {static_cast<sim::Fault>(fault), at, severity, motor, seed, has_rc},
          .rates = {.cap = rate_hz}};
}

void set_aircraft_condition(sim::AircraftOptions& aircraft, const std::array<double, 4>& motors,
                            double payload_kg, double payload_forward_m, double payload_right_m,
                            double battery_resistance_ohm, double vibration) {
  aircraft.condition = {.motor_strength = motors,
                        .payload_kg = payload_kg,
                        .payload_forward_m = payload_forward_m,
                        .payload_right_m = payload_right_m,
                        .battery_resistance_ohm = battery_resistance_ohm,
                        .vibration = vibration};
}

void set_aircraft_identity(sim::AircraftOptions& aircraft, std::optional<std::uint64_t> board_id,
                           std::optional<std::int64_t> boot_time_us) {
  aircraft.board_id = board_id;
  if (boot_time_us) aircraft.boot_time = WallTime(WallTime::duration(*boot_time_us));
}

}  // namespace

void bind_simulator(nanobind::module_& module) {
  namespace nb = nanobind;
  using sim::AircraftOptions;
  const nb::call_guard<WithoutGil> without_gil;

  module.def("scenario_names", [] { return sim::scenario_names; });
  nb::class_<AircraftOptions>(module, "Aircraft")
      .def_static("of", aircraft_options_of, nb::arg("is_px4"), nb::arg("sysid"), nb::arg("compid"),
                  nb::arg("fault"), nb::arg("at"), nb::arg("severity"), nb::arg("motor").none(),
                  nb::arg("seed"), nb::arg("rc"), nb::arg("rate_hz"))
      .def("set_condition", set_aircraft_condition)
      .def("set_identity", set_aircraft_identity, nb::arg("board_id").none(),
           nb::arg("boot_time_us").none());

  nb::class_<SimulatorThread, HubThread>(module, "Simulator")
      .def(
          "__init__",
          [](SimulatorThread* self, AircraftOptions aircraft, double speed,
             std::optional<double> start_after) {
            aircraft.rates.speed = speed;
            aircraft.start_after = start_after;
            new (self) SimulatorThread(aircraft);
          },
          nb::arg("aircraft"), nb::arg("speed"), nb::arg("start_after").none(), without_gil)
      .def("state", &SimulatorThread::state, without_gil);

  module.def("simulate_log", write_simulated_log, nb::arg("path"), nb::arg("aircraft"),
             nb::arg("loss"), nb::arg("overwrite"), without_gil);
}

}  // namespace mavloom::python
