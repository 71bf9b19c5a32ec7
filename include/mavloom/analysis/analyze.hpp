#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/autopilot/metadata.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::analysis {

struct RuleDefinition {
  std::string_view id;
  std::string_view title;
  std::string_view unit;
  bool is_lower_limit = false;
  std::optional<double> threshold;  ///< Empty if the log gives it, or the rule has none.
  double hold = 0;                  ///< In seconds.
  std::string_view source;
};

std::vector<RuleDefinition> rule_definitions();

/// Replaces a rule's threshold, in the rule's unit, or its hold time, in seconds.
struct RuleOverride {
  std::string rule;
  std::optional<double> threshold;
  std::optional<double> hold;
};

/// Fails for a rule that does not exist, or a value that it cannot take.
[[nodiscard]] Result<> check_override(const RuleOverride& change);

struct Options {
  std::vector<RuleOverride> overrides;
  /// Lets the passes over one large log run side by side, on threads that end with the call.
  bool use_threads = true;
  /// Without it, a log of several flights or sessions takes far less memory, as its signals are
  /// left without their points. `Report::signals_with_points` gives them all the same.
  bool keeps_points = true;
};

struct Input {
  log::Reader reader;
  std::string name;  ///< For the report only.
  /// For the words of events whose metadata a tlog only names. No verdict depends on it.
  autopilot::MetadataLookup find_metadata{};
};

inline constexpr std::size_t max_flights = 2000;

/// Finds the flights in a log, judges each by every rule, and ranks the causes.
///
///     const auto reader = log::Reader::open("flight.bin");
///     if (!reader) return complain(reader.error());
///     const auto report = analysis::analyze({*reader, "flight.bin"});
///     if (!report) return complain(report.error());
///     for (const analysis::Cause& cause : report->causes) …
///
/// It fails for a bad override, if the log changes, without the memory, or past `log::max_sessions`
/// or `max_flights`.
Result<Report> analyze(const Input& log, const Options& options = {});

/// The same for a tlog and the on-board log of one flight, in either order, joined on boot time.
/// It also fails if they are not one of each, or share no boot.
Result<Report> analyze_joined(const Input& first, const Input& second, const Options& options = {});

/// The SHA-256 of a log, as `ReportFile::sha256` has it. Empty if the log changes or cannot be
/// read.
std::string sha256_of(const log::Reader& reader);

struct Mismatch {
  std::size_t index = 0;  ///< In the evidence given.
  std::string reason;
};

/// Reads each range again, and lists the evidence whose record, field or value is not as quoted.
/// If the log changes meanwhile, none is confirmed.
std::vector<Mismatch> verify(std::span<const Evidence> evidence, const log::Reader& reader);

}  // namespace mavloom::analysis
