// The advice that several rules share: which stream is slowest, and which rates would fit a link.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "monitor/doctor/rules.hpp"
#include "monitor/fitting.hpp"

namespace mavloom::monitor {
namespace {

// Streams are fitted into this share of a link. The rest is for commands, texts and transfers.
constexpr double usable_share = 0.8;
// If the rounded rates use less than the first share, they are fitted again into the second.
constexpr double wasteful_share = 0.6;
constexpr double stretched_share = 0.9;

// A conditional stream that arrives this fast is taken to follow its request.
constexpr double least_active_hz = 0.5;
// A stream is worth slowing only above these rates.
constexpr double least_slowed_requested_hz = 1;
constexpr double least_slowed_unrequested_hz = 3;
// A stream that reaches more than this share of its requested rate is not slow.
constexpr double fulfilled_share = 0.9;

// The rate that a stream would have if nothing held it back, or 0 if it is not worth slowing.
double wanted_hz(const StreamSummary& stream) {
  const double achieved = stream.rate.achieved_hz;
  const bool is_driven =
      stream.expectation >= Expectation::firm ||
      (stream.expectation == Expectation::conditional && achieved >= least_active_hz);
  const double hz = is_driven ? *stream.rate.requested_hz : achieved;
  return hz > (is_driven ? least_slowed_requested_hz : least_slowed_unrequested_hz) ? hz : 0;
}

// Rounds down to a whole number, as ArduPilot's stream groups need, or to a tenth below 1 Hz.
double rounded_down(double hz) {
  return hz >= 1 ? std::floor(hz + 1e-3) : std::max(std::floor(hz * 10) / 10, 0.1);
}

double load_of(const StreamSummary& stream, double hz) {
  return wanted_hz(stream) > 0 ? hz * stream.frame_size : stream.rate.bytes_per_s;
}

// Sets `fitting_hz` of each stream that is worth slowing, and returns the total load in bytes/s.
double fit_into(std::vector<StreamSummary>& summaries, double room) {
  std::vector<Demand> demands;
  demands.reserve(summaries.size());
  for (const StreamSummary& stream : summaries) {
    const double hz = wanted_hz(stream);
    demands.push_back({hz > 0 ? hz : stream.rate.achieved_hz, stream.frame_size, hz == 0});
  }
  const std::vector<double> rates = fitting_rates(demands, room);
  double load = 0;
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    if (!demands[i].is_constant) summaries[i].rate.fitting_hz = rounded_down(rates[i]);
    load += load_of(summaries[i], rounded_down(rates[i]));
  }
  return load;
}

}  // namespace

std::string hz_text(double hz) {
  return hz >= 100 ? fmt::format("{:.0f}", hz) : fmt::format("{:.{}g}", hz, hz >= 10 ? 3 : 2);
}

std::string list_text(const std::vector<std::string>& items) {
  constexpr std::size_t longest = 6;
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), longest); ++i) {
    text += (i == 0 ? "" : ", ") + items[i];
  }
  return items.size() > longest ? fmt::format("{} and {} more", text, items.size() - longest)
                                : text;
}

const StreamSummary* slowest(const std::vector<StreamSummary>& summaries) {
  const StreamSummary* found = nullptr;
  double most_missing = 0;
  for (const StreamSummary& stream : summaries) {
    if (!stream.is_judged() || stream.rate.achieved_hz == 0 ||
        stream.fulfilment() > fulfilled_share)
      continue;
    // The streams of a group all miss about as much, so the best-known one is preferred.
    const double weight = stream.rate.name == "ATTITUDE" ? 1.2 : 1;
    const double missing = weight * (*stream.rate.requested_hz - stream.rate.achieved_hz);
    if (missing <= most_missing) continue;
    most_missing = missing;
    found = &stream;
  }
  return found;
}

std::string shortfall_text(const std::vector<StreamSummary>& summaries, Problem& problem) {
  const StreamSummary* stream = slowest(summaries);
  if (stream == nullptr) return {};
  problem.figures.push_back({"requested_hz", *stream->rate.requested_hz});
  problem.figures.push_back({"achieved_hz", stream->rate.achieved_hz});
  problem.messages.push_back(stream->rate.name);
  return fmt::format("{} is asked for at {} Hz and arrives at {}. ", stream->rate.name,
                     hz_text(*stream->rate.requested_hz), hz_text(stream->rate.achieved_hz));
}

std::string fit_streams(DiagnosisBuilder& builder, const Periods& periods, double capacity,
                        Problem& problem) {
  std::vector<StreamSummary> summaries = builder.history.summarize_streams(periods);
  if (slowest(summaries) != nullptr) {
    double demand = 0;
    for (const StreamSummary& stream : summaries) demand += load_of(stream, wanted_hz(stream));
    problem.figures.push_back({"demand_bytes_per_s", demand});
    problem.summary += fmt::format(" The streams want {:.0f} B/s.", demand);
  }
  double load = fit_into(summaries, usable_share * capacity);
  if (load < wasteful_share * capacity) load = fit_into(summaries, stretched_share * capacity);
  problem.figures.push_back({"fitting_bytes_per_s", load});

  builder.diagnosis.streams.clear();
  for (const StreamSummary& stream : summaries) builder.diagnosis.streams.push_back(stream.rate);

  std::erase_if(summaries, [](const StreamSummary& stream) { return wanted_hz(stream) == 0; });
  if (summaries.empty()) return "Turn off messages that you do not need";
  std::stable_sort(summaries.begin(), summaries.end(),
                   [](const StreamSummary& a, const StreamSummary& b) {
                     return wanted_hz(a) * a.frame_size > wanted_hz(b) * b.frame_size;
                   });
  std::vector<std::string> rates;
  std::set<double> distinct;
  for (const StreamSummary& stream : summaries) {
    distinct.insert(*stream.rate.fitting_hz);
    rates.push_back(fmt::format("{} {} Hz", stream.rate.name, hz_text(*stream.rate.fitting_hz)));
  }
  if (distinct.size() == 1 && rates.size() > 1) {
    return fmt::format("Ask for every stream at {} Hz or less", hz_text(*distinct.begin()));
  }
  return "Ask for the rates that fit (" + list_text(rates) + ")";
}

}  // namespace mavloom::monitor
