#include <fmt/core.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/radio_options.hpp"
#include "app/commands/log/log_file.hpp"
#include "mavloom/node/budget.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

using node::BudgetLine;
using node::BudgetPlan;

std::string hz_text(double hz) { return fmt::format("{:.4g}", hz); }

std::string budget_table(const BudgetPlan& plan) {
  const bool shows_fit = !plan.fits && plan.can_fit;
  const auto row = [&](auto name, auto hz, auto frame, auto cost, auto share, std::string fitted) {
    return fmt::format("{:<42} {:>9} {:>6} {:>8} {:>6}{}\n", name, hz, frame, cost, share,
                       shows_fit && !fitted.empty() ? fmt::format(" {:>9}", fitted) : "");
  };
  const auto whole = [](double value) { return fmt::format("{:.0f}", value); };
  const auto share = [&](double cost) { return whole(100 * cost / plan.capacity) + "%"; };

  std::string text = row("Message", "Hz", "Bytes", "B/s", "Link", "Fits at");
  std::string fitted;
  for (const BudgetLine& line : plan.lines) {
    const std::string name = (line.source ? wire::to_text(*line.source) + " " : "") + line.name;
    if (!line.has_rate()) {
      text += row(name, "each", whole(line.frame_bytes), "?", "?", "");
      continue;
    }
    text += row(name, hz_text(line.rate.hz), whole(line.frame_bytes),
                fmt::format("{:.1f}", line.bytes_per_s()), share(line.bytes_per_s()),
                hz_text(line.fitting_hz));
    if (line.fitting_hz == line.rate.hz) continue;
    fitted +=
        fmt::format("{}{}:{}", fitted.empty() ? "" : ",", line.name, hz_text(line.fitting_hz));
  }
  text += row("Total", "", "", fmt::format("{:.1f}", plan.total), share(plan.total), "");
  text += fmt::format("\nThe link carries {:.0f} B/s. ", plan.capacity);
  if (plan.fits) {
    text += fmt::format("It fits, with {:.0f} B/s to spare.\n", plan.capacity - plan.total);
  } else if (plan.can_fit) {
    text += plan.total <= plan.capacity ? "It does not fit in the 99% that a budget uses."
                                        : "It does not fit.";
    text += fmt::format(" These rates do, at {:.0f} B/s:\nstreams={}\n", plan.fitted_total, fitted);
  } else {
    text += "It does not fit, even with all slowed that can be.\n";
  }
  if (!std::ranges::all_of(plan.lines, &BudgetLine::has_rate)) {
    text += "Streams of each sample are not counted: give their rates to count them.\n";
  }
  if (!plan.not_counted.empty()) {
    text += fmt::format(
        "Messages of these groups that few vehicles send are not counted ({}, such as {}): name "
        "yours, or give --whole-groups.\n",
        plan.not_counted.size(), plan.not_counted.front());
  }
  return text;
}

class BudgetCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("STREAM", "NAME:HZ", streams_, "A message or an ArduPilot group, and its rate");
    arguments.text("-m,--mode", "MODE", mode_, "The streams of a PX4 mode, or of a mode file");
    arguments.text("--tlog", "FILE", tlog_, "The streams that vehicles sent in this log");
    arguments.integer("-b,--baud", "N", limits_.baud, 50, 100'000'000, "A serial line, 8N1");
    declare_air_rate(arguments, limits_.air_rate,
                     "A SiK radio, at 57600 baud unless --baud is given");
    arguments.flag("--ecc", limits_.ecc, "The radio corrects errors");
    arguments.flag("--both-ways", limits_.both_ways, "The radio is as busy going up");
    arguments.number("-r,--bytes-per-s", "N", limits_.bytes_per_s, 1, 1e10, "Any other link");
    arguments.flag("--whole-groups", whole_groups_,
                   "Count the messages of a group that few vehicles send, too");
    arguments.flag("--signed", framing_.is_signed, "Frames are signed");
    arguments.flag("--mavlink1", framing_.is_v1, "Frames are MAVLink 1");
    arguments.flag("--json", json_, "Print JSON");
    dialect_.declare(arguments);
    arguments.footer("Example: mavloom budget ATTITUDE:50 EXTRA3:2 --air-rate 64 --ecc");
  }

  Outcome run() override {
    if (framing_.is_signed && framing_.is_v1) return wrong_usage("MAVLink 1 cannot be signed");
    if (limits_.air_rate == 0 && (limits_.ecc || limits_.both_ways))
      return wrong_usage("--ecc and --both-ways need --air-rate");
    const std::optional<double> capacity = node::link_capacity(limits_);
    if (!capacity)
      return wrong_usage("say what the link carries: --baud, --air-rate or --bytes-per-s");
    const auto dialect = dialect_.load();
    if (!dialect) return failed(dialect.error());
    if (streams_.empty() && mode_.empty() && tlog_.empty())
      return wrong_usage("name streams such as ATTITUDE:50, or give --mode or --tlog");
    if (!mode_.empty() && !tlog_.empty()) return wrong_usage("give --mode or --tlog, not both");
    auto wanted = node::parse_wanted_streams(
        streams_, mode_.empty() && tlog_.empty() ? "custom" : mode_, *dialect);
    if (!wanted) return wrong_usage(wanted.error());
    if (whole_groups_) wanted->rare.clear();
    const auto measured = measure(*dialect);
    if (!measured) return failed(measured.error());

    const BudgetPlan plan = node::plan_budget({*capacity, *wanted, *measured, framing_}, *dialect);
    for (const std::string& name : plan.beyond_mavlink1)
      warn(name + " is left out: MAVLink 1 cannot carry it");
    return done_unless(print(json_ ? node::to_json(plan) + '\n' : budget_table(plan)));
  }

 private:
  Result<std::vector<BudgetLine>> measure(const dialect::Dialect& dialect) const {
    if (tlog_.empty()) return {};
    const auto reader = log::Reader::open(tlog_, dialect);
    if (!reader) return fail(reader.error());
    auto lines = node::measure_streams(*reader, tlog_, framing_);
    if (reader->format() != log::Format::tlog) return lines;
    return warn_of_damage(tlog_, *reader).and_then([&] { return lines; });
  }

  std::vector<std::string> streams_;
  std::string mode_;
  std::string tlog_;
  node::LinkLimits limits_;
  bool whole_groups_ = false;
  node::BudgetFraming framing_;
  bool json_ = false;
  DialectOption dialect_;
};

}  // namespace

std::unique_ptr<Command> make_budget() { return std::make_unique<BudgetCommand>(); }

}  // namespace mavloom::app
