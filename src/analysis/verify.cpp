#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <new>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/os/crypto.hpp"

namespace mavloom::analysis {
namespace {

// The JSON spells a float in its shortest form, and bytes that are no UTF-8 as U+FFFD.
bool is_same_number(double quoted, double stored) {
  if (quoted == stored || (std::isnan(quoted) && std::isnan(stored))) return true;
  return std::abs(quoted) < 1e7 && static_cast<float>(quoted) == stored;
}

std::string difference_in_text(const Evidence& evidence, std::string_view stored) {
  if (evidence.text &&
      base::replace_invalid_utf8(*evidence.text) == base::replace_invalid_utf8(stored))
    return {};
  return fmt::format("the text there is '{}'", stored);
}

// Empty if there is none. `text` and `parameter` are those that begin at the entry, if any do.
std::string difference(const Evidence& evidence, const log::Entry& entry, const log::Text* text,
                       const log::LoggedParameter* parameter) {
  const log::Record& record = entry.record;
  if (record.range() != log::ByteRange{evidence.offset, evidence.length}) {
    return "no record has that range";
  }
  if (entry.kind != log::Entry::Kind::record && parameter != nullptr) {
    if (parameter->name == evidence.field && is_same_number(evidence.value, parameter->value))
      return {};
    return fmt::format("the parameter there is {}, {}", parameter->name, parameter->value);
  }
  if (entry.kind != log::Entry::Kind::record) {
    return text != nullptr ? difference_in_text(evidence, text->text) : "those bytes are no record";
  }
  if (record.type->name != evidence.message)
    return fmt::format("the record is {}", record.type->name);
  const auto value = record.value(evidence.field);
  if (!value) return "the record has no such field";
  if (value->is_text())
    return difference_in_text(evidence, text != nullptr ? text->text : value->text());
  if (!evidence.text && is_same_number(evidence.value, value->number())) return {};
  return fmt::format("the value there is {}", value->number());
}

}  // namespace

std::string sha256_of(const log::Reader& reader) {
  log::ByteSource& source = reader.source();
  if (std::string known = source.known_sha256(); !known.empty()) return known;
  os::Sha256Hasher hasher;
  std::vector<std::uint8_t> piece(source.piece_size());
  for (std::uint64_t at = 0; at < source.size(); at += piece.size()) {
    piece.resize(std::min<std::uint64_t>(piece.size(), source.size() - at));
    if (!source.read(at, piece)) return {};
    hasher.add(piece);
  }
  std::string text;
  for (const unsigned char byte : hasher.digest()) text += fmt::format("{:02x}", byte);
  return text;
}

std::vector<Mismatch> verify(std::span<const Evidence> evidence, const log::Reader& reader) {
  const std::vector<log::Text> texts = log::read_texts(reader);
  std::map<std::uint64_t, const log::Text*> text_at;
  for (const log::Text& text : texts) text_at[text.place.range.offset] = &text;
  // Only a ULog's parameters are no records.
  const std::vector<log::LoggedParameter> parameters = reader.format() == log::Format::ulog
                                                           ? log::read_parameters(reader)
                                                           : std::vector<log::LoggedParameter>();
  std::map<std::uint64_t, const log::LoggedParameter*> parameter_at;
  for (const log::LoggedParameter& each : parameters) parameter_at[each.place.range.offset] = &each;
  std::multimap<std::uint64_t, std::size_t> by_offset;
  for (std::size_t i = 0; i < evidence.size(); ++i) by_offset.emplace(evidence[i].offset, i);

  std::vector<Mismatch> mismatches;
  log::Cursor cursor = reader.records();
  const log::Entry* entry = cursor.next_entry();
  for (const auto& [offset, index] : by_offset) {
    while (entry != nullptr && entry->record.range().end() <= offset) entry = cursor.next_entry();
    std::string reason = entry == nullptr ? "the range lies past the end of the log"
                                          : difference(evidence[index], *entry, text_at[offset],
                                                       parameter_at[offset]);
    if (!reason.empty()) mismatches.push_back({index, std::move(reason)});
  }
  if (const Result<> same = reader.check(); !same) {
    mismatches.clear();
    for (std::size_t i = 0; i < evidence.size(); ++i)
      mismatches.push_back({i, same.error().message});
  }
  std::ranges::sort(mismatches, {}, &Mismatch::index);
  return mismatches;
}

}  // namespace mavloom::analysis
