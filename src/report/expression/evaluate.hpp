#pragma once

#include <cstdint>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "report/expression/names.hpp"

namespace mavloom::reports {

/// An expression's terms, times the records of its longest field, may be at most this.
inline constexpr std::uint64_t max_expression_steps = 200'000'000;

/// Computes an expression at every record of its first field or signal. docs/expressions.md gives
/// the language. It fails with `invalid_argument`, and then before it has computed anything.
Result<ExpressionCurve> evaluate_expression(std::string_view text, const NameScope& scope);

}  // namespace mavloom::reports
