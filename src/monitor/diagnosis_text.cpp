#include "mavloom/monitor/diagnosis_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/base/text_layout.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::monitor {
namespace {

std::string cause_words(ProblemKind cause) {
  std::string words(to_string(cause));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string measurements_text(const Diagnosis& diagnosis) {
  std::string text = fmt::format("{:.0f} s", to_seconds(diagnosis.observed));
  if (diagnosis.bytes_per_s) {
    text += fmt::format(", {:.0f} B/s", *diagnosis.bytes_per_s);
    if (diagnosis.capacity_bytes_per_s) {
      text += fmt::format(" of the line's {:.0f}", *diagnosis.capacity_bytes_per_s);
    }
  }
  if (diagnosis.loss) text += fmt::format(", {:.1f}% of frames lost", *diagnosis.loss * 100);
  return text;
}

void add_stream_table(const std::vector<MeasuredStream>& streams, std::vector<std::string>& lines) {
  if (streams.empty()) return;
  const bool has_fit = std::ranges::any_of(
      streams, [](const auto& stream) { return stream.fitting_hz.has_value(); });
  const auto add = [&](const auto&... cells) {
    const std::string line = fmt::format("{:<7} {:<30} {:>9} {:>9} {:>7} {:>8}", cells...);
    lines.emplace_back(base::trim(line));
  };
  lines.emplace_back();
  add("SOURCE", "MESSAGE", "ASKED HZ", "GOT HZ", "B/S", has_fit ? "FITS HZ" : "");
  for (const MeasuredStream& stream : streams) {
    add(wire::to_text(stream.source), stream.name, base::reading_text(stream.requested_hz, 1),
        base::reading_text(stream.achieved_hz, 1), base::reading_text(stream.bytes_per_s, 0),
        has_fit ? base::reading_text(stream.fitting_hz, 1) : "");
  }
}

}  // namespace

std::string verdict_text(const Diagnosis& diagnosis) {
  if (diagnosis.verdict == LinkHealth::unknown) return "cannot tell";
  std::string text(to_string(diagnosis.verdict));
  std::string_view separator = ": ";
  for (const Problem& finding : diagnosis.findings) {
    if (!finding.is_fault) continue;
    text.append(separator).append(cause_words(finding.cause));
    separator = ", ";
  }
  return text;
}

std::vector<std::string> diagnosis_lines(const Diagnosis& diagnosis, std::size_t width) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view label, std::string_view text) {
    for (std::string& line :
         base::wrap(fmt::format("{:<10}", label), base::printable(text), width)) {
      lines.push_back(std::move(line));
    }
  };
  add("Verdict", verdict_text(diagnosis));
  add("Observed", measurements_text(diagnosis));
  for (const Problem& finding : diagnosis.findings) {
    lines.emplace_back();
    add(finding.is_fault ? "Fault" : "Note", finding.summary);
    add("Fix", finding.fix);
  }
  if (!diagnosis.cannot_tell.empty()) lines.emplace_back();
  for (const std::string& doubt : diagnosis.cannot_tell) add("Unknown", doubt);
  add_stream_table(diagnosis.streams, lines);
  return lines;
}

}  // namespace mavloom::monitor
