#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "app/commands/log/condition.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::app {

/// The options by which `dump`, `export` and `cut` choose records.
class SelectionOptions {
 public:
  void declare(Arguments& arguments);
  Result<> check() const;

  /// Warns of each type and field that was asked for, and that no record had.
  void warn_of_unmatched() const;

 private:
  friend class Selection;

  struct Moment {
    std::int64_t time_us;
    bool is_absolute;
  };

  std::vector<std::string> types_;
  std::vector<std::string> excluded_;
  std::vector<wire::Address> sources_;
  std::optional<Moment> from_;
  std::optional<Moment> to_;
  std::int64_t epoch_ = -1;
  std::vector<Condition> conditions_;
  std::set<std::string> matched_;
};

/// Chooses among the records of one pass over one log, which it must all be shown, in order.
class Selection {
 public:
  explicit Selection(SelectionOptions& options) : options_(&options) {}

  /// Without a type, only its time counts.
  bool includes(const log::Record& record);

 private:
  struct Verdict {
    bool is_included = false;
    std::vector<Condition::Test> tests;
  };

  Verdict judge(const log::RecordType& type);
  void follow_clock(const log::Record& record);
  bool includes_place(const log::Record& record) const;

  SelectionOptions* options_;
  std::optional<std::int64_t> latest_us_;
  std::int64_t start_us_ = 0;  // Where the log would have begun, on the clock as it now runs.
  std::uint32_t epoch_ = 0;
  std::vector<std::optional<Verdict>> verdicts_;  // By the type's index.
};

}  // namespace mavloom::app
