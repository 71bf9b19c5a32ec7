#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bindings/drone/call.hpp"
#include "bindings/drone/session.hpp"
#include "bindings/errors.hpp"
#include "bindings/messages/inbox.hpp"
#include "bindings/messages/message.hpp"
#include "bindings/module.hpp"
#include "bindings/text.hpp"
#include "bindings/without_gil.hpp"
#include "mavloom/service/enum_words.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;
using namespace nanobind::literals;
using AddressPair = std::pair<std::uint8_t, std::uint8_t>;

DroneCall connect_call(std::string link, const dialect::Dialect& dialect, AddressPair target,
                       AddressPair own, bool is_station, double timeout_s, double patience_s,
                       double motion_hz, double stall_timeout_s) {
  node::DroneOptions options{
      .vehicle = {.target = {target.first, target.second},
                  .timeout = checked_duration(timeout_s, "timeout")},
      .ground = {.address = {own.first, own.second},
                 .patience = checked_duration(patience_s, "patience"),
                 .is_station = is_station},
      .motion_hz = motion_hz,
      .setpoints = {.stall_timeout = checked_duration(stall_timeout_s, "stall_timeout")},
      .dialect = dialect};
  return DroneCall([link = std::move(link), options](CallContext& call) mutable {
    options.stop = call.stop();
    call.session().connect(link, options);
  });
}

DroneCall text_call(std::uint64_t number, double timeout_s) {
  return DroneCall([number, timeout = checked_duration(timeout_s, "timeout")](CallContext& call) {
    const auto found = call.session().wait_for_text(number, timeout, call.stop());
    if (!found && call.stop().stop_requested()) raise_error({ErrorCode::cancelled, "cancelled"});
    if (!found) raise_error({ErrorCode::timed_out, "the vehicle said nothing in time"});
    call.json.begin_array()
        .value(found->first)
        .value(service::in_words(found->second.severity, "MAV_SEVERITY_"))
        .value(found->second.text)
        .end_array();
  });
}

std::string status_json(DroneSession& session) {
  const node::Subscription use = session.use();
  std::string text;
  base::JsonWriter json(text);
  autopilot::write_json(json, session.drone().status());
  return text;
}

void send_to_vehicle(DroneSession& session, const Message& message) {
  const service::Packet packet = message.packet();
  const WithoutGil without_gil;
  const node::Subscription use = session.use();
  session.drone().send(packet);
}

void feed_from_vehicle(DroneSession& session, Inbox& inbox, const std::vector<wire::MessageId>& ids,
                       double hz) {
  const node::Subscription use = session.use();
  session.feed(inbox.shared_from_this(), ids);
  for (const wire::MessageId id : ids) session.drone().keep_coming(id, hz);
}

void bind_drone_session(nb::module_& module) {
  const nb::call_guard<WithoutGil> without_gil;
  nb::class_<DroneSession>(module, "DroneSession")
      .def_static("make", [] { return std::make_shared<DroneSession>(); })
      .def("begin_closing", &DroneSession::begin_closing)
      .def("is_closing", [](const DroneSession& self) { return self.closing().stop_requested(); })
      .def(
          "wait_until_closed",
          [](DroneSession& self, double seconds) {
            return self.wait_until_closed(from_seconds(seconds));
          },
          "seconds"_a, without_gil)
      .def("status_json", status_json, without_gil)
      .def("send", send_to_vehicle, "message"_a)
      .def("feed", feed_from_vehicle, "inbox"_a, "ids"_a, "hz"_a, without_gil)
      .def("text_count", &DroneSession::text_count);
}

}  // namespace

void bind_drone(nb::module_& module) {
  bind_drone_session(module);
  DroneCallClass calls(module, "DroneCall");
  calls.def("start", &DroneCall::start, "session"_a, "caller"_a)
      .def(
          "wait",
          [](const DroneCall& self, double seconds) { return self.wait(from_seconds(seconds)); },
          "seconds"_a, nb::call_guard<WithoutGil>())
      .def("cancel", &DroneCall::cancel)
      .def("progress",
           [](const DroneCall& self) {
             const service::Progress progress = self.progress();
             return std::pair(progress.done, progress.total);
           })
      .def("remarks",
           [](const DroneCall& self) {
             std::vector<nb::str> remarks;
             for (const std::string& remark : self.remarks()) remarks.push_back(text_of(remark));
             return remarks;
           })
      .def("result",
           [](const DroneCall& self) {
             return nb::bytes(self.result().data(), self.result().size());
           })
      .def_static("connect", connect_call, "link"_a, "dialect"_a, "target"_a, "own"_a, "station"_a,
                  "timeout_s"_a, "patience_s"_a, "motion_hz"_a, "stall_timeout_s"_a)
      .def_static("text", text_call, "number"_a, "timeout_s"_a);
  bind_flight_calls(calls);
  bind_parameter_calls(calls);
  bind_mission_calls(module, calls);
  bind_transfer_calls(calls);
  bind_setup_calls(calls);
}

}  // namespace mavloom::python
