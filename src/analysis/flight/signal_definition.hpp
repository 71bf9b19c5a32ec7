#pragma once

#include <array>
#include <functional>
#include <string_view>

namespace mavloom::analysis {

/// Names a value over time, in one unit whatever the log's format. Each is a constant in the
/// namespace `signals`, and code refers to that constant. The id is only for the report.
struct SignalDefinition {
  std::string_view id;
  std::string_view unit;
  /// Set if a subject computes this signal: the one whose absence from a log is to be reported.
  const SignalDefinition* computed_from = nullptr;
  /// Logged signals of other messages that it cannot be computed without. Either may be null.
  std::array<const SignalDefinition*, 2> also_needs{};

  /// The signal that must be logged for this one to exist, which may be itself.
  constexpr const SignalDefinition& logged_basis() const {
    return computed_from == nullptr ? *this : computed_from->logged_basis();
  }
};

/// A signal of one sensor. A definition alone means instance 0: the first, or the one in use.
struct SignalKey {
  constexpr SignalKey(const SignalDefinition& of_signal, int of_instance = 0)
      : definition(&of_signal), instance(of_instance) {}

  /// The instances of one signal sort together. The order of signals means nothing.
  friend bool operator<(const SignalKey& a, const SignalKey& b) {
    return a.definition == b.definition ? a.instance < b.instance
                                        : std::less()(a.definition, b.definition);
  }

  const SignalDefinition* definition;
  int instance;
};

}  // namespace mavloom::analysis
