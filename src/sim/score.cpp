#include "mavloom/sim/score.hpp"

#include <optional>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/os/parallel.hpp"
#include "mavloom/sim/simulation.hpp"
#include "sim/world/noise.hpp"

namespace mavloom::sim {
namespace {

using analysis::CauseKind;

// The cause that the analyser should name for each `Fault`, in its order.
constexpr std::optional<CauseKind> true_causes[] = {
    std::nullopt,   CauseKind::motor,   CauseKind::vibration, CauseKind::compass,
    CauseKind::gps, CauseKind::battery, CauseKind::rc,        CauseKind::link};
constexpr double earliest_onset_s = -2;
constexpr double latest_onset_s = 15;

enum class Mark { right, wrong, silent };

Mark mark_of(const analysis::Report& report, const Scenario& scenario, double onset) {
  const std::optional<CauseKind> truth = true_causes[static_cast<std::size_t>(scenario.fault)];
  if (!truth) return report.causes.empty() ? Mark::right : Mark::wrong;
  if (report.causes.empty() || report.causes[0].kind == CauseKind::unknown) return Mark::silent;
  const analysis::Cause& first = report.causes[0];
  const bool is_in_time =
      first.onset >= onset + earliest_onset_s && first.onset <= onset + latest_onset_s;
  const bool names_part =
      first.kind == truth && (truth != CauseKind::motor || first.motor == scenario.motor);
  return is_in_time && names_part ? Mark::right : Mark::wrong;
}

Result<Mark> fly_and_mark(Fault fault, LogQuality quality, std::uint64_t seed) {
  Noise draw(seed);
  const Scenario scenario{.fault = fault,
                          .seconds_after_arming = 15 + 50 * draw.uniform(),
                          .motor = 1 + seed % 4,
                          .seed = seed};
  std::string tlog;
  const auto onset = fly_in_simulated_time(
      {.aircraft = {.scenario = scenario, .rates = {.cap = quality.rate_hz}},
       .on_frame = [&](wire::Frame frame,
                       WallTime time) { log::append_tlog_record(tlog, frame, time); },
       .tlog_loss = quality.loss});
  if (!onset) return fail(onset.error());
  return log::Reader::from_bytes({reinterpret_cast<const std::uint8_t*>(tlog.data()), tlog.size()})
      .and_then([](const log::Reader& reader) {
        return analysis::analyze({reader, "tlog"}, {.use_threads = false});
      })
      .map([&](const analysis::Report& report) {
        return mark_of(report, scenario, onset->value_or(0));
      });
}

}  // namespace

Result<Score> score_analyser(const ScoreOptions& options) {
  std::vector<Result<Mark>> marks(options.flights);
  os::for_each_index(
      marks.size(), options.threads == 0 ? os::core_count() : options.threads, [&](std::size_t i) {
        marks[i] = fly_and_mark(options.fault, options.quality, options.first_seed + i);
      });
  Score score;
  for (const Result<Mark>& mark : marks) {
    if (!mark) return fail(mark.error());
    if (*mark == Mark::right) ++score.right;
    if (*mark == Mark::wrong) ++score.wrong;
    if (*mark == Mark::silent) ++score.silent;
  }
  return score;
}

}  // namespace mavloom::sim
