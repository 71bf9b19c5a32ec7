#include "mavloom/analysis/response.hpp"

#include <limits>

#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"

namespace mavloom::app {
namespace {

class LogResponse final : public Command {
 public:
  void declare(Arguments& arguments) override {
    constexpr double max_time_s = 1e9;
    file_.declare(arguments);
    arguments.integer("--flight", "N", flight_, 1, analysis::max_flights,
                      "Only this flight, from 1, as analyze counts");
    arguments.number("--from", "S", span_.begin, 0, max_time_s,
                     "From this many seconds since boot, as analyze prints times");
    arguments.number("--to", "S", span_.end, 0, max_time_s, "Up to then");
    arguments.flag("--json", json_, "Print JSON, with each curve");
  }

  Outcome run() override {
    if (span_.length() <= 0) return wrong_usage("--to must be later than --from");
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    analysis::ResponseQuery query{.span = span_};
    if (flight_ > 0) query.flight = flight_ - 1;
    const auto responses = analysis::measure_responses({*reader, file_.path()}, query);
    if (!responses) return failed(responses.error().within(file_.path()));
    if (const Result<> whole = warn_of_damage(file_.path(), *reader); !whole)
      return failed(whole.error());
    return done_unless(print(json_ ? to_json(*responses) + '\n' : to_text(*responses)));
  }

 private:
  LogFile file_;
  std::size_t flight_ = 0;
  analysis::Span span_{-std::numeric_limits<double>::infinity(),
                       std::numeric_limits<double>::infinity()};
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_log_response() { return std::make_unique<LogResponse>(); }

}  // namespace mavloom::app
