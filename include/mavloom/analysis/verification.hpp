#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/base/result.hpp"

// Checks a report that was stored as JSON against the logs that it was made from:
//
//     const auto result = analysis::parse_stored_report(json).and_then(
//         [&](const analysis::StoredReport& report) { return analysis::verify_report(report, logs);
//         });
//     if (result && result->is_confirmed()) …
//
// This confirms that the logs are the same and hold the quoted values. It does not judge the flight
// again, so it says nothing about the states of rules or the causes.

namespace mavloom::analysis {

/// What a stored report claims about its logs.
struct StoredReport {
  /// The most JSON that a caller should read from a file. Parsing takes several times its size.
  static constexpr std::size_t max_json_bytes = std::size_t{256} << 20U;

  struct QuotedLog {
    std::string name;
    std::string sha256;
    std::vector<Evidence> evidence;  ///< Every value quoted from this log, without its time.
  };

  std::vector<QuotedLog> logs;  ///< In the order of `Report::files`.
};

/// Reads one report as `to_json` writes it. The error says what else the text is.
Result<StoredReport> parse_stored_report(std::string_view json);

struct Verification {
  struct WrongQuote {
    Evidence evidence;
    std::string reason;
  };

  struct CheckedLog {
    std::string name;  ///< Of the `Input` that was compared.
    bool has_same_sha256 = false;
    std::size_t quote_count = 0;
    std::vector<WrongQuote> wrong_quotes;
  };

  std::vector<CheckedLog> logs;  ///< In the report's order.

  /// Whether there is a log, every log is the same, and every quoted value is right.
  bool is_confirmed() const;
};

/// `logs` may come in any order, as they are paired with the report's by SHA-256. A log of the
/// report that none matches is compared with the one in its position. It fails if the numbers of
/// logs differ, or if a log changes meanwhile.
Result<Verification> verify_report(const StoredReport& report, std::span<const Input> logs);

/// A line for each log, and for its first 20 wrong quotes. It is safe to show in a terminal.
std::string to_text(const Verification& verification);

}  // namespace mavloom::analysis
