#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "mavloom/sim/score.hpp"

namespace mavloom::app {
namespace {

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
    for (const sim::LogQuality& quality : sim::scored_log_qualities)
      table += fmt::format(" {} Hz, {:.0f}% loss |", quality.rate_hz, 100 * quality.loss);
    table += "\n|---|";
    for ([[maybe_unused]] const sim::LogQuality& quality : sim::scored_log_qualities)
      table += "---|";
    Result<> printed = print(table + "\n");

    for (std::size_t fault = 0; printed && fault < sim::scenario_names.size(); ++fault) {
      if (!only_scenario_.empty() && only_scenario_ != sim::scenario_names[fault]) continue;
      std::string row = fmt::format("| {} |", sim::scenario_names[fault]);
      for (const sim::LogQuality& quality : sim::scored_log_qualities) {
        const auto score =
            sim::score_analyser({static_cast<sim::Fault>(fault), quality, first_seed_, seeds_});
        if (!score) return failed(score.error());
        row += fmt::format(" {} / {} / {} |", score->right, score->wrong, score->silent);
      }
      printed = print(row + "\n");
    }
    return done_unless(printed);
  }

 private:
  std::string only_scenario_;
  std::size_t seeds_ = 50;
  std::uint64_t first_seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_score() { return std::make_unique<ScoreCommand>(); }

}  // namespace mavloom::app
