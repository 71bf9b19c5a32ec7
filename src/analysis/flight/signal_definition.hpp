#pragma once

#include <string_view>
#include <utility>

namespace mavloom::analysis {

/// Names a value over time, in one unit whatever the log's format. Each is a constant in the
/// namespace `signals`, and code refers to that constant. The id is only for the report.
struct SignalDefinition {
  std::string_view id;
  std::string_view unit;
  /// Set if a subject computes this signal: the one whose absence from a log is to be reported.
  const SignalDefinition* computed_from = nullptr;

  /// The signal that must be logged for this one to exist, which may be itself.
  constexpr const SignalDefinition& logged_basis() const {
    return computed_from == nullptr ? *this : computed_from->logged_basis();
  }
};

/// A signal of one sensor. A definition alone means instance 0: the first, or the one in use.
struct SignalKey {
  constexpr SignalKey(const SignalDefinition& of_signal, int of_instance = 0)
      : definition(&of_signal), instance(of_instance) {}

  /// Keys sort as the report lists the signals.
  friend bool operator<(const SignalKey& a, const SignalKey& b) {
    return std::pair(a.definition->id, a.instance) < std::pair(b.definition->id, b.instance);
  }

  const SignalDefinition* definition;
  int instance;
};

}  // namespace mavloom::analysis
