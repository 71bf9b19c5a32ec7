#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "export/text/text_buffer.hpp"
#include "export/text/value_text.hpp"
#include "mavloom/log/record.hpp"
#include "mavloom/log/record_values.hpp"

namespace mavloom::exports {

/// What printing would otherwise have to set up for each record. Each thread needs its own.
struct PrintScratch {
  log::Record record;
  log::RecordValues values;
};

/// Prints the values of one type's records. Where each value lies, and the text between the values,
/// is the same for every record, so it is worked out only once. Any thread may print.
class FieldPrinter {
 public:
  /// It prints nothing yet. The type must outlive it.
  FieldPrinter(const log::RecordType& type, ValueStyle style);

  /// These append fixed text, or a value, to what `print` prints.
  void add(std::string_view text);
  void add(log::Element element);

  /// Appends every field: ` a=1 b=[2,3]` as text, and `"a":1,"b":[2,3]` as JSON.
  void add_named_fields();

  std::size_t fixed_text_size() const { return text_size_; }

  /// A shorter payload must be filled to this size with zeros.
  std::size_t min_payload_size() const { return min_payload_size_; }

  void print(TextBuffer& buffer, wire::Bytes payload, PrintScratch& scratch) const;

 private:
  struct Step {
    log::Element element;
    std::uint32_t text_size;  // Of the fixed text before the value.
    std::uint32_t offset;
    log::StoredType type;  // It is `text` for any value that only `log::RecordValues` can read.
    bool is_scaled;
  };

  const log::RecordType* type_;
  ValueStyle style_;
  std::vector<Step> steps_;
  std::string text_;  // All of the fixed text, and then some padding.
  std::size_t text_size_ = 0;
  std::size_t ending_size_ = 0;  // Of the fixed text after the last value.
  std::size_t min_payload_size_ = 0;
};

}  // namespace mavloom::exports
