#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "mavloom/log/type_tables.hpp"

namespace mavloom::log {

/// A column whose type is known only once it has all its values: that of a text log, or of a type
/// that is defined twice.
class GrowingColumn {
 public:
  /// `field` must outlive it.
  explicit GrowingColumn(const RecordField& field);

  const RecordField& field() const { return *field_; }

  /// Tells whether it can take the values of `other`.
  bool matches(const RecordField& other) const;

  /// Each of these adds one element of a row.
  void add(const Value& value);
  void add_missing() { add_cell(Kind::missing, 0); }
  /// `bits` is a `double` if the field is real, and otherwise an `int64_t`.
  void add_plain(std::uint64_t bits) { cells_.push_back(bits); }

  void reserve(std::size_t rows) { cells_.reserve(rows * field_->elements()); }

  ValueColumn finish();

 private:
  enum class Kind : std::uint8_t { missing, integer, large_integer, real, word };
  struct OddCell {
    std::size_t index;
    Kind kind;
  };

  void add_cell(Kind kind, std::uint64_t bits);
  std::size_t count_of(Kind kind) const;
  StoredType fitting_type() const;
  template <class Visit>
  void visit_cells(Visit visit);
  ValueColumn finish_texts();
  ValueColumn finish_numbers(StoredType type);

  const RecordField* field_;
  Kind usual_kind_;
  std::vector<std::uint64_t> cells_;  // A word's cell is its index in `words_`.
  std::vector<OddCell> odd_cells_;    // These are not of the usual kind.
  std::vector<std::string> words_;
};

}  // namespace mavloom::log
