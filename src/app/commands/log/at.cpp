#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"
#include "mavloom/export/contents.hpp"

namespace mavloom::app {
namespace {

class LogAt final : public Command {
 public:
  void declare(Arguments& arguments) override {
    file_.declare(arguments);
    arguments
        .integer("OFFSET", "", offset_, 0, INT64_MAX,
                 "Any byte of the record, in decimal or 0x form")
        .required();
    arguments.flag("--json", json_, "Print JSON");
  }

  Outcome run() override {
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    const auto entry = reader->entry_at(offset_);
    if (const Result<> same = reader->check(); !same) return failed(same.error());
    if (!entry) {
      return failed(fmt::format("{} has no offset {}: it is {} bytes long", file_.path(), offset_,
                                reader->size()));
    }
    const Result<> printed =
        print(json_ ? exports::to_json(*entry) + '\n' : exports::to_text(*entry, offset_));
    return printed ? done() : failed(printed.error());
  }

 private:
  LogFile file_;
  std::uint64_t offset_ = 0;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_log_at() { return std::make_unique<LogAt>(); }

}  // namespace mavloom::app
