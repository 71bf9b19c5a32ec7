#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace mavloom::reports {

/// What is known of a function's argument before anything is computed.
struct ArgumentUnit {
  std::string unit;  ///< It is empty if it is unknown.
  bool is_number = false;
};

/// An operator or a function of an expression.
struct ExpressionFunction {
  enum class Kind : std::uint8_t {
    pointwise,
    of_quaternion,  ///< It is pointwise, and the name of an array may stand for its four arguments.
    derivative,
    smoothing,
  };

  std::string_view name;
  std::size_t min_arguments = 1;
  std::size_t max_arguments = 1;
  /// Every argument is finite. It is null for the two kinds that look along time.
  double (*compute)(std::span<const double> arguments) = nullptr;
  /// It gives no unit unless it is certain of it.
  std::string (*unit_of)(std::span<const ArgumentUnit> arguments) = nullptr;
  Kind kind = Kind::pointwise;
};

/// The name of the operator that changes the sign, which no one can type.
inline constexpr std::string_view negation_name = "(-)";

std::span<const ExpressionFunction> expression_functions();

/// By an operator's symbol or a function's name, in any case. It is null if there is none.
const ExpressionFunction* find_expression_function(std::string_view name);

}  // namespace mavloom::reports
