#pragma once

#include <cstddef>
#include <unordered_map>

#include "dialect/definitions.hpp"

namespace mavloom::dialect {

inline constexpr std::size_t max_name_length = 200;
inline constexpr std::size_t max_user_messages = 60'000;
inline constexpr wire::MessageId max_message_id = 0xFFFFFF;

/// A line of a file, for error messages.
struct Place {
  std::string_view file;
  std::size_t line = 0;
};

/// "FILE:LINE: cause", safe in a terminal.
tl::unexpected<Error> fail_at(Place place, std::string_view cause);

/// What the files read so far have defined, to find clashes between them. Another file may repeat
/// a definition unchanged, as when two dialects each bring their copy of common.xml.
class Claims {
 public:
  Result<> add(const Message& message, Place place);
  Result<> add(const Enum& enumeration, const EnumEntry& entry, Place place);

  /// The value of an entry that gives none: one more than the enum's highest so far.
  std::uint64_t next_value(const Enum& enumeration) { return enums_[enumeration.name].highest + 1; }

 private:
  struct MessageClaim {
    std::string_view name;
    wire::MessageSpec spec;
    Place place;
  };
  struct EntryClaim {
    std::uint64_t value;
    Place place;
  };
  struct EnumClaims {
    std::uint64_t highest = 0;
    std::unordered_map<std::string_view, EntryClaim> entries;
  };

  std::unordered_map<wire::MessageId, MessageClaim> ids_;
  std::unordered_map<std::string_view, MessageClaim> names_;
  std::unordered_map<std::string_view, EnumClaims> enums_;
};

/// Reads the file that an `<include>` names.
class IncludeHandler {
 public:
  virtual Result<> include(std::string_view name, Place place) = 0;

 protected:
  ~IncludeHandler() = default;
};

/// Reads one file's XML, includes first. The result refers to `path` and to `store`.
Result<DefinitionFile> read_xml(std::string_view path, std::string_view xml, TextStore& store,
                                Claims& claims, IncludeHandler& includes);

}  // namespace mavloom::dialect
