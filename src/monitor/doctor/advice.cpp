// What several rules say alike.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "monitor/doctor/rules.hpp"
#include "monitor/fitting.hpp"

namespace mavloom::monitor {
namespace {

// The rest is for commands, texts and transfers.
constexpr double usable_share = 0.8;
// Rather than waste this much of a link by rounding down, take half of that rest.
constexpr double wasteful_share = 0.6;
constexpr double stretched_share = 0.9;

// What a stream would take if nothing held it back. 0 for one that is not worth slowing.
double wanted_hz(const Tally& stream) {
  const double achieved = stream.rate.achieved_hz;
  const bool is_driven = stream.promise >= Promise::firm ||
                         (stream.promise == Promise::conditional && achieved >= 0.5);
  const double hz = is_driven ? *stream.rate.requested_hz : achieved;
  return hz > (is_driven ? 1 : 3) ? hz : 0;
}

// Stream groups take whole numbers.
double rounded_down(double hz) {
  return hz >= 1 ? std::floor(hz + 1e-3) : std::max(std::floor(hz * 10) / 10, 0.1);
}

double load_of(const Tally& stream, double hz) {
  return wanted_hz(stream) > 0 ? hz * stream.frame_size : stream.rate.bytes_per_s;
}

// Gives each stream that is worth slowing its `fitting_hz`, and returns what all then take.
double fit_into(std::vector<Tally>& tallies, double room) {
  std::vector<Demand> demands;
  demands.reserve(tallies.size());
  for (const Tally& stream : tallies) {
    const double hz = wanted_hz(stream);
    demands.push_back({hz > 0 ? hz : stream.rate.achieved_hz, stream.frame_size, hz == 0});
  }
  const std::vector<double> rates = fitting_rates(demands, room);
  double load = 0;
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    if (!demands[i].is_constant) tallies[i].rate.fitting_hz = rounded_down(rates[i]);
    load += load_of(tallies[i], rounded_down(rates[i]));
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

const Tally* slowest(const std::vector<Tally>& tallies) {
  const Tally* found = nullptr;
  double most_missing = 0;
  for (const Tally& stream : tallies) {
    if (!stream.is_judged() || stream.rate.achieved_hz == 0 || stream.fulfilment() > 0.9) continue;
    // Of a group's streams, which all miss about as much, people know this one best.
    const double weight = stream.rate.name == "ATTITUDE" ? 1.2 : 1;
    const double missing = weight * (*stream.rate.requested_hz - stream.rate.achieved_hz);
    if (missing <= most_missing) continue;
    most_missing = missing;
    found = &stream;
  }
  return found;
}

std::string shortfall_text(const std::vector<Tally>& tallies, Problem& finding) {
  const Tally* stream = slowest(tallies);
  if (stream == nullptr) return {};
  finding.figures.push_back({"requested_hz", *stream->rate.requested_hz});
  finding.figures.push_back({"achieved_hz", stream->rate.achieved_hz});
  finding.messages.push_back(stream->rate.name);
  return fmt::format("{} is asked for at {} Hz and arrives at {}. ", stream->rate.name,
                     hz_text(*stream->rate.requested_hz), hz_text(stream->rate.achieved_hz));
}

std::string fit_streams(Examination& exam, const Periods& periods, double capacity,
                        Problem& finding) {
  std::vector<Tally> tallies = exam.chart.tally(periods);
  if (slowest(tallies) != nullptr) {
    double demand = 0;
    for (const Tally& stream : tallies) demand += load_of(stream, wanted_hz(stream));
    finding.figures.push_back({"demand_bytes_per_s", demand});
    finding.summary += fmt::format(" The streams want {:.0f} B/s.", demand);
  }
  double load = fit_into(tallies, usable_share * capacity);
  if (load < wasteful_share * capacity) load = fit_into(tallies, stretched_share * capacity);
  finding.figures.push_back({"fitting_bytes_per_s", load});

  exam.diagnosis.streams.clear();
  for (const Tally& stream : tallies) exam.diagnosis.streams.push_back(stream.rate);

  std::erase_if(tallies, [](const Tally& stream) { return wanted_hz(stream) == 0; });
  if (tallies.empty()) return "Turn off messages that you do not need";
  std::stable_sort(tallies.begin(), tallies.end(), [](const Tally& a, const Tally& b) {
    return wanted_hz(a) * a.frame_size > wanted_hz(b) * b.frame_size;
  });
  std::vector<std::string> rates;
  std::set<double> distinct;
  for (const Tally& stream : tallies) {
    distinct.insert(*stream.rate.fitting_hz);
    rates.push_back(fmt::format("{} {} Hz", stream.rate.name, hz_text(*stream.rate.fitting_hz)));
  }
  if (distinct.size() == 1 && rates.size() > 1) {
    return fmt::format("Ask for every stream at {} Hz or less", hz_text(*distinct.begin()));
  }
  return "Ask for the rates that fit (" + list_text(rates) + ")";
}

}  // namespace mavloom::monitor
