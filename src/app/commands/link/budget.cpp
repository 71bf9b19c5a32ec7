#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/radio_options.hpp"
#include "app/commands/link/budget_plan.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/wire/address_text.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::app {
namespace {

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
    const std::string name =
        (line.source ? wire::to_text(*line.source) + " " : "") + std::string(line.message->name);
    if (!line.has_rate()) {
      text += row(name, "each", whole(line.frame_bytes), "?", "?", "");
      continue;
    }
    text += row(name, hz_text(line.rate.hz), whole(line.frame_bytes),
                fmt::format("{:.1f}", line.bytes_per_s()), share(line.bytes_per_s()),
                hz_text(line.fitting_hz));
    if (line.fitting_hz == line.rate.hz) continue;
    fitted += fmt::format("{}{}:{}", fitted.empty() ? "" : ",", line.message->name,
                          hz_text(line.fitting_hz));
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

std::string budget_json(const BudgetPlan& plan) {
  const auto when = [](bool is_known, double value) {
    return is_known ? std::optional(value) : std::nullopt;
  };
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().member("capacity_bytes_per_s", plan.capacity);
  json.member("total_bytes_per_s", plan.total).member("fits", plan.fits);
  json.member("fitting_bytes_per_s", when(plan.can_fit, plan.fitted_total));
  json.key("streams").begin_array();
  for (const BudgetLine& line : plan.lines) {
    json.begin_object().member("name", line.message->name).member("id", line.message->spec.id);
    json.member("source", line.source ? std::optional(wire::to_text(*line.source)) : std::nullopt);
    json.member("hz", when(line.has_rate(), line.rate.hz)).member("frame_bytes", line.frame_bytes);
    json.member("bytes_per_s", when(line.has_rate(), line.bytes_per_s()));
    json.member("fitting_hz", when(line.has_rate() && plan.can_fit, line.fitting_hz)).end_object();
  }
  json.end_array().member("not_counted", plan.not_counted).end_object();
  return text + '\n';
}

class BudgetCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("STREAM", "NAME:HZ", streams_, "A message or an ArduPilot group, and its rate");
    arguments.text("-m,--mode", "MODE", mode_, "The streams of a PX4 mode, or of a mode file");
    arguments.text("--tlog", "FILE", tlog_, "The streams that vehicles sent in this log");
    arguments.integer("-b,--baud", "N", radio_.baud, 50, 100'000'000, "A serial line, 8N1");
    declare_air_rate(arguments, radio_.air_rate,
                     "A SiK radio, at 57600 baud unless --baud is given");
    arguments.flag("--ecc", radio_.ecc, "The radio corrects errors");
    arguments.flag("--both-ways", both_ways_, "The radio is as busy going up");
    arguments.number("-r,--bytes-per-s", "N", bytes_per_s_, 1, 1e10, "Any other link");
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
    const Result<double> capacity = find_capacity();
    if (!capacity) return wrong_usage(capacity.error());
    const auto dialect = dialect_.load();
    if (!dialect) return failed(dialect.error());
    const Result<node::StreamRates> rates = find_rates(*dialect);
    if (!rates) return wrong_usage(rates.error());

    std::vector<BudgetLine> lines = lines_of_rates(*rates, *dialect, framing_);
    std::set<wire::MessageId> rare = rare_group_members(*dialect);
    if (!tlog_.empty()) {
      const auto logged = lines_of_tlog(tlog_, *dialect, framing_);
      if (!logged) return failed(logged.error());
      for (const BudgetLine& line : *logged) {
        rare.erase(line.message->spec.id);
        if (!rates->contains(line.message->spec.id)) lines.push_back(line);
      }
    }
    std::vector<std::string_view> not_counted;
    std::erase_if(lines, [&](const BudgetLine& line) {
      if (line.rate.hz <= 0 || !rare.contains(line.message->spec.id)) return false;
      not_counted.push_back(line.message->name);
      return true;
    });
    std::erase_if(lines, [&](const BudgetLine& line) {
      if (!framing_.is_v1 || line.message->spec.id <= 255) return false;
      warn(fmt::format("{} is left out: MAVLink 1 cannot carry it", line.message->name));
      return true;
    });
    BudgetPlan plan = plan_budget(std::move(lines), *capacity);
    plan.not_counted = std::move(not_counted);
    const Result<> printed = print(json_ ? budget_json(plan) : budget_table(plan));
    return printed ? done() : failed(printed.error());
  }

 private:
  // The least of those given.
  Result<double> find_capacity() const {
    std::optional<double> capacity = bytes_per_s_;
    const auto limit = [&](double most) { capacity = std::min(capacity.value_or(most), most); };
    if (radio_.baud != 0) limit(radio_.baud / 10.0);
    if (radio_.air_rate != 0) {
      // Air packets end with a frame, and the other side's heartbeats take some turns.
      constexpr double usable = 0.9;
      const auto air = schedule::radio_capacity(
          {.air_rate = radio_.air_rate, .ecc = radio_.ecc, .baud = UINT32_MAX});
      limit(usable * (both_ways_ ? air.each_way : air.one_way));
      if (radio_.baud == 0) limit(schedule::RadioSettings().baud / 10.0);
    } else if (radio_.ecc || both_ways_) {
      return fail(ErrorCode::invalid_argument, "--ecc and --both-ways need --air-rate");
    }
    if (!capacity)
      return fail(ErrorCode::invalid_argument,
                  "say what the link carries: --baud, --air-rate or --bytes-per-s");
    return *capacity;
  }

  Result<node::StreamRates> find_rates(const dialect::Dialect& dialect) const {
    if (streams_.empty() && mode_.empty() && tlog_.empty()) {
      return fail(ErrorCode::invalid_argument,
                  "name streams such as ATTITUDE:50, or give --mode or --tlog");
    }
    if (!mode_.empty() && !tlog_.empty())
      return fail(ErrorCode::invalid_argument, "give --mode or --tlog, not both");
    std::string list;
    for (const std::string& each : streams_) list += each + ',';
    Result<node::StreamRates> given = node::parse_rates(list, &dialect);
    if (!given || !tlog_.empty()) return given;
    return node::find_mode(mode_.empty() ? "custom" : mode_, &dialect)
        .map([&](const node::StreamMode& mode) {
          return node::rates_for(mode, {.streams = *given});
        });
  }

  // What only a group brings in and few vehicles send. `find_rates` has checked names and mode.
  std::set<wire::MessageId> rare_group_members(const dialect::Dialect& dialect) const {
    std::set<wire::MessageId> rare;
    if (whole_groups_) return rare;
    const auto is_usual = [&](wire::MessageId id) {
      return is_usual_in_its_group(*dialect.message(id));
    };
    std::set<wire::MessageId> named;
    for (const std::string& list : streams_) {
      for (const std::string_view item : base::split(list, ',')) {
        const std::string_view name = base::trim(item.substr(0, item.find_first_of(":=")));
        const auto found = node::messages_named(name, &dialect).value_or(node::NamedMessages{});
        // Whoever names ADSB has a receiver.
        const bool has_choice = found.is_group && std::ranges::any_of(found.ids, is_usual);
        for (const wire::MessageId id : found.ids) {
          (has_choice && !is_usual(id) ? rare : named).insert(id);
        }
      }
    }
    if (const auto mode = node::find_mode(mode_.empty() ? "custom" : mode_, &dialect)) {
      for (const auto& [id, rate] : mode->streams) named.insert(id);
    }
    for (const wire::MessageId id : named) rare.erase(id);
    return rare;
  }

  std::vector<std::string> streams_;
  std::string mode_;
  std::string tlog_;
  schedule::RadioSettings radio_{.air_rate = 0, .baud = 0};
  std::optional<double> bytes_per_s_;
  bool both_ways_ = false;
  bool whole_groups_ = false;
  BudgetFraming framing_;
  bool json_ = false;
  DialectOption dialect_;
};

}  // namespace

std::unique_ptr<Command> make_budget() { return std::make_unique<BudgetCommand>(); }

}  // namespace mavloom::app
