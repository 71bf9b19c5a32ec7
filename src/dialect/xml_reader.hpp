#pragma once

#include <cstddef>
#include <unordered_map>

#include "dialect/definitions.hpp"

namespace mavloom::dialect {

inline constexpr std::size_t max_name_length = 200;
inline constexpr std::size_t max_user_messages = 60'000;
inline constexpr wire::MessageId max_message_id = 0xFFFFFF;

/// A line of a file, for error messages.
struct SourceLine {
  std::string_view file;
  std::size_t line = 0;
};

/// "FILE:LINE: cause", safe in a terminal.
tl::unexpected<Error> fail_at(SourceLine place, std::string_view cause);

/// Finds clashes between the definitions of all the files read so far. Another file may repeat a
/// definition unchanged, as when two dialects each bring their copy of common.xml.
class ClashChecker {
 public:
  Result<> add(const Message& message, SourceLine place);
  Result<> add(const Enum& enumeration, const EnumEntry& entry, SourceLine place);

  /// The value of an entry that gives none: one more than the enum's highest so far.
  std::uint64_t next_value(const Enum& enumeration) { return enums_[enumeration.name].highest + 1; }

 private:
  struct SeenMessage {
    std::string_view name;
    wire::MessageSpec spec;
    SourceLine place;
  };
  struct SeenEntry {
    std::uint64_t value;
    SourceLine place;
  };
  struct SeenEnum {
    std::uint64_t highest = 0;
    std::unordered_map<std::string_view, SeenEntry> entries;
  };

  std::unordered_map<wire::MessageId, SeenMessage> ids_;
  std::unordered_map<std::string_view, SeenMessage> names_;
  std::unordered_map<std::string_view, SeenEnum> enums_;
};

/// Reads the file that an `<include>` names.
class IncludeHandler {
 public:
  virtual Result<> include(std::string_view name, SourceLine place) = 0;

 protected:
  ~IncludeHandler() = default;
};

/// Reads one file's XML, includes first. The result refers to `path` and to `store`.
Result<DefinitionFile> read_xml(std::string_view path, std::string_view xml, TextStore& store,
                                ClashChecker& clash_checker, IncludeHandler& includes);

}  // namespace mavloom::dialect
