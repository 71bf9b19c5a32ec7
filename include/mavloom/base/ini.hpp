#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::base {

/// Whether two names match, whatever their case, dashes and underscores: `AllowMsgIdIn` is
/// `allow-msg-id-in`.
bool is_same_key(std::string_view left, std::string_view right);

struct IniEntry {
  std::string key;
  std::string value;
  std::string place;  ///< "FILE:LINE".
};

/// `[Kind name]` and its keys, in the order written.
struct IniSection {
  std::string kind;
  std::string name;
  std::string place;
  std::vector<IniEntry> entries;

  /// The entry whose key matches by `is_same_key`, or null.
  const IniEntry* find(std::string_view key) const;
};

/// The sections of one or more INI texts, such as configuration and threshold files. A repeated
/// section is merged with the first, across texts too, and the last value of a key wins. A comment
/// begins with `#` or `;`, at the start of a line or after a space.
class IniDocument {
 public:
  /// The most that a caller should read from one file.
  static constexpr std::size_t max_file_bytes = std::size_t{4} << 20U;
  static constexpr std::size_t max_sections = 4096;
  static constexpr std::size_t max_keys_per_section = 256;

  /// Parses UTF-8 text whose lines end in `\n`, as `os::read_text_file` gives it. `path` only names
  /// the text in places and errors. After a failure, the lines before the bad one are kept.
  Result<> add(std::string_view text, const std::string& path);

  const std::vector<IniSection>& sections() const { return sections_; }

  /// What was accepted here but is read differently by mavlink-router, each with its place.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Result<IniSection*> begin_section(std::string_view line, const std::string& place);

  std::vector<IniSection> sections_;
  std::vector<std::string> warnings_;
};

}  // namespace mavloom::base
