#include "mavloom/analysis/thresholds.hpp"

#include <fmt/core.h>

#include "mavloom/base/ini.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/os/file.hpp"

namespace mavloom::analysis {
namespace {

constexpr int thresholds_version = 1;

Result<> check_thresholds_version(const base::IniSection& section) {
  for (const base::IniEntry& entry : section.entries) {
    if (!base::equal_ignoring_case(entry.key, "version") ||
        base::parse_integer(entry.value) != thresholds_version) {
      return fail(ErrorCode::invalid_data, fmt::format("{}: [General] takes only version = {}",
                                                       entry.place, thresholds_version));
    }
  }
  return {};
}

Result<RuleOverride> read_override(const base::IniSection& section, std::string_view rule_hint) {
  const auto at = [](const std::string& place, const Error& error) {
    return fail(error.within(place));
  };
  RuleOverride change{
      base::to_lower(section.kind + (section.name.empty() ? "" : " " + section.name))};
  if (const Result<> known = check_override(change); !known) {
    return at(section.place, {known.error().code, known.error().message + std::string(rule_hint)});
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
    if (const Result<> valid = check_override(change); !valid)
      return at(entry.place, valid.error());
  }
  return change;
}

}  // namespace

Result<std::vector<RuleOverride>> parse_thresholds(std::string_view text, const std::string& name,
                                                   std::string_view rule_hint) {
  base::IniDocument document;
  if (const Result<> parsed = document.add(text, name); !parsed) return fail(parsed.error());
  std::vector<RuleOverride> overrides;
  for (const base::IniSection& section : document.sections()) {
    if (base::equal_ignoring_case(section.kind, "General")) {
      if (const Result<> checked = check_thresholds_version(section); !checked)
        return fail(checked.error());
      continue;
    }
    auto change = read_override(section, rule_hint);
    if (!change) return fail(change.error());
    if (change->threshold || change->hold) overrides.push_back(std::move(*change));
  }
  return overrides;
}

Result<std::vector<RuleOverride>> read_thresholds(const std::string& path,
                                                  std::string_view rule_hint) {
  return os::read_text_file(path, base::IniDocument::max_file_bytes)
      .and_then([&](const std::string& text) { return parse_thresholds(text, path, rule_hint); });
}

std::string default_thresholds_text() {
  std::string text = fmt::format("[General]\nversion = {}\n", thresholds_version);
  for (const RuleDefinition& rule : rule_definitions()) {
    if (!check_override({std::string(rule.id)})) continue;
    text += fmt::format("\n# {}: {} the threshold{}{}. Source: {}.\n[{}]\n", rule.title,
                        rule.is_lower_limit ? "below" : "above", rule.unit.empty() ? "" : ", in ",
                        rule.unit, rule.source, rule.id);
    text += rule.threshold ? fmt::format("#threshold = {}\n", *rule.threshold)
                           : "# The log gives the threshold.\n";
    if (rule.hold > 0) text += fmt::format("#hold = {}\n", rule.hold);
  }
  return text;
}

}  // namespace mavloom::analysis
