#include "mavloom/base/ini.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text.hpp"

namespace mavloom::base {
namespace {

constexpr std::size_t max_line_length = 65536;
constexpr std::size_t max_name_length = 200;
constexpr std::size_t quoted_length = 60;

std::string plain_key(std::string_view name) {
  std::string key = to_lower(name);
  std::erase_if(key, [](char c) { return c == '-' || c == '_'; });
  return key;
}

bool starts_comment(char c) { return c == '#' || c == ';'; }

// A comment after a value is set off by a space, so that a path may hold either sign.
std::string_view without_comment(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_set_off = i == 0 || text[i - 1] == ' ' || text[i - 1] == '\t';
    if (starts_comment(text[i]) && is_set_off) return trim(text.substr(0, i));
  }
  return text;
}

std::string_view without_quotes(std::string_view text) {
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

Result<> add_entry(IniSection* section, std::string_view line, const std::string& place) {
  const std::size_t equals = line.find('=');
  const std::string_view key = trim(line.substr(0, equals));
  if (equals == std::string_view::npos || key.empty() || key.size() > max_name_length) {
    // A file that begins so is of another kind and may hold a secret key, so it is not quoted.
    if (section == nullptr) return fail(ErrorCode::invalid_data, "expected [Section]");
    return fail(ErrorCode::invalid_data,
                fmt::format("expected [Section] or Key = value, and found '{}'",
                            line.substr(0, quoted_length)));
  }
  if (section == nullptr)
    return fail(ErrorCode::invalid_data, fmt::format("{} stands before any [Section]", key));
  std::erase_if(section->entries, [&](const IniEntry& each) { return is_same_key(each.key, key); });
  if (section->entries.size() >= IniDocument::max_keys_per_section) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("the limit is {} keys a section", IniDocument::max_keys_per_section));
  }
  const std::string_view value = without_quotes(trim(line.substr(equals + 1)));
  section->entries.push_back({std::string(key), std::string(value), place});
  return {};
}

}  // namespace

bool is_same_key(std::string_view left, std::string_view right) {
  return plain_key(left) == plain_key(right);
}

const IniEntry* IniSection::find(std::string_view key) const {
  const auto found = std::ranges::find_if(
      entries, [&](const IniEntry& each) { return is_same_key(each.key, key); });
  return found == entries.end() ? nullptr : &*found;
}

Result<IniSection*> IniDocument::begin_section(std::string_view line, const std::string& place) {
  if (!line.ends_with(']'))
    return fail(ErrorCode::invalid_data, "a section's header must end with ]");
  const std::string_view header = trim(line.substr(1, line.size() - 2));
  if (header.size() > max_name_length) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("the limit is {} characters a section's header", max_name_length));
  }
  const std::string_view kind = header.substr(0, header.find_first_of(" \t"));
  const std::string_view name = trim(header.substr(kind.size()));
  for (IniSection& each : sections_) {
    if (equal_ignoring_case(each.name, name) && equal_ignoring_case(each.kind, kind)) {
      return &each;
    }
  }
  if (sections_.size() >= max_sections)
    return fail(ErrorCode::limit_exceeded, fmt::format("the limit is {} sections", max_sections));
  return &sections_.emplace_back(IniSection{std::string(kind), std::string(name), place});
}

Result<> IniDocument::add(std::string_view text, const std::string& path) {
  IniSection* section = nullptr;
  const std::vector<std::string_view> lines = split(text, '\n');
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = without_comment(trim(lines[index]));
    if (line.empty()) continue;
    const std::string place = fmt::format("{}:{}", path, index + 1);
    Result<> read;
    if (line.size() > max_line_length) {
      read = fail(ErrorCode::limit_exceeded,
                  fmt::format("the limit is {} characters a line", max_line_length));
    } else if (line.starts_with('[')) {
      read = begin_section(line, place).map([&](IniSection* begun) { section = begun; });
    } else {
      read = add_entry(section, line, place);
    }
    if (!read) return fail(read.error().within(place));
    if (index + 1 == lines.size()) {
      warnings_.push_back(place +
                          ": the last line has no newline. It is read, though "
                          "mavlink-router would skip it");
    }
  }
  return {};
}

}  // namespace mavloom::base
