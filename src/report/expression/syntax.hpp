#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/wire/address.hpp"
#include "report/expression/functions.hpp"

namespace mavloom::reports {

inline constexpr std::size_t max_expression_characters = 2000;
inline constexpr std::size_t max_expression_nesting = 32;

/// A field or a signal as it was written: `type[instance]@sender#type_ordinal.field#field_ordinal`.
/// The id of a signal is cut at its first dot, into `type` and `field`.
struct WrittenName {
  std::string type;
  std::optional<std::string> instance;
  std::optional<wire::Address> sender;
  std::optional<std::size_t> type_ordinal;
  std::optional<std::string> field;
  std::size_t field_ordinal = 1;
};

/// It takes its arguments from the values of the terms before it.
struct FunctionCall {
  const ExpressionFunction* function = nullptr;
  std::size_t argument_count = 0;
};

struct ExpressionTerm {
  std::size_t position = 0;  ///< In characters of the text, from 1.
  std::variant<double, WrittenName, FunctionCall> content;
};

/// Gives the terms in postfix order, so that nothing after the parser needs recursion. It fails
/// with `invalid_argument`, also past the limits above.
Result<std::vector<ExpressionTerm>> parse_expression(std::string_view text);

/// An `invalid_argument` that says where the fault is.
Error expression_error(std::size_t position, std::string_view reason);

}  // namespace mavloom::reports
