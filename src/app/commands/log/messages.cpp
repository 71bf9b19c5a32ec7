#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"
#include "mavloom/export/contents.hpp"
#include "mavloom/log/events.hpp"
#include "mavloom/node/files.hpp"

namespace mavloom::app {
namespace {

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
    const auto append_all = [&](const auto& items) {
      for (const auto& item : items)
        out += json_ ? exports::to_json(item) + '\n' : exports::to_text(item);
    };
    if (information_) {
      append_all(log::read_information(*reader));
    } else {
      append_all(log::read_texts_and_events(*reader, node::find_cached_metadata));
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
