#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "log/type_store.hpp"

namespace mavloom::log::ulog {

/// The format messages of a log, from which its record types are made.
class Formats {
 public:
  static constexpr std::size_t max_depth = 16;
  static constexpr std::size_t max_field_name = 200;
  static constexpr std::size_t max_text_bytes = std::size_t{4} << 20U;

  /// Takes "name:type field;…". It returns false for a second format of a name, which is ignored.
  bool add(std::string_view text, TypeStore& store);

  /// Returns null if the format, or one nested in it, is missing, makes no sense or passes a limit.
  const Layout* layout_for(std::string_view name, std::uint8_t multi_id, TypeStore& store) const;

 private:
  struct Flattening;
  bool flatten(std::string_view name, const std::string& prefix, std::size_t depth,
               Flattening& out) const;

  // The texts are shared, so that a parser is cheap to copy.
  std::map<std::string, std::shared_ptr<const std::string>, std::less<>> fields_by_name_;
  std::size_t text_bytes_ = 0;
  std::size_t digest_ = 0;  // It covers all texts, since formats nest.
};

}  // namespace mavloom::log::ulog
