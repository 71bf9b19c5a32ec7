#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "bindings/errors.hpp"
#include "bindings/logs/parts.hpp"
#include "bindings/logs/pass.hpp"
#include "bindings/text.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/log/record_values.hpp"
#include "mavloom/log/session_stamp.hpp"
#include "mavloom/log/type_tables.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::python {
namespace {

namespace nb = nanobind;

// A batch is found without the GIL. Its records hold parts of the log, so its span is bounded too.
constexpr std::size_t max_batch_records = 512;
constexpr std::uint64_t max_batch_span_bytes = std::uint64_t{4} << 20U;

// Each byte that is no UTF-8 becomes one U+FFFD, as it does in a table.
nb::str logged_text(std::string_view bytes) { return text_of(base::replace_invalid_utf8(bytes)); }

nb::object logged_value(const log::Value& value) {
  return std::visit(
      []<class Held>(Held held) -> nb::object {
        if constexpr (std::is_same_v<Held, std::string_view>) {
          return logged_text(held);
        } else {
          return nb::cast(held);
        }
      },
      value.content());
}

// Turns the records of one reader into the arguments of Python's `Record`.
class RecordConverter {
 public:
  nb::tuple convert(const log::Record& record, std::optional<log::SessionStamp> stamp = {}) {
    const Names& names = names_of(*record.type);
    // A copy of a dictionary has its final size at once.
    auto fields = nb::steal<nb::dict>(PyDict_Copy(names.empty_fields.ptr()));
    if (!fields.is_valid()) throw nb::python_error();
    values_.load(record);
    for (std::size_t i = 0; i < names.fields.size(); ++i)
      fields[names.fields[i]] = field_value(record.type->fields[i]);
    return nb::make_tuple(names.type, fields, record.offset, record.bytes.size(), record.time_us,
                          source_text(record.source), record.epoch, record.boot_us, record.utc_us,
                          record.is_doubtful, stamp ? nb::cast(stamp->session) : nb::none(),
                          stamp ? nb::cast(stamp->seconds) : nb::none());
  }

 private:
  struct Names {
    nb::object type;
    std::vector<nb::object> fields;
    nb::object empty_fields;
  };

  const Names& names_of(const log::RecordType& type) {
    if (type.index >= names_.size()) names_.resize(type.index + 1);
    Names& names = names_[type.index];
    if (names.type.is_valid()) return names;
    Names made{logged_text(type.name), {}, nb::dict()};
    for (const log::RecordField& field : type.fields)
      made.empty_fields[made.fields.emplace_back(logged_text(field.name))] = nb::none();
    return names = std::move(made);
  }

  nb::object field_value(const log::RecordField& field) const {
    if (!field.is_array) return logged_value(values_.value(field));
    nb::list elements;
    for (std::size_t i = 0; i < field.count; ++i)
      elements.append(logged_value(values_.value(field, i)));
    return elements;
  }

  nb::object source_text(std::optional<wire::Address> source) {
    if (!source) return nb::none();
    nb::object& text = sources_[*source];
    if (!text.is_valid()) text = nb::cast(wire::to_text(*source));
    return text;
  }

  log::RecordValues values_;
  std::vector<Names> names_;  // By the type's index.
  std::map<wire::Address, nb::object> sources_;
};

// One pass over the selected records. Only one generator uses it, and so one thread at a time.
class RecordBatches {
 public:
  RecordBatches(OpenLog& open, const log::TypeTableQuery& query) : pass_(open.take_reader()) {
    cursor_ = pass_.run([&](const log::Reader& reader) {
      selector_.emplace(query.selection, reader);
      stamper_ = value_of(log::SessionStamper::of(reader, query.adds_session_times));
      return reader.records();
    });
  }

  // The list is empty at the end.
  nb::list next() {
    nb::list records;
    for (const log::Record& record : pass_.run([&](const log::Reader&) { return find_batch(); }))
      records.append(converter_.convert(record, stamper_.stamp(record)));
    return records;
  }

  auto findings() const {
    log::Unmatched unmatched = selector_->unmatched();
    return std::tuple(damaged_bytes_, std::move(unmatched.types), std::move(unmatched.conditions));
  }

 private:
  std::vector<log::Record> find_batch() {
    std::vector<log::Record> batch;
    batch.reserve(max_batch_records);
    while (const log::Entry* entry = cursor_->next_entry()) {
      const log::Record& record = entry->record;
      if (entry->kind == log::Entry::Kind::damage) damaged_bytes_ += entry->damage.length;
      if (entry->kind == log::Entry::Kind::record && selector_->includes(record))
        batch.push_back(record);
      if (!selector_->status()) raise_error(selector_->status().error());
      if (batch.size() == max_batch_records) break;
      if (!batch.empty() && record.offset - batch.front().offset > max_batch_span_bytes) break;
    }
    return batch;
  }

  Pass pass_;
  std::optional<log::Selector> selector_;
  log::SessionStamper stamper_;
  std::optional<log::Cursor> cursor_;
  RecordConverter converter_;
  std::uint64_t damaged_bytes_ = 0;
};

nb::object logged_record_at(OpenLog& open, std::uint64_t offset) {
  // The record's type belongs to the reader, which another thread might otherwise take and drop.
  const auto [reader, record] =
      open.read([&](const log::Reader& own) { return std::pair(own, own.record_at(offset)); });
  return record ? nb::object(RecordConverter().convert(*record)) : nb::none();
}

}  // namespace

void bind_log_records(nb::module_& module, nb::class_<OpenLog>& open_log) {
  nb::class_<RecordBatches>(module, "RecordBatches")
      .def(nb::init<OpenLog&, const log::TypeTableQuery&>(), nb::arg("log"), nb::arg("query"))
      .def("next", &RecordBatches::next)
      .def("findings", &RecordBatches::findings);
  open_log.def("record_at", logged_record_at, nb::arg("offset"));
}

}  // namespace mavloom::python
