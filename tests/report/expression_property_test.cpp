#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <random>
#include <span>
#include <string>

#include "mavloom/log/writers.hpp"
#include "report/expression/evaluate.hpp"
#include "report/expression/spelling.hpp"
#include "report/plotted_log.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t formula_records = 6;
using FormulaValues = std::array<double, formula_records>;

// A random expression, with the values that it must have.
struct Formula {
  std::string text;
  int precedence = 0;  // It is 0 for a sum, 1 for a product and 2 for what binds tighter.
  FormulaValues values{};
};

class FormulaMaker {
 public:
  explicit FormulaMaker(std::span<const Formula> fields) : fields_(fields) {}

  Formula make(int depth) {
    if (depth == 0) return fields_[random_() % fields_.size()];
    const Formula a = make(depth - 1);
    const Formula b = random_() % 4 == 0 ? number() : make(static_cast<int>(random_() % depth));
    const auto combined = [&](std::string text, int precedence, auto compute) {
      Formula result{std::move(text), precedence};
      for (std::size_t i = 0; i < formula_records; ++i) {
        const bool has_readings = std::isfinite(a.values[i]) && std::isfinite(b.values[i]);
        result.values[i] = has_readings ? compute(a.values[i], b.values[i]) : std::nan("");
      }
      return result;
    };
    const auto infix = [&](const char* symbol, int precedence, auto compute) {
      return combined(within(a, precedence) + symbol + within(b, precedence + 1), precedence,
                      compute);
    };
    const auto call = [&](const char* name, auto compute) {
      return combined(fmt::format("{}({}, {})", name, a.text, b.text), 2, compute);
    };
    switch (random_() % 7) {
      case 0:
        return infix(" + ", 0, std::plus());
      case 1:
        return infix("-", 0, std::minus());
      case 2:
        return infix("*-", 1, [](double x, double y) { return x * -y; });
      case 3:
        return infix(" / ", 1, std::divides());
      case 4:
        return call("min", [](double x, double y) { return std::min(x, y); });
      case 5:
        return call("hypot", [](double x, double y) { return std::hypot(x, y); });
      default:
        return combined(fmt::format("({} < {})", a.text, b.text), 2, std::less());
    }
  }

 private:
  static std::string within(const Formula& part, int precedence) {
    return part.precedence < precedence ? '(' + part.text + ')' : part.text;
  }

  Formula number() {
    const double value = 0.25 * (random_() % 20);
    Formula formula{fmt::format("{}", value), 2};
    formula.values.fill(value);
    return formula;
  }

  std::span<const Formula> fields_;
  std::mt19937 random_{1};
};

TEST(ExpressionProperty, RandomFormulasGiveTheValuesOfTheirTrees) {
  const std::array<Formula, 3> fields{{{"A.X", 2, {1, -2, 0, 4.5, 7, -0.5}},
                                       {"A.Y", 2, {3, 3, -1, std::nan(""), 0, 8}},
                                       {"B.Z", 2, {-6, 0.25, 2, 9, 7, 0}}}};
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto a = *out.define({"A", "Qff", "TimeUS,X,Y"});
  const auto b = *out.define({"B", "Qf", "TimeUS,Z"});
  for (std::size_t i = 0; i < formula_records; ++i) {
    EXPECT_TRUE(out.write(a, {(i + 1) * 1'000'000, fields[0].values[i], fields[1].values[i]}));
    EXPECT_TRUE(out.write(b, {(i + 1) * 1'000'000, fields[2].values[i]}));
  }
  test::PlottedLog plotted(bytes);
  FormulaMaker maker(fields);
  for (int round = 0; round < 200; ++round) {
    const Formula formula = maker.make(round % 6);
    const nlohmann::json values = plotted.values(formula.text);
    for (std::size_t i = 0; i < formula_records; ++i) {
      const double expected = formula.values[i];
      ASSERT_EQ(values.at(i).is_number(), std::isfinite(expected)) << formula.text;
      if (!std::isfinite(expected)) continue;
      ASSERT_NEAR(values[i].get<double>(), expected, 1e-7 * std::abs(expected)) << formula.text;
    }
  }
}

TEST(ExpressionProperty, AnyNameReadsBackFromItsSpelling) {
  const std::array pieces{"a",  "X", "_",  "7",    ".",    "[",      "]",      "[0]",
                          "\"", "'", "\\", "x41",  " ",    "#",      "@",      "(",
                          "-",  ",", "\n", "\xff", "\xc2", "\u2212", "\u201D", "\u202E"};
  std::mt19937 random(1);
  const auto random_name = [&] {
    std::string name;
    for (std::size_t count = random() % 6; count > 0; --count)
      name += pieces[random() % pieces.size()];
    return name;
  };
  for (int round = 0; round < 1000; ++round) {
    const std::array names{random_name(), random_name(), random_name()};
    const std::string text = fmt::format("{}[{}].{}", spell_type(names[0]),
                                         spell_instance(names[1]), spell_field(names[2]));
    const auto terms = parse_expression(text);
    ASSERT_TRUE(terms) << text << ": " << terms.error().message;
    ASSERT_EQ(terms->size(), 1) << text;
    const auto& read = std::get<WrittenName>(terms->front().content);
    ASSERT_EQ((std::array{read.type, read.instance.value(), read.field.value()}), names) << text;
  }
}

TEST(ExpressionProperty, TooMuchWorkIsRefusedBeforeItIsBegun) {
  const std::vector<Point> points(110'000);
  const analysis::Flight flight{.signal_list = {{.id = "x", .points = analysis::Points(points)}}};
  std::string sum = "x";
  while (sum.size() < 1999) sum += "+1";
  const auto refused = evaluate_expression(sum, {.flights = {&flight}});
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error().message, testing::StartsWith("1999 terms are too many for 110000"));
}

}  // namespace
}  // namespace mavloom::reports
