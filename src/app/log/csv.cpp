#include "app/log/csv.hpp"

#include <algorithm>

#include "app/log/log_text.hpp"
#include "base/text.hpp"

namespace mavloom::app {

void append_csv_text(std::string& out, std::string_view text) {
  const std::string shown = base::printable(text);
  const std::size_t first = shown.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos &&
                          std::string_view("=+-@").find(shown[first]) != std::string_view::npos;
  const bool needs_quotes = is_formula || shown.find_first_of(",;\"' ") != std::string::npos;
  if (needs_quotes) out += '"';
  if (is_formula) out += '\'';
  for (const char c : shown) out.append(c == '"' ? 2 : 1, c);
  if (needs_quotes) out += '"';
}

CsvLayout::CsvLayout(const std::vector<const log::RecordType*>& types, bool names_files)
    : names_files_(names_files) {
  for (const log::RecordType* type : types) {
    names_types_ = names_types_ || type->name != types.front()->name;
    names_sources_ = names_sources_ || type->message != nullptr;
  }
  std::map<std::string, std::size_t> column_by_name;
  for (const log::RecordType* type : types) {
    std::vector<Cell>& cells = cells_[type];
    for (const log::Field& field : type->fields) {
      for (log::Element element{&field}; element.index < field.elements(); ++element.index) {
        const std::string name = names_types_ ? type->name + '.' + element.name() : element.name();
        const auto [found, is_new] = column_by_name.emplace(name, columns_.size());
        if (is_new) columns_.push_back(name);
        cells.push_back({found->second, element});
      }
    }
    std::ranges::stable_sort(cells, {}, &Cell::column);
    const auto repeats = std::ranges::unique(cells, {}, &Cell::column);
    cells.erase(repeats.begin(), repeats.end());
  }
}

void CsvLayout::append_header(std::string& out) const {
  // A field keeps its name, and a column of ours gives way. Databases ignore case.
  const auto append_own = [&](std::string_view name) {
    const auto clashes = [&](const std::string& field) {
      return base::equal_ignoring_case(field, name);
    };
    out.append(std::ranges::any_of(columns_, clashes) ? "record_" : "").append(name).append(1, ',');
  };
  if (names_files_) append_own("file");
  if (names_types_) append_own("type");
  for (const std::string_view name : {"time_us", "epoch", "offset", "length"}) append_own(name);
  if (names_sources_) append_own("source");
  for (const std::string& name : columns_) {
    append_csv_text(out, name);
    out += ',';
  }
  out.back() = '\n';
}

bool CsvLayout::append_row(std::string& out, const log::Record& record,
                           std::string_view file) const {
  const auto cells = cells_.find(record.type);
  if (cells == cells_.end()) return false;
  const auto append_cell = [&](const log::Value& value) {
    value.is_text() ? append_csv_text(out, value.text()) : append_number_text(out, value);
    out += ',';
  };
  if (names_files_) append_cell(file);
  if (names_types_) append_cell(record.type->name);
  append_cell(record.time_us ? log::Value(*record.time_us) : log::Value(""));
  append_cell(record.epoch);
  append_cell(record.offset);
  append_cell(record.bytes.size());
  if (names_sources_) out.append(record.source ? base::to_text(*record.source) : "").append(1, ',');
  std::size_t column = 0;
  for (const Cell& cell : cells->second) {
    if (cell.column > column) out.append(cell.column - column, ',');
    append_cell(record.value(*cell.element.field, cell.element.index));
    column = cell.column + 1;
  }
  out.append(columns_.size() - column, ',');
  out.back() = '\n';
  return true;
}

void TypeList::add(const log::RecordType& type) {
  if (type.index >= seen_.size()) seen_.resize(type.index + 1);
  if (!seen_[type.index]) types_.push_back(&type);
  seen_[type.index] = true;
}

}  // namespace mavloom::app
