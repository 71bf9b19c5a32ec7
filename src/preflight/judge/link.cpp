#include <fmt/core.h>

#include "mavloom/monitor/radio_scale.hpp"
#include "preflight/judge/judges.hpp"

namespace mavloom::preflight {
namespace {

// The vehicle stands beside its station, so a link that is poor now will be worse in flight.
constexpr double notable_loss = 0.05;
constexpr std::uint64_t fewest_frames_for_loss = 20;

// Each 6 dB of margin doubles a radio's range.
constexpr double comfortable_margin_db = 20;

// A radio whose scale is not known has no reception, and is not judged.
void judge_radio(const monitor::RadioReading& radio, ItemBuilder& item) {
  const auto add_end = [&](std::string_view end, std::optional<monitor::Reception> reception) {
    if (!reception) return;
    const bool is_enough = reception->margin_db >= comfortable_margin_db;
    item.add(is_enough ? CheckState::pass : CheckState::warning,
             fmt::format("{} radio: signal {:.0f} dBm, a margin of about {:.0f} dB", end,
                         reception->signal_dbm, reception->margin_db),
             is_enough ? "" : "check the antennas, and move them away from other transmitters");
  };
  add_end("near", monitor::near_reception(radio));
  add_end("far", monitor::far_reception(radio));
}

void judge_diagnosis(const monitor::Diagnosis& diagnosis, ItemBuilder& item) {
  using enum monitor::ProblemKind;
  for (const monitor::Problem& problem : diagnosis.findings) {
    // The telemetry item tells of missing streams, and the loss has its own finding.
    if (!problem.is_fault || problem.cause == no_streams || problem.cause == loss_elsewhere)
      continue;
    item.add(problem.cause == id_clash ? CheckState::fail : CheckState::warning, problem.summary,
             problem.fix);
  }
}

}  // namespace

void judge_link(const Survey& survey, Readiness& readiness) {
  ItemBuilder item(readiness, "link");
  const LinkSurvey& link = survey.link;
  if (link.fell_silent)
    return item.add(CheckState::fail, "the vehicle fell silent", "check its power and the link");
  const std::uint64_t frames = link.loss.received + link.loss.lost;
  if (frames < fewest_frames_for_loss)
    return item.add(CheckState::unknown, fmt::format("{} frames are too few to judge", frames),
                    ask_again);

  const double loss = static_cast<double>(link.loss.lost) / static_cast<double>(frames);
  std::string reading = fmt::format("{:.0f}% of {} frames lost", 100 * loss, frames);
  if (link.round_trip_s)
    reading += fmt::format(", answers in {:.0f} ms", 1000 * *link.round_trip_s);
  if (link.diagnosis && link.diagnosis->bytes_per_s) {
    reading += fmt::format(", {:.0f} B/s", *link.diagnosis->bytes_per_s);
    if (const auto capacity = link.diagnosis->capacity_bytes_per_s)
      reading += fmt::format(" of {:.0f}", *capacity);
  }
  const CheckState state = loss >= LinkSurvey::unusable_loss ? CheckState::fail
                           : loss >= notable_loss            ? CheckState::warning
                                                             : CheckState::pass;
  item.add(state, reading, state == CheckState::pass ? "" : "find the cause with 'mavloom doctor'");
  if (link.radio) judge_radio(*link.radio, item);
  if (link.diagnosis) judge_diagnosis(*link.diagnosis, item);
}

}  // namespace mavloom::preflight
