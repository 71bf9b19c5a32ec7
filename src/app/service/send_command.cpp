#include <fmt/core.h>

#include <cmath>

#include "app/service/session.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"

namespace mavloom::app {
namespace {

class SendCommand final : public ServiceCommand {
  bool is_arming() const { return name_ == "arm" || name_ == "disarm"; }
  bool only_shows_mode() const { return name_ == "mode" && values_.empty(); }
  Intent intent() const override { return only_shows_mode() ? Intent::read : Intent::change; }

  void declare_own(Arguments& arguments) override {
    arguments.text("NAME", "NAME", name_, "arm, disarm, mode, or a MAV_CMD by name or number")
        .required();
    arguments.texts("VALUE", "VALUE", values_,
                    "The mode, or up to seven parameters (nan is unset)");
    arguments.text("--frame", "FRAME", frame_,
                   "Send COMMAND_INT, with its position in this MAV_FRAME");
    arguments.flag("--once", is_once_, "Never repeat it, as a repeat can run it twice");
    arguments.flag("--force", is_forced_, "Arm without the checks, or disarm in flight");
    arguments.footer(
        "arm, disarm and mode succeed only when the heartbeat shows the change.\n"
        "  mavloom command mode guided --link LINK\n"
        "  mavloom command takeoff 0 0 0 0 0 0 10 --link LINK\n"
        "  mavloom command reposition -1 1 0 nan -35.3632 149.1652 20 --frame global_relative_alt "
        "--link LINK");
  }

  Outcome prepare() override {
    name_ = base::to_lower(name_);
    const Result<> read = read_arguments();
    return read ? done() : wrong_usage(read.error());
  }

  Result<> read_arguments() {
    if (is_forced_ && !is_arming()) return fail("--force goes with arm and disarm");
    if (is_arming() || name_ == "mode") {
      if (is_once_ || !frame_.empty()) return fail("--once and --frame do not go with " + name_);
      if (values_.size() > (is_arming() ? 0 : 1)) return fail("too many values for " + name_);
      return {};
    }
    const auto id = service::find_command(name_);
    if (!id) return fail("no command is called '" + name_ + "'; give its MAV_CMD name or number");
    command_.id = *id;
    if (values_.size() > command_.params.size()) return fail("a command takes up to seven values");
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const Result<double> value = base::to_lower(values_[i]) == "nan"
                                       ? std::nan("")
                                       : base::number_between(values_[i], -3e38, 3e38);
      if (!value) return fail("'" + values_[i] + "' is not a number");
      command_.params[i] = *value;
    }
    if (frame_.empty()) return {};
    const dialect::Enum& frames = *dialect::Dialect::builtin().enumeration("MAV_FRAME");
    const auto number = base::parse_integer(frame_);
    const auto* frame =
        number ? frames.find(static_cast<std::uint64_t>(*number)) : frames.find(frame_);
    if (frame == nullptr)
      return fail("'" + frame_ + "' is not a frame, such as global or global_relative_alt");
    command_.frame = static_cast<msg::MavFrame>(frame->value);
    return {};
  }

  Outcome run_in(Session& session) override {
    if (is_arming()) return arm(session);
    if (name_ == "mode") return set_mode(session);
    const service::CommandClient client(session.host(), session.peer());
    const auto options = is_once_ ? service::CommandOptions{1} : service::CommandOptions{};
    const std::string name = service::command_name(command_.id);
    const auto ack = session.await<msg::CommandAck>(
        [&](auto done) { return client.send(command_, done, options); }, name);
    return ack ? print_result(name + " accepted\n") : outcome_of(ack);
  }

  Outcome arm(Session& session) const {
    using Force = service::ControlClient::Force;
    const service::ControlClient control(session.host(), session.vehicle());
    const Force force = is_forced_ ? Force::yes : Force::no;
    const auto state = session.await<msg::Heartbeat>([&](auto done) {
      return name_ == "arm" ? control.arm(done, force) : control.disarm(done, force);
    });
    return state ? print_result(name_ + "ed\n") : outcome_of(state);
  }

  Outcome set_mode(Session& session) const {
    const msg::Heartbeat& heartbeat = session.vehicle().heartbeat;
    if (only_shows_mode()) {
      if (session.vehicle().is_high_latency)
        return failed({"a high-latency link carries no heartbeat to read the mode from"});
      return print_result(service::flight_mode_name(heartbeat) + '\n');
    }
    const auto mode = service::find_flight_mode(heartbeat, values_[0]);
    if (!mode) {
      std::string known;
      for (const auto& each : service::flight_modes(heartbeat)) known += each.name + ", ";
      return wrong_usage({fmt::format("this vehicle has no mode '{}'; give {}{}its number",
                                      values_[0], known, known.empty() ? "" : "or ")});
    }
    const service::ControlClient control(session.host(), session.vehicle());
    const auto state =
        session.await<msg::Heartbeat>([&](auto done) { return control.set_mode(*mode, done); });
    return state ? print_result(service::flight_mode_name(state.value) + '\n') : outcome_of(state);
  }

  std::string name_;
  std::vector<std::string> values_;
  std::string frame_;
  bool is_once_ = false;
  bool is_forced_ = false;
  service::Command command_;
};

}  // namespace

std::unique_ptr<Command> make_send_command() { return std::make_unique<SendCommand>(); }

}  // namespace mavloom::app
