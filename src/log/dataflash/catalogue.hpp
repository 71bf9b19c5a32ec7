#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "log/dataflash/format.hpp"
#include "log/time/record_stamps.hpp"
#include "log/type_store.hpp"

namespace mavloom::log::dataflash {

/// The types and units of a DataFlash log, binary or text. All passes over the log share it.
class Catalogue {
 public:
  Catalogue(TypeStore& store, RecordType::Encoding encoding) : store_(store), encoding_(encoding) {}

  /// Equal definitions give the same type. It returns null for one that makes no sense.
  Layout* layout_for(const Definition& definition);

  /// Takes what a UNIT, MULT, or FMTU record says, or one with a date. `parser` has just stamped
  /// it, and `by_id` has the types now in force.
  void learn(Record& record, const std::array<Layout*, 256>& by_id, OnboardStamps& clock,
             const FormatParser& parser);

 private:
  struct UnitIds {
    std::string units;
    std::string multipliers;
  };

  void add_fields(Layout& layout, const Definition& definition) const;
  void apply_units(Layout& layout, const UnitIds& ids) const;

  TypeStore& store_;
  RecordType::Encoding encoding_;
  std::map<char, std::string> units_;
  std::map<char, double> multipliers_;
  std::map<Layout*, UnitIds> ids_;
};

/// Returns what an FMT record defines.
Definition definition_in(const Record& record);

/// Tells whether its time field holds GPS time of week, as in logs that have no other clock.
inline bool keeps_time_of_week(const Layout& layout) {
  return layout.time_field != nullptr && layout.time_field->name == std::string_view("Time");
}

/// Returns a record's own stamp, read by way of its fields.
std::optional<std::int64_t> time_in(const Record& record);

}  // namespace mavloom::log::dataflash
