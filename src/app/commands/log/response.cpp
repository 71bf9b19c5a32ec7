#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"

namespace mavloom::app {
namespace {

class LogResponse final : public Command {
 public:
  void declare(Arguments& arguments) override { file_.declare(arguments); }
  Outcome run() override { return failed(std::string("this is not written yet")); }

 private:
  LogFile file_;
};

}  // namespace

std::unique_ptr<Command> make_log_response() { return std::make_unique<LogResponse>(); }

}  // namespace mavloom::app
