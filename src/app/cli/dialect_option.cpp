#include "app/cli/dialect_option.hpp"

namespace mavloom::app {

void DialectOption::declare(Arguments& arguments) {
  arguments.texts("--dialect", "XML", paths_, "Add the messages of your own dialect");
}

Result<dialect::Dialect> DialectOption::load() const {
  if (!given()) return dialect::Dialect::builtin();
  return dialect::Dialect::load(paths_);
}

}  // namespace mavloom::app
