#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/node/shaping.hpp"

namespace mavloom::app {

struct BudgetLine {
  const dialect::Message* message = nullptr;
  std::optional<wire::Address> source;  ///< Known only from a log.
  node::StreamRate rate;
  double frame_bytes = 0;
  double fitting_hz = 0;

  /// A stream of each sample costs what its source makes it cost.
  bool has_rate() const { return rate.hz != schedule::each_sample; }
  double bytes_per_s() const { return has_rate() ? rate.hz * frame_bytes : 0; }
};

struct BudgetFraming {
  bool is_signed = false;
  bool is_v1 = false;
};

/// Whether ArduPilot sends it on an ordinary vehicle when its stream group is asked for.
bool is_usual_in_its_group(const dialect::Message& message);

/// With every field in use, so that no frame is longer.
std::vector<BudgetLine> lines_of_rates(const node::StreamRates& rates,
                                       const dialect::Dialect& dialect, BudgetFraming framing);

/// What vehicles sent in a tlog, at its mean rate and size. Transfers are left out, and so are
/// stations and radios.
Result<std::vector<BudgetLine>> lines_of_tlog(const std::string& path,
                                              const dialect::Dialect& dialect,
                                              BudgetFraming framing);

struct BudgetPlan {
  std::vector<BudgetLine> lines;  ///< The dearest first.
  double capacity = 0;
  double total = 0;
  double fitted_total = 0;
  bool fits = false;
  /// False if what cannot be slowed is already too much.
  bool can_fit = false;
  /// Messages of a group that was named, which few vehicles send.
  std::vector<std::string_view> not_counted;
};

/// The fitted rates are those that the scheduler would give.
BudgetPlan plan_budget(std::vector<BudgetLine> lines, double capacity);

}  // namespace mavloom::app
