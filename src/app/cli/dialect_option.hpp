#pragma once

#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "mavloom/dialect/dialect.hpp"

namespace mavloom::app {

/// `--dialect XML`, as every command that decodes messages takes it.
class DialectOption {
 public:
  void declare(Arguments& arguments);

  /// The built-in messages, and those of the files given.
  Result<dialect::Dialect> load() const;

  bool given() const { return !paths_.empty(); }

 private:
  std::vector<std::string> paths_;
};

}  // namespace mavloom::app
