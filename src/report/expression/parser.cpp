#include <fmt/core.h>

#include <initializer_list>
#include <numbers>
#include <utility>

#include "mavloom/base/text.hpp"
#include "report/expression/near_name.hpp"
#include "report/expression/scanner.hpp"
#include "report/expression/spelling.hpp"
#include "report/expression/syntax.hpp"

//     comparison = sum [("<" | "<=" | ">" | ">=" | "==" | "!=") sum]
//     sum        = product {("+" | "-") product}
//     product    = signed {("*" | "/" | "%") signed}
//     signed     = ("+" | "-") signed | primary ["^" signed]
//     primary    = number | name | name "(" comparison {"," comparison} ")" | "(" comparison ")"

namespace mavloom::reports {
namespace {

std::string arguments_wanted_by(const ExpressionFunction& function) {
  if (function.kind == ExpressionFunction::Kind::of_quaternion)
    return "the name of a quaternion, or its w, x, y and z";
  if (function.kind == ExpressionFunction::Kind::smoothing)
    return "what to smooth, and then perhaps over how many seconds";
  if (function.max_arguments == 1) return "one argument";
  return fmt::format("{} arguments{}", function.min_arguments,
                     function.max_arguments > function.min_arguments ? " or more" : "");
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : scanner_(text) {}

  Result<std::vector<ExpressionTerm>> parse() && {
    comparison();
    if (const std::size_t position = scanner_.position(); scanner_.take(")"))
      scanner_.reject(position, "this ')' closes no '('");
    if (!scanner_.is_at_end()) scanner_.reject_next("an operator");
    if (const auto& error = scanner_.error()) return fail(*error);
    return std::move(terms_);
  }

 private:
  // Reads one of the operators and what follows it, if one comes next.
  bool operation(std::initializer_list<std::string_view> symbols,
                 void (ExpressionParser::*right_side)()) {
    const std::size_t position = scanner_.position();
    for (const std::string_view symbol : symbols) {
      if (!scanner_.take(symbol)) continue;
      (this->*right_side)();
      terms_.push_back({position, FunctionCall{find_expression_function(symbol), 2}});
      return true;
    }
    return false;
  }

  void comparison() {
    const auto compare = [&] {
      return operation({"<=", ">=", "==", "!=", "<", ">", "="}, &ExpressionParser::sum);
    };
    sum();
    if (!compare()) return;
    if (const std::size_t position = scanner_.position(); compare())
      scanner_.reject(position, "comparisons cannot be chained; write (a < b) * (b < c)");
  }

  void sum() {
    product();
    while (operation({"+", "-"}, &ExpressionParser::product)) {
    }
  }

  void product() {
    signed_power();
    while (operation({"*", "/", "%"}, &ExpressionParser::signed_power)) {
    }
  }

  // Every recursion of the grammar passes through here.
  void signed_power() {
    const std::size_t position = scanner_.position();
    if (depth_ > max_expression_nesting) {
      return scanner_.reject(position, fmt::format("an expression may be nested at most {} deep",
                                                   max_expression_nesting));
    }
    ++depth_;
    if (scanner_.take("-")) {
      signed_power();
      terms_.push_back({position, FunctionCall{find_expression_function(negation_name), 1}});
    } else if (scanner_.take("+")) {
      signed_power();
    } else {
      primary();
      operation({"^", "**"}, &ExpressionParser::signed_power);
    }
    --depth_;
  }

  void primary() {
    const std::size_t position = scanner_.position();
    if (scanner_.take("(")) {
      comparison();
      if (!scanner_.take(")")) scanner_.reject_next("')'");
    } else if (scanner_.is_at_number()) {
      terms_.push_back({position, scanner_.number()});
    } else if (scanner_.is_at_name()) {
      name_or_call(position);
    } else {
      scanner_.reject_next("a field, a signal or a number");
    }
  }

  void name_or_call(std::size_t position) {
    WrittenName name = scanner_.name();
    const bool is_word = !name.field && !name.instance && !name.sender && !name.type_ordinal;
    if (is_word && scanner_.take("(")) {
      call(position, name.type);
    } else if (is_word && base::equal_ignoring_case(name.type, "pi")) {
      terms_.push_back({position, std::numbers::pi});
    } else {
      terms_.push_back({position, std::move(name)});
    }
  }

  void call(std::size_t position, const std::string& name) {
    const ExpressionFunction* function = find_expression_function(name);
    if (function == nullptr) return reject_function(position, name);
    std::size_t count = 0;
    if (!scanner_.take(")")) {
      do {
        comparison();
        ++count;
      } while (scanner_.take(","));
      if (!scanner_.take(")")) scanner_.reject_next("')'");
    }
    bool fits = count >= function->min_arguments && count <= function->max_arguments;
    if (fits && function->kind == ExpressionFunction::Kind::of_quaternion && !scanner_.error()) {
      const bool is_one_name =
          count == 1 && std::holds_alternative<WrittenName>(terms_.back().content);
      fits = is_one_name || count == function->max_arguments;
    }
    if (!fits) {
      scanner_.reject(position,
                      fmt::format("{} takes {}", spell_type(name), arguments_wanted_by(*function)));
    }
    terms_.push_back({position, FunctionCall{function, count}});
  }

  void reject_function(std::size_t position, const std::string& name) {
    NearName near(name);
    for (const ExpressionFunction& function : expression_functions()) {
      if (is_name_character(function.name.front())) near.consider(function.name, function.name);
    }
    scanner_.reject(position,
                    fmt::format("there is no function {}{}", spell_type(name), near.question()));
  }

  ExpressionScanner scanner_;
  std::vector<ExpressionTerm> terms_;
  std::size_t depth_ = 0;
};

}  // namespace

Result<std::vector<ExpressionTerm>> parse_expression(std::string_view text) {
  return ExpressionParser(text).parse();
}

}  // namespace mavloom::reports
