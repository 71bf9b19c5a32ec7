#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::node {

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

  /// Null if there is none.
  const IniEntry* find(std::string_view key) const;
};

/// The syntax of configuration files. A repeated section merges, across files too, and the last
/// value of a key wins.
class IniDocument {
 public:
  static constexpr std::size_t max_file_bytes = std::size_t{4} << 20U;
  static constexpr std::size_t max_sections = 4096;
  static constexpr std::size_t max_keys_per_section = 256;

  /// `text` has been through `os::normalize_text`.
  Result<> add(std::string_view text, const std::string& path);

  const std::vector<IniSection>& sections() const { return sections_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Result<IniSection*> begin_section(std::string_view line, const std::string& place);

  std::vector<IniSection> sections_;
  std::vector<std::string> warnings_;
};

}  // namespace mavloom::node
