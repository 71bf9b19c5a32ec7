#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flight/session_data.hpp"

namespace mavloom::analysis {

/// What carries an aircraft: its rotors, both, or its wing.
enum class Regime : std::uint8_t { hover, transition, cruise };

/// When an aircraft was in each regime. Only a VTOL changes between them.
class Regimes {
 public:
  Regimes(const SessionData& session, Span window);

  /// In time order.
  const std::vector<Span>& spans_of(Regime regime) const {
    return spans_[static_cast<int>(regime)];
  }
  bool is_in(Regime regime, double time) const { return any_holds(spans_of(regime), time); }

 private:
  std::vector<Span> spans_[3];
};

}  // namespace mavloom::analysis
