#pragma once

#include "app/cli/command.hpp"
#include "mavloom/log/selection.hpp"

namespace mavloom::app {

/// The options by which `dump`, `export` and `cut` choose records.
class SelectionOptions {
 public:
  void declare(Arguments& arguments);
  Result<> check() const;
  const log::Selection& selection() const { return selection_; }

 private:
  log::Selection selection_;
};

/// Warns of each type and field that was asked for, and that no record had.
void warn_of_unmatched(const log::Unmatched& unmatched);

}  // namespace mavloom::app
