#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/input/imu/session_tables.hpp"
#include "analysis/spectrum/segments.hpp"

namespace mavloom::analysis::spectrum {

/// The segments that a scope covers, with one selection for each `Spectrum` of its report.
struct Coverage {
  SpectrumPeriod period = SpectrumPeriod::logged;
  std::vector<Span> spans;
  std::vector<Selection> selections;
};

/// All that is kept of one session.
class SessionSpectra {
 public:
  SessionSpectra(const imu::SessionTables& tables, const Report& report, std::size_t session,
                 bool is_received);

  bool has_flight(std::size_t flight) const { return flights_.contains(flight); }
  /// The result refers to this object.
  Coverage cover(const SpectrumScope& scope) const;
  SpectrumReport analyze(const Coverage& coverage) const;

 private:
  struct FlightTimes {
    Span armed;
    std::vector<Span> flying;
    bool controller_oscillates = false;
  };

  Coverage cover(SpectrumPeriod period, std::vector<Span> spans) const;
  bool is_idling(const Segment& segment) const;
  bool is_mostly_flying(const Selection& selection) const;
  bool controller_oscillates_in(const std::vector<Span>& spans) const;
  std::string why_no_gyro_spectrum() const;
  void add_limitation(SpectrumReport& report) const;

  std::size_t index_;
  SessionReport session_;
  std::map<std::size_t, FlightTimes> flights_;
  std::vector<Channel> channels_;
  imu::SpeedSource speed_source_ = imu::SpeedSource::none;
  std::string logging_advice_;
};

}  // namespace mavloom::analysis::spectrum
