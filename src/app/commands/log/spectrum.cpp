#include "mavloom/analysis/spectrum.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/commands/log/log_file.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::app {
namespace {

class LogSpectrum final : public Command {
 public:
  void declare(Arguments& arguments) override {
    file_.declare(arguments);
    arguments.integer("--flight", "N", flight_, 1, analysis::max_flights,
                      "Only this flight, counted from 1 as analyze does");
    arguments.number("--from", "S", from_, 0, max_time_s,
                     "From this time, as analyze gives times, in the air or not");
    arguments.number("--to", "S", to_, 0, max_time_s, "Up to then");
    arguments.flag("--json", json_, "Print JSON");
    arguments.flag("--density", density_, "With --json, add each spectrum's values");
  }

  Outcome run() override {
    if (density_ && !json_) return wrong_usage("--density needs --json");
    if (from_ && to_ && *from_ >= *to_) return wrong_usage("--from must be earlier than --to");
    const auto reader = file_.open();
    if (!reader) return failed(reader.error());
    const auto report = analysis::analyze({*reader, file_.path()});
    if (!report) return failed(report.error());
    const auto found =
        analysis::SpectrumData::read(*reader, *report).and_then([&](const auto& data) {
          return data.analyze(scope_in(*report));
        });
    if (!found) return failed(found.error());
    if (const Result<> whole = warn_of_damage(file_.path(), *reader); !whole)
      return failed(whole.error());
    if (flight_ == 0 && !found->spectra.empty()) tell_of_other_boots(*report, found->session);

    return done_unless(
        print(json_ ? analysis::to_json(*found, {density_}) + '\n' : analysis::to_text(*found)));
  }

 private:
  static constexpr double max_time_s = 1e10;

  analysis::SpectrumScope scope_in(const analysis::Report& report) const {
    analysis::SpectrumScope scope;
    if (flight_ > 0) scope.flight = flight_ - 1;
    if (!from_ && !to_) return scope;
    analysis::Span whole{0, report.sessions.empty() ? max_time_s : 0};
    for (const analysis::SessionReport& each : report.sessions)
      whole.end = std::max(whole.end, each.span.end);
    if (flight_ > 0 && flight_ <= report.flights.size()) whole = report.flights[flight_ - 1].armed;
    scope.span = {from_.value_or(whole.begin), to_.value_or(whole.end)};
    return scope;
  }

  static void tell_of_other_boots(const analysis::Report& report, std::size_t session) {
    const auto others = std::ranges::count_if(
        report.flights, [&](const analysis::Flight& each) { return each.session != session; });
    if (others == 0) return;
    say(fmt::format("this leaves out {} of {} flights, from another boot or vehicle: see --flight",
                    others, report.flights.size()));
  }

  LogFile file_;
  std::size_t flight_ = 0;
  std::optional<double> from_;
  std::optional<double> to_;
  bool json_ = false;
  bool density_ = false;
};

}  // namespace

std::unique_ptr<Command> make_log_spectrum() { return std::make_unique<LogSpectrum>(); }

}  // namespace mavloom::app
