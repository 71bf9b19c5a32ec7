#include <optional>
#include <string>
#include <vector>

#include "app/commands/service/session.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/enum_words.hpp"

namespace mavloom::app {
namespace {

class SendCommand final : public ServiceCommand {
  bool is_arming() const { return name_ == "arm" || name_ == "disarm"; }
  bool only_shows_mode() const { return name_ == "mode" && values_.empty(); }
  Intent intent() const override { return only_shows_mode() ? Intent::read : Intent::change; }
  Need need() const override { return Need::commands; }
  bool needs_no_state() const override {
    return !is_arming() && name_ != "mode" && !autopilot::has_position(command_.id);
  }

  void declare_own(Arguments& arguments) override {
    arguments.text("NAME", "NAME", name_, "arm, disarm, mode, or a MAV_CMD by name or number")
        .required();
    arguments.texts(
        "VALUE", "VALUE", values_,
        "The mode, or up to seven parameters, in order or as NAME=VALUE (nan or omitted is unset)");
    arguments.text("--frame", "FRAME", frame_,
                   "What the height is measured from: home, unless this is global (sea level)");
    arguments.flag("--once", is_once_, "Send it once, even if it is safe to repeat");
    arguments.flag(
        "--force", is_forced_,
        "Send a target that is far off, far below or at 0 0, or what would bring an armed "
        "vehicle down. With arm, skip the "
        "autopilot's checks; with disarm, disarm in flight");
    arguments.footer(
        "arm, disarm and mode succeed only when the heartbeat shows the change, and takeoff when\n"
        "the vehicle climbs. Heights are metres above home.\n"
        "  mavloom command mode guided --link LINK    # ArduPilot only\n"
        "  mavloom command arm --link LINK\n"
        "  mavloom command takeoff 10 --link LINK\n"
        "  mavloom command reposition altitude=20 --link LINK    # climb to 20 m\n"
        "  mavloom command reposition latitude=47.398 longitude=8.546 altitude=20 --link LINK\n"
        "  mavloom command reposition --help    # its parameters' names and units\n"
        "  mavloom command land --link LINK    # or, for an ArduPilot quadplane, mode qland");
    arguments.specific_footer([this] { return parameters_help(); });
    declare_json(arguments);
  }

  std::string parameters_help() const {
    const auto id = service::find_command(name_);
    if (!id) return {};
    const std::string name = service::command_name(*id);
    const std::string parameters = service::command_parameters_text(*id);
    if (parameters.empty()) return name + " has no named parameters.";
    return "The parameters of " + name + ", by position, name and unit:\n" + parameters +
           "Give them as NAME=VALUE, after any that are given in order.";
  }

  Outcome prepare() override {
    name_ = base::to_lower(name_);
    const Result<> read = read_arguments();
    return read ? done() : wrong_usage(read.error());
  }

  Result<> read_arguments() {
    if (is_forced_ && name_ == "mode")
      return fail(ErrorCode::invalid_argument, "--force does not go with mode");
    if (is_arming() || name_ == "mode") {
      if (is_once_ || !frame_.empty())
        return fail(ErrorCode::invalid_argument, "--once and --frame do not go with " + name_);
      if (values_.size() > (is_arming() ? 0 : 1))
        return fail(ErrorCode::invalid_argument, "too many values for " + name_);
      return {};
    }
    return service::parse_command(name_, values_, frame_).map([&](const service::Command& read) {
      command_ = read;
    });
  }

  Outcome run_in(Session& session) override {
    if (is_arming()) return arm(session);
    if (name_ == "mode") return set_mode(session);
    const service::CommandClient client(session.host(), session.vehicle());
    const service::CommandOptions options{is_once_ ? std::optional(1) : std::nullopt, is_forced_};
    const std::string name = service::command_name(command_.id);
    const auto ack = session.await<msg::CommandAck>(
        [&](auto done) { return client.send(command_, done, options); }, name);
    return report(ack, name + " accepted", [&](base::JsonWriter& json) {
      const bool is_acked = ack.value.command == command_.id && command_.id != msg::MavCmd{};
      const std::string answer = service::in_words(ack.value.result, "MAV_RESULT_");
      json.member("command", name).member("ack", is_acked ? std::optional(answer) : std::nullopt);
    });
  }

  Outcome report(const service::Completion& verdict, const std::string& result,
                 const std::function<void(base::JsonWriter&)>& more) const {
    if (verdict.cause == service::FailureKind::bad_request) return wrong_usage(verdict.message);
    return conclude(verdict, result + '\n', more);
  }

  Outcome arm(Session& session) const {
    using Force = service::ControlClient::Force;
    const service::ControlClient control(session.host(), session.vehicle());
    // With system 0, --force only permits the address. Every vehicle would skip its checks.
    const Force force = is_forced_ && session.peer().address.system != 0 ? Force::yes : Force::no;
    const auto state = session.await<msg::Heartbeat>([&](auto done) {
      return name_ == "arm" ? control.arm(done, force) : control.disarm(done, force);
    });
    return report(state, name_ + "ed", [&](base::JsonWriter& json) {
      json.member("command", name_)
          .member("armed", state ? std::optional(service::is_armed(state.value)) : std::nullopt);
    });
  }

  Outcome set_mode(Session& session) const {
    const service::ControlClient control(session.host(), session.vehicle());
    const auto mode = session.await<service::FlightMode>([&](auto done) {
      return only_shows_mode() ? control.mode(done) : control.set_mode(values_[0], done);
    });
    return report(mode, mode.value.name, [&](base::JsonWriter& json) {
      json.member("command", name_)
          .member("mode", mode ? std::optional(mode.value.name) : std::nullopt);
    });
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
