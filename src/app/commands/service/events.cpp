#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/service/duration_option.hpp"
#include "app/commands/service/session.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/service/enum_words.hpp"
#include "mavloom/service/events/client.hpp"
#include "mavloom/service/events/text_and_event_client.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

class EventsCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    duration_.declare(arguments);
    arguments.integer("--backlog", "N", backlog_, 0, service::EventClient::max_backlog,
                      "Begin with so many earlier events, if the vehicle still has them (20)");
    arguments.flag("--json", is_json_, "Print a JSON object a line");
  }

  Outcome run_in(Session& session) override {
    loop_ = &session.loop();
    const wire::Address vehicle = session.peer().address;
    const auto on_text = [&](const service::StatusText& text) { show(text); };
    service::TextAndEventHandlers handlers{on_text};
    handlers.on_event = [&](const autopilot::InterpretedEvent& event) { show(event, vehicle); };
    handlers.on_lost = [&](std::size_t count) {
      emit("lost", vehicle, fmt::format("{} events are lost", count),
           [&](base::JsonWriter& json) { json.member("count", count); });
    };
    handlers.on_reset = [&] { emit("reset", vehicle, "events start anew", [](auto&) {}); };
    handlers.on_no_metadata = [](const service::Completion& why) {
      warn("events are shown by number: " + why.message);
    };
    if (is_json_) handlers.on_repeating_text = on_text;
    service::TextAndEventClient client(session.host(), session.peer(), handlers, backlog_);
    const Result<> ran = duration_.run(session);
    client.flush();
    return ran ? outcome_ : failed(ran.error());
  }

  void show(const service::StatusText& text) {
    const std::string severity = service::in_words(text.severity, "MAV_SEVERITY_");
    emit("text", text.source,
         fmt::format("{:<9} {}", severity, base::printable(base::trim(text.text))),
         [&](base::JsonWriter& json) {
           json.member("severity", severity).member("text", text.text);
         });
  }

  void show(const autopilot::InterpretedEvent& interpreted, wire::Address source) {
    const msg::Event& event = interpreted.event;
    const auto& words = interpreted.words;
    if (!is_json_ && words && !interpreted.is_news) return;
    // The low four bits hold the level that is meant for stations.
    const auto level = static_cast<msg::MavSeverity>(event.log_levels & 0x0FU);
    const std::string severity = service::in_words(level, "MAV_SEVERITY_");
    const std::string arguments = autopilot::argument_digits(event);
    const double seconds = event.event_time_boot_ms / 1e3;
    const std::string line =
        words ? fmt::format("{:<9} {} (at {:.3f} s)", severity, base::printable(interpreted.text),
                            seconds)
              : fmt::format("{:<9} event {} at {:.3f} s{}{}", severity, event.id, seconds,
                            arguments.empty() ? "" : ", arguments ", arguments);
    emit("event", source, line, [&](base::JsonWriter& json) {
      const auto if_known = [&](const std::string autopilot::EventWords::* part) {
        return words ? std::optional((*words).*part) : std::nullopt;
      };
      json.member("severity", severity).member("id", event.id).member("sequence", event.sequence);
      json.member("boot_ms", event.event_time_boot_ms).member("arguments", arguments);
      json.member("text", words ? std::optional(interpreted.text) : std::nullopt);
      json.member("name", if_known(&autopilot::EventWords::name));
      json.member("group", if_known(&autopilot::EventWords::group));
      json.member("description", if_known(&autopilot::EventWords::description));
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
    if (outcome_.status != ExitStatus::done) return;
    outcome_ = print_result(line + '\n');
    if (outcome_.status != ExitStatus::done) loop_->stop();
  }

  DurationOption duration_;
  std::size_t backlog_ = 20;
  bool is_json_ = false;
  node::EventLoop* loop_ = nullptr;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Command> make_events() { return std::make_unique<EventsCommand>(); }

}  // namespace mavloom::app
