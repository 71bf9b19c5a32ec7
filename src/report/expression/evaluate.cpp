#include "report/expression/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "report/expression/over_time.hpp"
#include "report/expression/syntax.hpp"

namespace mavloom::reports {
namespace {

using CallKind = ExpressionFunction::Kind;

constexpr double default_smoothing_s = 1;

// Like the terms, the steps are in postfix order. Their names have been looked up.
using ExpressionStep = std::variant<double, Series, FunctionCall>;

// A missing reading stays missing through every function, even one such as `max` or `x ^ 0`.
double apply_function(const ExpressionFunction& function, std::span<const double> arguments) {
  const bool has_readings =
      std::ranges::all_of(arguments, [](double each) { return std::isfinite(each); });
  return has_readings ? function.compute(arguments) : std::nan("");
}

// Turns terms into steps, and finds all that is wrong with them. Parts that hold only numbers are
// computed here, so each becomes one step.
class ExpressionBinder {
 public:
  explicit ExpressionBinder(const NameScope& scope) : scope_(scope) {}

  Result<> bind(std::span<const ExpressionTerm> terms) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const auto* next =
          i + 1 < terms.size() ? std::get_if<FunctionCall>(&terms[i + 1].content) : nullptr;
      const bool names_quaternion = next != nullptr && next->argument_count == 1 &&
                                    next->function->kind == CallKind::of_quaternion;
      const Result<> added = add(terms[i], names_quaternion);
      if (!added) return fail(expression_error(terms[i].position, added.error().message));
    }
    if (!base_) {
      return fail(
          expression_error(1, "an expression needs a field or a signal to give it its times"));
    }
    if (steps_.size() > 1 && steps_.size() * longest_ > max_expression_steps) {
      return fail(
          ErrorCode::invalid_argument,
          fmt::format("{} terms are too many for {} records: their product may be at most {}",
                      steps_.size(), longest_, max_expression_steps));
    }
    base_->description.unit = units_.back().unit;
    return {};
  }

  std::span<const ExpressionStep> steps() const { return steps_; }
  const CurveDescription& description() const { return base_->description; }

 private:
  Result<> add(const ExpressionTerm& term, bool names_quaternion) {
    if (const auto* call = std::get_if<FunctionCall>(&term.content)) return add_call(*call);
    if (const auto* number = std::get_if<double>(&term.content)) {
      add_number(*number);
      return {};
    }
    const auto& name = std::get<WrittenName>(term.content);
    if (!names_quaternion)
      return look_up_name(name, scope_).map([&](const ExpressionCurve& one) { add_curve(one); });
    return look_up_quaternion(name, scope_).map([&](const std::vector<ExpressionCurve>& parts) {
      for (const ExpressionCurve& part : parts) add_curve(part);
    });
  }

  void add_number(double number) {
    steps_.emplace_back(number);
    units_.push_back({.is_number = true});
  }

  void add_curve(const ExpressionCurve& curve) {
    steps_.emplace_back(curve.series);
    units_.push_back({curve.description.unit});
    longest_ = std::max<std::uint64_t>(longest_, curve.series.size());
    if (!base_) base_ = curve;
    if (!curve.series.shares_records_with(base_->series)) return;
    std::vector<std::string>& fields = base_->description.fields;
    for (const std::string& field : curve.description.fields) {
      if (std::ranges::count(fields, field) == 0) fields.push_back(field);
    }
  }

  Result<> add_call(FunctionCall call) {
    const ExpressionFunction& function = *call.function;
    if (function.kind == CallKind::smoothing && call.argument_count == 1)
      add_number(default_smoothing_s);
    if (function.kind != CallKind::pointwise) call.argument_count = function.max_arguments;
    const std::span<const ArgumentUnit> arguments = std::span(units_).last(call.argument_count);
    if (function.compute == nullptr && arguments.front().is_number) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("{} needs a field or a signal, and not a number", function.name));
    }
    if (function.kind == CallKind::smoothing &&
        (!arguments.back().is_number || std::get<double>(steps_.back()) <= 0))
      return fail(ErrorCode::invalid_argument, "the seconds of smooth must be a number above 0");
    const bool has_only_numbers = std::ranges::all_of(arguments, &ArgumentUnit::is_number);
    std::string unit = function.unit_of(arguments);
    units_.resize(units_.size() - call.argument_count);
    if (has_only_numbers) return fold(call);
    steps_.emplace_back(call);
    units_.push_back({std::move(unit)});
    return {};
  }

  Result<> fold(const FunctionCall& call) {
    std::vector<double> numbers;
    for (const ExpressionStep& step : std::span(steps_).last(call.argument_count))
      numbers.push_back(std::get<double>(step));
    const double result = apply_function(*call.function, numbers);
    if (!std::isfinite(result))
      return fail(ErrorCode::invalid_argument, "this gives no finite number");
    steps_.resize(steps_.size() - call.argument_count);
    add_number(result);
    return {};
  }

  const NameScope& scope_;
  std::vector<ExpressionStep> steps_;
  std::vector<ArgumentUnit> units_;  // One for each value that awaits its function.
  std::optional<ExpressionCurve> base_;
  std::uint64_t longest_ = 0;
};

// The steps give one value, hold a series, and call only functions of one point.
Series compute_pointwise(std::span<const ExpressionStep> steps) {
  const Series* base = nullptr;
  std::vector<SeriesSampler> samplers;
  for (const ExpressionStep& step : steps) {
    const auto* series = std::get_if<Series>(&step);
    if (series == nullptr) continue;
    if (base == nullptr) base = series;
    samplers.emplace_back(*series, *base);
  }
  if (steps.size() == 1) return *base;
  std::vector<double> values(base->size());
  std::vector<double> stack(steps.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t height = 0;
    auto sampler = samplers.begin();
    for (const ExpressionStep& step : steps) {
      if (const auto* call = std::get_if<FunctionCall>(&step)) {
        height -= call->argument_count;
        stack[height] = apply_function(*call->function, {&stack[height], call->argument_count});
      } else {
        const auto* number = std::get_if<double>(&step);
        stack[height] = number != nullptr ? *number : (sampler++)->at(i);
      }
      ++height;
    }
    values[i] = stack.front();
  }
  return base->with_values(std::move(values));
}

// A function that looks along time is computed at its own argument's records, and then takes part
// in the rest as if it were a field.
Series compute_steps(std::span<const ExpressionStep> steps) {
  std::vector<ExpressionStep> pending;
  std::vector<std::size_t> value_begins;  // Where in `pending` the steps of each open value begin.
  for (const ExpressionStep& step : steps) {
    const auto* call = std::get_if<FunctionCall>(&step);
    if (call == nullptr) {
      value_begins.push_back(pending.size());
    } else {
      value_begins.resize(value_begins.size() - (call->argument_count - 1));
    }
    if (call == nullptr || call->function->compute != nullptr) {
      pending.push_back(step);
      continue;
    }
    std::optional<double> window_s;
    if (call->function->kind == CallKind::smoothing) {
      window_s = std::get<double>(pending.back());
      pending.pop_back();
    }
    const Series argument = compute_pointwise(std::span(pending).subspan(value_begins.back()));
    pending.resize(value_begins.back());
    pending.emplace_back(argument.with_values(window_s ? moving_mean_of(argument, *window_s)
                                                       : derivative_of(argument)));
  }
  return compute_pointwise(pending);
}

}  // namespace

Result<ExpressionCurve> evaluate_expression(std::string_view text, const NameScope& scope) {
  ExpressionBinder binder(scope);
  return parse_expression(text)
      .and_then([&](const std::vector<ExpressionTerm>& terms) { return binder.bind(terms); })
      .map([&] { return ExpressionCurve{compute_steps(binder.steps()), binder.description()}; });
}

}  // namespace mavloom::reports
