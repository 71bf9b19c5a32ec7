#include "report/exact_parts.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

namespace mavloom::reports {
namespace {

// How far the exact parts reach to either side: first the inner seconds, and then the outer.
constexpr double exact_reaches_s[] = {2, 10};

// These are what a point and a record take in the report's JSON, at the upper end of what real logs
// need. A record is written as hexadecimal digits and again as the texts of its fields.
constexpr std::size_t json_bytes_per_point = 40;
constexpr std::size_t json_bytes_per_record = 24;
constexpr std::size_t json_bytes_per_record_byte = 6;

struct KeyMoment {
  std::size_t flight;
  analysis::Span span;
};

KeyMoment onset_of(const analysis::Cause& cause) {
  return {cause.flight, {cause.onset - cause.onset_uncertainty, cause.onset}};
}

// Each loss of control, the impact, and the end of records that stop in the air.
void add_accidents(const analysis::Flight& flight, std::size_t index, std::vector<KeyMoment>& all) {
  using enum analysis::PhaseKind;
  for (const auto& [kind, span] : flight.phases) {
    if (kind == upset || kind == down) all.push_back({index, {span.begin, span.begin}});
  }
  // An impact that ends the flight leaves no time for a phase.
  const bool is_down = !flight.phases.empty() && flight.phases.back().kind == down;
  if (flight.outcome >= analysis::Outcome::log_stops && !is_down)
    all.push_back({index, {flight.armed.end, flight.armed.end}});
}

// The first cause of each flight, and apart from those the accidents and the other causes.
std::vector<std::vector<KeyMoment>> moments_by_rank(const analysis::Report& report) {
  std::vector<KeyMoment> first;
  std::vector<KeyMoment> others;
  for (std::size_t i = 0; i < report.flights.size(); ++i)
    add_accidents(report.flights[i], i, others);
  std::set<std::size_t> flights_seen;
  for (const analysis::Cause& cause : report.causes) {
    const analysis::Flight& flight = report.flights[cause.flight];
    if (!flights_seen.insert(cause.flight).second) continue;
    for (const analysis::Cause& each : flight.causes)
      (&each == &flight.causes.front() ? first : others).push_back(onset_of(each));
  }
  return {first, others};
}

// The signals that a cause's rules judge or that come from the records it quotes, in all instances.
std::set<std::string_view> cited_signal_ids(const analysis::Flight& flight) {
  std::set<std::string_view> ids;
  std::set<std::string_view> messages;
  const auto add = [&](const analysis::Argument& argument) {
    if (const auto* rule = flight.rule(argument.rule, argument.instance)) ids.insert(rule->signal);
    for (const analysis::Evidence& quote : argument.evidence) messages.insert(quote.message);
  };
  for (const analysis::Cause& cause : flight.causes) {
    std::ranges::for_each(cause.supporting, add);
    std::ranges::for_each(cause.against, add);
  }
  for (const analysis::Signal& signal : flight.signal_list) {
    if (messages.contains(signal.origin.message)) ids.insert(signal.id);
  }
  return ids;
}

void add_merged(std::vector<analysis::Span>& spans, analysis::Span added) {
  const auto overlaps = [added](analysis::Span span) {
    return span.begin <= added.end && added.begin <= span.end;
  };
  for (const analysis::Span& span : spans) {
    if (overlaps(span)) added = {std::min(added.begin, span.begin), std::max(added.end, span.end)};
  }
  std::erase_if(spans, overlaps);
  spans.insert(std::ranges::upper_bound(spans, added.begin, {}, &analysis::Span::begin), added);
}

class ExactPartsChooser {
 public:
  ExactPartsChooser(const analysis::Report& report, std::size_t max_bytes)
      : report_(report), bytes_left_(max_bytes) {
    for (const analysis::Flight& flight : report.flights)
      cited_.push_back(cited_signal_ids(flight));
  }

  void add_what_fits(const KeyMoment& moment, double reach_s, bool of_cited_signals) {
    for (const analysis::Signal& signal : report_.flights[moment.flight].signal_list) {
      if (cited_[moment.flight].contains(signal.id) == of_cited_signals)
        add_if_it_fits(signal, {moment.span.begin - reach_s, moment.span.end + reach_s});
    }
  }

  ExactParts finish() { return std::move(parts_); }

 private:
  void add_if_it_fits(const analysis::Signal& signal, analysis::Span span) {
    const std::span<const double> times = signal.points.times();
    const std::size_t first = std::ranges::lower_bound(times, span.begin) - times.begin();
    const std::size_t stop = std::ranges::upper_bound(times, span.end) - times.begin();
    ExactParts::OfSignal& part = parts_.by_signal[&signal];
    std::vector<std::size_t> added;
    std::size_t bytes = 0;
    for (std::size_t i = first - (first > 0 ? 1 : 0); i <= stop && i < times.size(); ++i) {
      if (part.points.contains(i)) continue;
      const analysis::Point point = signal.points[i];
      added.push_back(i);
      bytes += json_bytes_per_point;
      if (!parts_.records.contains({signal.origin.file, point.offset}))
        bytes += json_bytes_per_record + json_bytes_per_record_byte * point.length;
      if (bytes > bytes_left_) return;
    }
    bytes_left_ -= bytes;
    add_merged(part.spans, span);
    part.points.insert(added.begin(), added.end());
    for (const std::size_t i : added)
      parts_.records.emplace(signal.origin.file, signal.points.offset(i));
  }

  const analysis::Report& report_;
  std::vector<std::set<std::string_view>> cited_;  // For each flight.
  std::size_t bytes_left_;
  ExactParts parts_;
};

}  // namespace

void add_points_for_exact_parts(analysis::Report& report) {
  std::set<std::size_t> flights;
  for (const std::vector<KeyMoment>& moments : moments_by_rank(report)) {
    for (const KeyMoment& moment : moments) flights.insert(moment.flight);
  }
  for (const std::size_t flight : flights)
    report.flights[flight].signal_list = report.signals_with_points(flight);
}

ExactParts choose_exact_parts(const analysis::Report& report, std::size_t max_bytes) {
  ExactPartsChooser chooser(report, max_bytes);
  const auto ranks = moments_by_rank(report);
  for (const double reach_s : exact_reaches_s) {
    for (const bool of_cited_signals : {true, false}) {
      for (const std::vector<KeyMoment>& moments : ranks) {
        for (const KeyMoment& moment : moments)
          chooser.add_what_fits(moment, reach_s, of_cited_signals);
      }
    }
  }
  return chooser.finish();
}

}  // namespace mavloom::reports
