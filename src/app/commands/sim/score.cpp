#include <fmt/core.h>

#include <atomic>
#include <thread>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "mavloom/analysis/analyze.hpp"
#include "mavloom/log/writers.hpp"
#include "sim/airfield.hpp"

namespace mavloom::app {
namespace {

using analysis::CauseKind;

struct Condition {
  double rate_hz;
  double loss;
};

constexpr Condition conditions[] = {{10, 0}, {10, 0.2}, {2, 0}, {2, 0.2}, {0.5, 0}, {0.5, 0.2}};
// In the order of `sim::Fault`.
constexpr std::optional<CauseKind> true_causes[] = {
    std::nullopt,   CauseKind::motor,   CauseKind::vibration, CauseKind::compass,
    CauseKind::gps, CauseKind::battery, CauseKind::rc,        CauseKind::link};
constexpr double earliest_onset = -2;
constexpr double latest_onset = 15;

enum class Mark { right, wrong, silent };

Mark mark_of(const analysis::Report& report, const sim::Scenario& scenario, double onset) {
  const std::optional<CauseKind> truth = true_causes[static_cast<std::size_t>(scenario.fault)];
  if (!truth) return report.causes.empty() ? Mark::right : Mark::wrong;
  if (report.causes.empty() || report.causes[0].kind == CauseKind::unknown) return Mark::silent;
  const analysis::Cause& first = report.causes[0];
  const bool is_in_time =
      first.onset >= onset + earliest_onset && first.onset <= onset + latest_onset;
  const bool names_part =
      first.kind == truth && (truth != CauseKind::motor || first.motor == scenario.motor);
  return is_in_time && names_part ? Mark::right : Mark::wrong;
}

Result<Mark> fly_and_mark(sim::Fault fault, Condition condition, std::uint64_t seed) {
  sim::Noise draw(seed);
  const sim::Scenario scenario{.fault = fault,
                               .seconds_after_arming = 15 + 50 * draw.uniform(),
                               .motor = 1 + seed % 4,
                               .seed = seed};
  std::string tlog;
  const auto onset = sim::fly_in_simulated_time(
      {.aircraft = {.scenario = scenario, .rates = {.cap = condition.rate_hz}},
       .on_frame = [&](wire::Frame frame,
                       WallTime time) { log::append_tlog_record(tlog, frame, time); },
       .tlog_loss = condition.loss});
  if (!onset) return fail(onset.error());
  return log::Reader::from_bytes({reinterpret_cast<const std::uint8_t*>(tlog.data()), tlog.size()})
      .and_then([](const log::Reader& reader) {
        return analysis::analyze({reader, "tlog"}, {.use_threads = false});
      })
      .map([&](const analysis::Report& report) {
        return mark_of(report, scenario, onset->value_or(0));
      });
}

class ScoreCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.integer("--seeds", "N", seeds_, 1, 10'000, "Flights for each cell of the table (50)");
    arguments.integer("--first-seed", "N", first_seed_, 0, INT32_MAX, "The first of them (1)");
    arguments.choice("--scenario", {sim::scenario_names.begin(), sim::scenario_names.end()},
                     only_scenario_, "Only this row of the table");
    arguments.footer("A cell counts the flights whose first cause is right, wrong, or not given.");
  }

  Outcome run() override {
    std::string table = "| Simulated: right / wrong / none |";
    for (const Condition& condition : conditions)
      table += fmt::format(" {} Hz, {:.0f}% loss |", condition.rate_hz, 100 * condition.loss);
    table += "\n|---|";
    for ([[maybe_unused]] const Condition& condition : conditions) table += "---|";
    Result<> printed = print(table + "\n");

    for (std::size_t fault = 0; printed && fault < sim::scenario_names.size(); ++fault) {
      if (!only_scenario_.empty() && only_scenario_ != sim::scenario_names[fault]) continue;
      std::string row = fmt::format("| {} |", sim::scenario_names[fault]);
      for (const Condition& condition : conditions) {
        const Result<std::string> cell = score_cell(static_cast<sim::Fault>(fault), condition);
        if (!cell) return failed(cell.error());
        row += *cell;
      }
      printed = print(row + "\n");
    }
    return printed ? done() : failed(printed.error());
  }

 private:
  Result<std::string> score_cell(sim::Fault fault, Condition condition) const {
    std::vector<Result<Mark>> marks(seeds_);
    {
      std::atomic<std::size_t> next = 0;
      std::vector<std::jthread> workers(std::max(1U, std::thread::hardware_concurrency()));
      for (std::jthread& worker : workers) {
        worker = std::jthread([&] {
          for (std::size_t i = next++; i < marks.size(); i = next++)
            marks[i] = fly_and_mark(fault, condition, first_seed_ + i);
        });
      }
    }
    std::array<std::size_t, 3> counts{};
    for (const Result<Mark>& mark : marks) {
      if (!mark) return fail(mark.error());
      ++counts[static_cast<std::size_t>(*mark)];
    }
    return fmt::format(" {} / {} / {} |", counts[0], counts[1], counts[2]);
  }

  std::string only_scenario_;
  std::size_t seeds_ = 50;
  std::uint64_t first_seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_score() { return std::make_unique<ScoreCommand>(); }

}  // namespace mavloom::app
