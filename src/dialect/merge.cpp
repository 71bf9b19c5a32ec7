#include <algorithm>
#include <map>
#include <unordered_set>

#include "dialect/definitions.hpp"

namespace mavloom::dialect {
namespace {

/// The length of the whole words, each with its underscore, that both names begin with.
std::size_t shared_words(std::string_view left, std::string_view right) {
  std::size_t length = 0;
  for (std::size_t i = 0; i < left.size() && i < right.size() && left[i] == right[i]; ++i) {
    if (left[i] == '_') length = i + 1;
  }
  return length;
}

std::string_view common_prefix(const std::vector<EnumEntry>& entries) {
  std::string_view common = entries.size() > 1 ? entries[0].name : "";
  for (const EnumEntry& entry : entries)
    common = common.substr(0, shared_words(common, entry.name));
  return common;
}

/// Sets each entry's short name by removing the enum's name from its start. An entry that does not
/// start so loses the most words that it shares with the enum's name or with `common`.
void shorten_names(Enum& enumeration, std::string_view common) {
  const std::string own_prefix = std::string(enumeration.name) + '_';
  for (EnumEntry& entry : enumeration.entries) {
    std::size_t cut = shared_words(own_prefix, entry.name);
    if (cut != own_prefix.size()) cut = std::max(cut, shared_words(common, entry.name));
    entry.short_name = entry.name.substr(cut < entry.name.size() ? cut : 0);
  }
}

/// Removes the built-in entries whose name or value a user's entry has, and repeated names.
void add_user_entries(Enum& whole, std::vector<EnumEntry>& entries) {
  std::unordered_set<std::string_view> names;
  std::unordered_set<std::uint64_t> values;
  std::erase_if(entries, [&](const EnumEntry& entry) { return !names.insert(entry.name).second; });
  for (const EnumEntry& entry : entries) values.insert(entry.value);
  std::erase_if(whole.entries, [&](const EnumEntry& entry) {
    return names.contains(entry.name) || values.contains(entry.value);
  });
  std::move(entries.begin(), entries.end(), std::back_inserter(whole.entries));
}

}  // namespace

std::vector<Enum> merge_enums(std::vector<DefinitionFile>& files) {
  struct Parts {
    Enum whole;
    std::vector<EnumEntry> user_entries;
    /// From the first part only, so that extending an enum renames nothing.
    std::string_view prefix;
  };
  std::map<std::string_view, Parts> by_name;
  for (DefinitionFile& file : files) {
    for (Enum& part : file.enums) {
      Parts& parts = by_name[part.name];
      if (parts.whole.name.empty()) parts.prefix = common_prefix(part.entries);
      parts.whole.name = part.name;
      parts.whole.is_bitmask |= part.is_bitmask;
      auto& entries = file.is_builtin ? parts.whole.entries : parts.user_entries;
      entries.insert(entries.end(), std::move_iterator(part.entries.begin()),
                     std::move_iterator(part.entries.end()));
      part.entries = std::vector<EnumEntry>();
    }
  }
  std::vector<Enum> enums;
  enums.reserve(by_name.size());
  for (auto& [name, parts] : by_name) {
    if (!parts.user_entries.empty()) add_user_entries(parts.whole, parts.user_entries);
    shorten_names(parts.whole, parts.prefix);
    enums.push_back(std::move(parts.whole));
  }
  return enums;
}

std::vector<Message> merge_messages(std::vector<DefinitionFile>& files) {
  std::map<wire::MessageId, Message*> by_id;
  std::unordered_set<std::string_view> user_names;
  for (const bool builtin : {false, true}) {
    for (DefinitionFile& file : files) {
      if (file.is_builtin != builtin) continue;
      for (Message& message : file.messages) {
        if (!builtin) user_names.insert(message.name);
        if (!builtin || !user_names.contains(message.name))
          by_id.emplace(message.spec.id, &message);
      }
    }
  }
  std::vector<Message> messages;
  messages.reserve(by_id.size());
  for (const auto& [id, message] : by_id) messages.push_back(std::move(*message));
  return messages;
}

}  // namespace mavloom::dialect
