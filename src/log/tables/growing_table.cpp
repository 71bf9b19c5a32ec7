#include "log/tables/growing_table.hpp"

#include <algorithm>

#include "log/bytes.hpp"
#include "log/dataflash/cells.hpp"

namespace mavloom::log {

void GrowingTable::use_definition(const RecordType& type) {
  const auto [found, is_new] = definitions_.try_emplace(&type);
  type_ = &type;
  definition_ = &found->second;
  plain_numbers_.resize(type.fields.size());
  if (!is_new) return;
  for (GrowingColumn& column : columns_) definition_->others.push_back(&column);
  for (const RecordField& field : type.fields) {
    auto& others = definition_->others;
    const auto same = std::ranges::find_if(others, [&](auto* it) { return it->matches(field); });
    if (same != others.end()) {
      definition_->own.push_back(*same);
      others.erase(same);
      continue;
    }
    GrowingColumn& column = columns_.emplace_back(field);
    for (std::size_t i = 0; i < rows_ * field.elements(); ++i) column.add_missing();
    for (auto& [defined, definition] : definitions_)
      (defined == &type ? definition.own : definition.others).push_back(&column);
  }
}

void GrowingTable::add(const Record& record) {
  if (record.type != type_) use_definition(*record.type);
  const std::vector<GrowingColumn*>& own = definition_->own;
  ++rows_;
  const bool may_be_plain =
      definitions_.size() == 1 && type_->encoding != RecordType::Encoding::binary;
  if (may_be_plain && parse_plain_numbers(*type_, as_text(record.payload), plain_numbers_)) {
    for (std::size_t i = 0; i < own.size(); ++i) own[i]->add_plain(plain_numbers_[i]);
    return;
  }
  values_.load(record);
  for (std::size_t i = 0; i < own.size(); ++i) {
    const RecordField& field = type_->fields[i];
    for (std::size_t k = 0; k < field.elements(); ++k) own[i]->add(values_.value(field, k));
  }
  for (GrowingColumn* column : definition_->others) {
    for (std::size_t k = 0; k < column->field().elements(); ++k) column->add_missing();
  }
}

void GrowingTable::finish(TypeTable& table) {
  table.rows = rows_;
  for (GrowingColumn& column : columns_) {
    for (const auto& [type, definition] : definitions_) {
      if (type->instance_field != nullptr && column.matches(*type->instance_field))
        table.instance_field = table.fields.size();
    }
    table.fields.push_back(column.finish());
  }
}

}  // namespace mavloom::log
