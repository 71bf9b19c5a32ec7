#include "generator/names.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"

namespace mavloom::generator {
namespace {

constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue contract_assert decltype default delete do double dynamic_cast else enum"
    " explicit export extern false float for friend goto if inline int long mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct"
    " switch template this thread_local throw true try typedef typeid typename typeof union"
    " unsigned using virtual void volatile wchar_t while xor xor_eq"
    // Macros without arguments, of compilers, the C library and Qt.
    " linux unix i386 mips sparc sun errno h_errno stdin stdout stderr math_errhandling"
    " sa_handler sa_sigaction st_atime st_ctime st_mtime s6_addr h_addr sched_priority"
    " emit signals slots foreach forever I NULL EOF NAN ";

bool is_reserved(std::string_view word) {
  return reserved_words.find(std::string(" ").append(word).append(" ")) != std::string_view::npos;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool begins_with_letter(std::string_view word) { return !word.empty() && !is_digit(word[0]); }

/// In lower case, without the leading and doubled underscores that C++ reserves.
std::string lower_identifier(std::string_view name, std::string_view word_before_digit) {
  std::string identifier;
  for (const char letter : base::to_lower(name)) {
    if (letter != '_' || (!identifier.empty() && identifier.back() != '_')) identifier += letter;
  }
  return begins_with_letter(identifier) ? identifier : std::string(word_before_digit) + identifier;
}

}  // namespace

std::string type_identifier(std::string_view name) {
  std::string identifier;
  for (const std::string_view word : base::split(name, '_')) {
    if (word.empty()) continue;
    identifier += base::to_upper(word.substr(0, 1)) + base::to_lower(word.substr(1));
  }
  return begins_with_letter(identifier) ? identifier : "Type" + identifier;
}

std::string field_identifier(std::string_view name) {
  std::string words;
  for (const char letter : name) {
    if (is_upper(letter) && !words.empty() && is_lower(words.back())) words += '_';
    words += letter;
  }
  return lower_identifier(words, "field_");
}

std::string entry_identifier(const dialect::EnumEntry& entry) {
  std::size_t start = entry.name.size() - entry.short_name.size();
  while (start >= 2 && is_digit(entry.name[start])) start = entry.name.rfind('_', start - 2) + 1;
  return lower_identifier(entry.name.substr(start), "value_");
}

bool is_namespace_name(std::string_view name) {
  const std::size_t separator = name.find("::");
  const std::string_view first = name.substr(0, separator);
  const auto is_allowed = [](char c) {
    return is_lower(c) || is_upper(c) || is_digit(c) || c == '_';
  };
  return begins_with_letter(first) && std::all_of(first.begin(), first.end(), is_allowed) &&
         !is_reserved(first) && first != "std" &&
         (separator == std::string_view::npos || is_namespace_name(name.substr(separator + 2)));
}

std::string Scope::claim(const std::string& wanted) {
  std::string name = wanted;
  const std::string stem = wanted.ends_with('_') ? wanted : wanted + '_';
  for (int attempt = 1; is_reserved(name) || !taken_.insert(name).second; ++attempt) {
    name = attempt == 1 ? stem : stem + std::to_string(attempt);
  }
  return name;
}

}  // namespace mavloom::generator
