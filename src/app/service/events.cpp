#include <fmt/core.h>

#include "app/service/session.hpp"
#include "base/json_writer.hpp"
#include "mavloom/service/events/client.hpp"
#include "mavloom/service/text/text.hpp"
#include "service/messaging.hpp"
#include "wire/address_text.hpp"

namespace mavloom::app {
namespace {

class EventsCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.number("--duration", "S", duration_, 0.01, 1e8, "Stop after this long");
    arguments.integer("--backlog", "N", backlog_, 0, service::EventClient::max_backlog,
                      "Begin with so many earlier events, if the vehicle still has them (20)");
    arguments.flag("--json", is_json_, "Print a JSON object a line");
  }

  Outcome run_in(Session& session) override {
    loop_ = &session.loop();
    const wire::Address vehicle = session.peer().address;
    const service::TextReceiver texts(session.host(), [&](const service::StatusText& text) {
      if (text.source.system == vehicle.system) show(text);
    });
    const auto on_lost = [&](std::size_t count) {
      emit("lost", vehicle, fmt::format("{} events are lost", count),
           [&](base::JsonWriter& json) { json.member("count", count); });
    };
    const auto on_reset = [&] { emit("reset", vehicle, "events start anew", [](auto&) {}); };
    const service::EventClient events(
        session.host(), session.peer(),
        {[&](const msg::Event& event) { show(event, vehicle); }, on_lost, on_reset}, backlog_);
    if (duration_) {
      loop_->run_for(from_seconds(*duration_));
    } else {
      loop_->run();
    }
    return outcome_;
  }

  void show(const service::StatusText& text) {
    const std::string severity = service::in_words(text.severity, "MAV_SEVERITY_");
    emit("text", text.source, fmt::format("{:<9} {}", severity, base::printable(text.text)),
         [&](base::JsonWriter& json) {
           json.member("severity", severity).member("text", text.text);
         });
  }

  void show(const msg::Event& event, wire::Address source) {
    const auto level =
        static_cast<msg::MavSeverity>(event.log_levels & 0x0FU);  // The external one.
    const std::string severity = service::in_words(level, "MAV_SEVERITY_");
    std::string arguments;
    for (const std::uint8_t byte : event.arguments) arguments += fmt::format("{:02x}", byte);
    while (arguments.ends_with("00")) arguments.resize(arguments.size() - 2);
    emit("event", source,
         fmt::format("{:<9} event {} at {:.3f} s{}{}", severity, event.id,
                     event.event_time_boot_ms / 1e3, arguments.empty() ? "" : ", arguments ",
                     arguments),
         [&](base::JsonWriter& json) {
           json.member("severity", severity)
               .member("id", event.id)
               .member("sequence", event.sequence);
           json.member("boot_ms", event.event_time_boot_ms).member("arguments", arguments);
         });
  }

  void emit(std::string_view type, wire::Address source, std::string_view words,
            const std::function<void(base::JsonWriter&)>& add_members) {
    std::string line;
    if (is_json_) {
      base::JsonWriter json(line);
      json.begin_object().member("type", type).member("source", wire::to_text(source));
      add_members(json);
      json.end_object();
    } else {
      line = fmt::format("{:<7} {}", wire::to_text(source), words);
    }
    outcome_ = print_result(line + '\n');
    if (outcome_.status != ExitStatus::done) loop_->stop();
  }

  std::optional<double> duration_;
  std::size_t backlog_ = 20;
  bool is_json_ = false;
  node::EventLoop* loop_ = nullptr;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Command> make_events() { return std::make_unique<EventsCommand>(); }

}  // namespace mavloom::app
