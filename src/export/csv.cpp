#include "export/csv.hpp"

#include <algorithm>
#include <utility>

#include "export/names.hpp"
#include "export/selected_pass.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::exports {
namespace {

std::string quoted_cell(std::string_view text) {
  TextBuffer cell;
  append_value(cell, text, ValueStyle::csv);
  return std::string(cell.view());
}

}  // namespace

CsvLayout::CsvLayout(const std::vector<const log::RecordType*>& types, bool names_files,
                     bool has_session_times)
    : names_files_(names_files), has_session_times_(has_session_times) {
  for (const log::RecordType* type : types) {
    names_types_ = names_types_ || type->name != types.front()->name;
    names_sources_ = names_sources_ || type->message != nullptr;
  }
  std::map<std::string, std::size_t> column_by_name;
  for (const log::RecordType* type : types) {
    auto& by_column = cells_[type];
    for (const log::RecordField& field : type->fields) {
      for (log::Element element{&field}; element.index < field.elements(); ++element.index) {
        const std::string name = names_types_ ? type->name + '.' + element.name() : element.name();
        const auto [found, is_new] = column_by_name.emplace(name, columns_.size());
        if (is_new) columns_.push_back(name);
        by_column.emplace(found->second, element);
      }
    }
  }
}

std::string CsvLayout::header() const {
  std::string out;
  // A column that we add gets the prefix "record_" if a field has its name. The comparison ignores
  // case, as databases do.
  const auto append_own = [&](std::string_view name) {
    const auto clashes = [&](const std::string& field) {
      return base::equal_ignoring_case(field, name);
    };
    out.append(std::ranges::any_of(columns_, clashes) ? "record_" : "").append(name).append(1, ',');
  };
  if (names_files_) append_own("file");
  if (names_types_) append_own("type");
  for (const std::string_view name : {"time_us", "epoch", "offset", "length"}) append_own(name);
  // The sender takes two columns, because a spreadsheet would read "1/1" as a date.
  if (names_sources_) append_own("source_system");
  if (names_sources_) append_own("source_component");
  if (has_session_times_) append_own("session");
  if (has_session_times_) append_own("session_time_s");
  for (const std::string& name : columns_) {
    const bool is_plain = begins_as_name(name) &&
                          name.find_first_of(",;\"' ") == std::string::npos &&
                          name == base::printable(name);
    out.append(is_plain ? name : quoted_cell(name)).append(1, ',');
  }
  out.back() = '\n';
  return out;
}

std::optional<LinePrinter> CsvLayout::printer_for(const log::RecordType& type,
                                                  std::string_view file) const {
  const auto cells = cells_.find(&type);
  if (cells == cells_.end()) return std::nullopt;
  std::string start;
  if (names_files_) start += quoted_cell(file) + ',';
  if (names_types_) start += quoted_cell(type.name) + ',';
  FieldPrinter fields(type, ValueStyle::csv);
  std::size_t begun = 0;
  for (const auto& [column, element] : cells->second) {
    fields.add(std::string(column + 1 - begun, ','));
    fields.add(element);
    begun = column + 1;
  }
  fields.add(std::string(columns_.size() - begun, ',') + '\n');
  return LinePrinter::csv(std::move(start), names_sources_, std::move(fields));
}

std::optional<std::vector<const log::RecordType*>> selected_types(const log::Reader& reader,
                                                                  log::Selector& selector,
                                                                  const ShouldStop& should_stop,
                                                                  const Batching& batching) {
  std::vector<const log::RecordType*> types;
  std::vector<bool> is_listed;
  const auto list_type = [&](const log::Entry& entry) {
    if (entry.kind != log::Entry::Kind::record || !selector.includes(entry.record)) return true;
    const std::size_t index = entry.record.type->index;
    if (index >= is_listed.size()) is_listed.resize(index + 1);
    if (!is_listed[index]) types.push_back(entry.record.type);
    is_listed[index] = true;
    return true;
  };
  const Result<> read = read_for_selector(reader, selector, should_stop, batching, list_type);
  if (!read && read.error().code == ErrorCode::cancelled) return std::nullopt;
  return types;
}

}  // namespace mavloom::exports
