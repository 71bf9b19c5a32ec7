#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "analysis/math/series.hpp"
#include "mavloom/analysis/spectrum.hpp"

namespace mavloom::analysis {
namespace spectrum {
namespace {

constexpr std::size_t max_listed_peaks = 6;

std::string period_line(const SpectrumReport& report) {
  constexpr std::array periods = {"The chosen time", "In flight", "Armed, but not in flight",
                                  "The whole log, as no samples are from a flight"};
  return fmt::format("{}: {:.1f} s, from {:.1f} to {:.1f} s\n",
                     periods[static_cast<std::size_t>(report.period)], total_length(report.spans),
                     report.spans.front().begin, report.spans.back().end);
}

std::string heading(const Spectrum& mean) {
  constexpr std::array stages = {"before the filters", "after the filters",
                                 "the log does not tell whether filtered"};
  return fmt::format("\n{} {}, {}: {} at {:.0f} Hz, {:.1f} s in steps of {:.1f} Hz\n",
                     mean.sensor == InertialSensor::gyro ? "Gyro" : "Accelerometer", mean.instance,
                     stages[static_cast<std::size_t>(mean.stage)], mean.message, mean.rate_hz,
                     mean.sampled_s, mean.resolution_hz);
}

// The motors make a peak for each speed at which they dwell.
bool is_same_vibration(const SpectrumPeak& stronger, const SpectrumPeak& peak) {
  return stronger.kind == peak.kind && stronger.order == peak.order &&
         (peak.order > 0 || (stronger.low_hz <= peak.hz && peak.hz <= stronger.high_hz));
}

// The peaks of one vibration share a line, which gives the strongest.
std::string peak_lines(std::span<const SpectrumPeak> peaks, std::size_t index) {
  std::vector<std::pair<const SpectrumPeak*, std::string>> lines;
  for (const SpectrumPeak& peak : peaks) {
    if (peak.spectrum != index) continue;
    auto line = std::ranges::find_if(
        lines, [&](const auto& each) { return is_same_vibration(*each.first, peak); });
    if (line == lines.end()) line = lines.insert(line, {&peak, ""});
    const char axis = "xyz"[peak.axis];
    if (line->second.find(axis) == std::string::npos) line->second += axis;
  }
  std::string out;
  for (auto& [peak, axes] : std::span(lines).first(std::min(lines.size(), max_listed_peaks))) {
    std::ranges::sort(axes);
    out += fmt::format("  {:6.1f} Hz  {:3}  {:6.3f} {}  {}. {}\n", peak->hz, axes, peak->amplitude,
                       peak->sensor == InertialSensor::gyro ? "rad/s" : "m/s^2",
                       name_of(peak->kind), peak->reason);
  }
  if (lines.size() > max_listed_peaks)
    out += fmt::format("  and {} weaker\n", lines.size() - max_listed_peaks);
  return out;
}

// Doubtful peaks are only counted, since their frequencies may be false.
std::string spectrum_section(const SpectrumReport& report, std::size_t index) {
  const Spectrum& mean = report.spectra[index];
  const std::string peaks = peak_lines(report.peaks, index);
  const auto doubtful = std::ranges::count(report.doubtful_peaks, index, &SpectrumPeak::spectrum);
  std::string out = heading(mean) + peaks;
  if (doubtful > 0) {
    out += fmt::format("  Left out: {} {} that may have folded down from above {:.0f} Hz.\n",
                       doubtful, doubtful == 1 ? "peak" : "peaks", mean.rate_hz / 2);
  } else if (peaks.empty()) {
    out += "  No peak stands out from the noise.\n";
  }
  return out;
}

std::string notch_section(const NotchProposal& notch) {
  std::string out = fmt::format("\n{}\n", notch.reason);
  for (const NotchSetting& each : notch.settings) {
    const std::string present =
        each.present ? fmt::format("now {:g}", *each.present) : "not in the log";
    out += fmt::format("  {:<17} {:<6g} {}\n", each.name, each.value, present);
  }
  return out;
}

}  // namespace
}  // namespace spectrum

std::string to_text(const SpectrumReport& report) {
  std::string out = report.spectra.empty() ? "No spectrum." : spectrum::period_line(report);
  for (std::size_t index = 0; index < report.spectra.size(); ++index)
    out += spectrum::spectrum_section(report, index);
  for (const NotchProposal& notch : report.notches) out += spectrum::notch_section(notch);
  if (!report.no_notch_reason.empty())
    out += fmt::format("\nNo {}notch is proposed. {}\n", report.notches.empty() ? "" : "further ",
                       report.no_notch_reason);
  if (!report.limitation.empty())
    out += fmt::format("{}{}\n", report.spectra.empty() ? " " : "\n", report.limitation);
  if (!report.advice.empty()) out += fmt::format("What to log: {}\n", report.advice);
  return out;
}

}  // namespace mavloom::analysis
