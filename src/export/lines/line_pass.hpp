#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "export/lines/line_printer.hpp"
#include "mavloom/export/batching.hpp"
#include "mavloom/export/callbacks.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/selection.hpp"
#include "mavloom/log/session_stamp.hpp"

namespace mavloom::exports {

/// How the records of one type are printed, and to which output.
struct LinePlan {
  std::optional<LinePrinter> printer;  ///< Without one, they are left out.
  std::size_t output = 0;
};

/// The plans for the types of one log. Each is made when it is first needed, and never moves.
class LinePlans {
 public:
  using Planner = std::function<Result<LinePlan>(const log::RecordType&)>;

  explicit LinePlans(Planner planner) : planner_(std::move(planner)) {}

  const Result<LinePlan>& of(const log::RecordType& type) {
    if (type.index >= plans_.size()) plans_.resize(type.index + 1);
    auto& plan = plans_[type.index];
    if (!plan) plan = std::make_unique<Result<LinePlan>>(planner_(type));
    return *plan;
  }

 private:
  Planner planner_;
  std::vector<std::unique_ptr<Result<LinePlan>>> plans_;  // By the type's index.
};

struct LinePass {
  log::Selector& selector;
  log::SessionStamper& stamper;
  LinePlans& plans;
  /// Takes the next whole lines of one output.
  std::function<Result<>(std::size_t output, std::string_view text)> sink;
  DamageHandler on_damage;
  ShouldStop should_stop;
  Batching batching;
};

/// Reads the log once, and gives the lines of its selected records to the sink. The lines before an
/// error of the selector or the planner are still given. It also fails if the log changes.
Result<> write_lines(const log::Reader& reader, const LinePass& pass);

}  // namespace mavloom::exports
