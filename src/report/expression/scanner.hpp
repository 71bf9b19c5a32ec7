#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "report/expression/syntax.hpp"

namespace mavloom::reports {

/// Reads the symbols, numbers and names of an expression. It keeps the first error, and is then at
/// its end, so that every loop over it stops.
class ExpressionScanner {
 public:
  /// Outside quotes, typographic signs and spaces are read as their plain forms.
  explicit ExpressionScanner(std::string_view text);

  const std::optional<Error>& error() const { return error_; }
  void reject(std::size_t position, std::string_view reason);
  /// Rejects what comes next, since `wanted` should have.
  void reject_next(std::string_view wanted);

  /// All of these but `number` and `name` first pass over spaces.
  std::size_t position();
  bool is_at_end();
  bool take(std::string_view symbol);
  bool is_at_number();
  bool is_at_name();
  double number();
  WrittenName name();

 private:
  char peek(std::size_t ahead = 0) const;
  void skip_spaces();
  bool take_adjacent(char symbol);
  std::string word();
  std::string quoted_text();
  std::string name_part();
  std::string index_in_brackets();
  std::size_t integer(std::string_view wanted, std::size_t min, std::size_t max);

  std::string plain_;
  std::vector<std::size_t> positions_;  ///< Of each byte of `plain_`, and then of the end.
  std::size_t next_ = 0;
  std::optional<Error> error_;
};

}  // namespace mavloom::reports
