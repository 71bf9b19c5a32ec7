#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/result.hpp"
#include "report/expression/syntax.hpp"
#include "report/series.hpp"
#include "report/streams.hpp"

namespace mavloom::reports {

/// What the names of an expression can mean. All of it must outlive the curves.
struct NameScope {
  std::span<const Stream> streams;
  /// Flights of the streams' session, in time order. A signal runs through all that have it.
  std::vector<const analysis::Flight*> flights;
  /// It must be replaced if the signals were left without their points.
  std::function<analysis::Points(const analysis::Flight&, const analysis::Signal&)> points_of =
      [](const analysis::Flight& /*flight*/, const analysis::Signal& own) { return own.points; };
};

struct CurveDescription {
  std::string unit;                 ///< It is empty if it is unknown.
  std::string message;              ///< The type of the records that the points lead to.
  std::vector<std::string> fields;  ///< The fields of those records that the values come from.
};

struct ExpressionCurve {
  Series series;
  CurveDescription description;
};

/// A field goes before a signal, and the same case before any other. The error says what the log
/// has in its place.
Result<ExpressionCurve> look_up_name(const WrittenName& name, const NameScope& scope);

/// The w, x, y and z of a quaternion `q`, which are `q[0]` to `q[3]`, or else `q1` to `q4`.
Result<std::vector<ExpressionCurve>> look_up_quaternion(const WrittenName& name,
                                                        const NameScope& scope);

}  // namespace mavloom::reports
