#include "app/commands/analyze/thresholds.hpp"

#include <fmt/core.h>

#include "mavloom/base/ini.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::app {
namespace {

constexpr int thresholds_version = 1;

Result<> check_version(const base::IniSection& section) {
  for (const base::IniEntry& entry : section.entries) {
    if (!base::equal_ignoring_case(entry.key, "version") ||
        base::parse_integer(entry.value) != thresholds_version) {
      return fail(ErrorCode::invalid_data, fmt::format("{}: [General] takes only version = {}",
                                                       entry.place, thresholds_version));
    }
  }
  return {};
}

Result<analysis::RuleOverride> read_override(const base::IniSection& section) {
  const auto at = [](const std::string& place, const Error& error) {
    return fail(error.code, fmt::format("{}: {}", place, error.message));
  };
  analysis::RuleOverride change{
      base::to_lower(section.kind + (section.name.empty() ? "" : " " + section.name))};
  if (const Result<> known = analysis::check_override(change); !known) {
    return at(section.place,
              {known.error().code, known.error().message + "; --print-thresholds lists the rules"});
  }
  for (const base::IniEntry& entry : section.entries) {
    const std::string key = base::to_lower(entry.key);
    if (key != "threshold" && key != "hold") {
      return at(entry.place, {ErrorCode::invalid_data,
                              fmt::format("'{}' is neither threshold nor hold", entry.key)});
    }
    const std::optional<double> number = base::parse_number(entry.value);
    if (!number) {
      return at(entry.place,
                {ErrorCode::invalid_data,
                 fmt::format("'{}' is no number: write it as 2.5, without a unit", entry.value)});
    }
    (key == "hold" ? change.hold : change.threshold) = number;
    if (const Result<> valid = analysis::check_override(change); !valid)
      return at(entry.place, valid.error());
  }
  return change;
}

}  // namespace

Result<std::vector<analysis::RuleOverride>> read_thresholds(const std::string& path) {
  base::IniDocument document;
  const Result<> read =
      os::read_text_file(path, base::IniDocument::max_file_bytes)
          .and_then([&](const std::string& text) { return document.add(text, path); });
  if (!read) return fail(read.error());
  std::vector<analysis::RuleOverride> overrides;
  for (const base::IniSection& section : document.sections()) {
    if (base::equal_ignoring_case(section.kind, "General")) {
      if (const Result<> checked = check_version(section); !checked) return fail(checked.error());
      continue;
    }
    auto change = read_override(section);
    if (!change) return fail(change.error());
    if (change->threshold || change->hold) overrides.push_back(std::move(*change));
  }
  return overrides;
}

std::string default_thresholds_text() {
  std::string text = fmt::format("[General]\nversion = {}\n", thresholds_version);
  for (const analysis::RuleDefinition& rule : analysis::rule_definitions()) {
    if (!analysis::check_override({std::string(rule.id)})) continue;
    text += fmt::format("\n# {}: {} the threshold{}{}. Source: {}.\n[{}]\n", rule.title,
                        rule.is_lower_limit ? "below" : "above", rule.unit.empty() ? "" : ", in ",
                        rule.unit, rule.source, rule.id);
    text += rule.threshold ? fmt::format("#threshold = {}\n", *rule.threshold)
                           : "# The log gives the threshold.\n";
    if (rule.hold > 0) text += fmt::format("#hold = {}\n", rule.hold);
  }
  return text;
}

}  // namespace mavloom::app
