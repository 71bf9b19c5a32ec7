#include <fmt/core.h>

#include <array>

#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"
#include "app/commands/log/log_text.hpp"
#include "mavloom/log/events.hpp"
#include "mavloom/log/severity.hpp"
#include "mavloom/service/metadata/cache.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

void append_logged_text(std::string& out, const log::TextOrEvent& text, bool as_json) {
  if (as_json) {
    base::JsonWriter json(out);
    write_place_json(json.begin_object(), text.place);
    json.member("severity", log::severity_name(text.severity))
        .member("tag", text.tag)
        .member("text", text.text)
        .member("event_id", text.event_id)
        .end_object();
  } else {
    out += fmt::format("{:>9} {} ", text.place.range.offset, log_time_text(text.place.time_us));
    if (text.place.source) out += wire::to_text(*text.place.source) + ' ';
    if (const auto severity = log::severity_name(text.severity))
      out += fmt::format("{}: ", *severity);
    out += base::printable(base::trim(text.text));
  }
  out += '\n';
}

void append_information(std::string& out, const log::Information& item, bool as_json) {
  if (as_json) {
    base::JsonWriter json(out);
    write_place_json(json.begin_object(), item.place);
    json.member("key", item.key).member("value", item.value).end_object();
    out += '\n';
    return;
  }
  for (const std::string_view line : base::split(base::trim(item.value), '\n')) {
    out += fmt::format("{}: {}\n", base::printable(item.key), base::printable(line));
  }
}

class LogMessages final : public Command {
 public:
  void declare(Arguments& arguments) override {
    file_.declare(arguments);
    arguments.flag("--info", information_,
                   "Instead, a ULog's information: versions, console, hard faults");
    arguments.flag("--json", json_, "Print JSON Lines");
  }

  Outcome run() override {
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    std::string out;
    if (information_) {
      for (const auto& item : log::read_information(*reader)) append_information(out, item, json_);
    } else {
      for (const auto& text : log::read_texts_and_events(*reader, service::find_cached_metadata))
        append_logged_text(out, text, json_);
    }
    const Result<> printed =
        warn_of_damage(file_.path(), *reader).and_then([&] { return print(out); });
    return printed ? done() : failed(printed.error());
  }

 private:
  LogFile file_;
  bool information_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_log_messages() { return std::make_unique<LogMessages>(); }

}  // namespace mavloom::app
