#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "log/bytes.hpp"
#include "mavloom/log/cut.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

inline void PrintTo(const Damage& damage, std::ostream* out) {
  *out << damage.length << " bytes at " << damage.offset << ": " << reason(damage);
}

inline void PrintTo(const ByteRange& range, std::ostream* out) {
  *out << range.offset << '+' << range.length;
}

template <class T>
T or_throw(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// All of a log, read from memory. It checks that every byte is accounted for, once.
struct Reading {
  explicit Reading(std::string_view content) : Reading(as_bytes(content)) {}
  explicit Reading(wire::Bytes content)
      : bytes(content.begin(), content.end()), reader(or_throw(Reader::from_bytes(bytes))) {
    std::uint64_t covered = 0;
    Cursor cursor = reader.records();
    while (const Entry* entry = cursor.next_entry()) {
      if (entry->record.offset != covered || entry->record.bytes.empty()) break;
      covered += entry->record.bytes.size();
      if (entry->kind == Entry::Kind::record) records.push_back(entry->record);
      if (entry->kind == Entry::Kind::header) headers.emplace_back(entry->label);
      if (entry->kind == Entry::Kind::damage) damage.push_back(entry->damage);
    }
    EXPECT_EQ(covered, bytes.size());
  }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  std::vector<Record> of_type(std::string_view name) const {
    std::vector<Record> found;
    for (const Record& record : records) {
      if (record.type->name == name) found.push_back(record);
    }
    return found;
  }

  std::string cut_with_every_record() const {
    std::string copy;
    or_throw(cut(
        reader, [](const Record&) { return true; },
        [&](std::string_view part) {
          copy += part;
          return Result<>();
        }));
    return copy;
  }

  std::vector<std::uint8_t> bytes;  ///< Of just that size, so that a sanitizer sees any overrun.
  Reader reader;
  std::vector<Record> records;
  std::vector<std::string> headers;
  std::vector<Damage> damage;
};

/// One member of each item, or what a function makes of it.
template <class Item, class Get>
auto each(const std::vector<Item>& items, Get get) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Get, const Item&>>> parts;
  parts.reserve(items.size());
  for (const Item& item : items) parts.push_back(std::invoke(get, item));
  return parts;
}

/// Bytes spelled out without the code under test.
template <class... Parts>
std::string packed(const Parts&... parts) {
  std::string bytes;
  const auto append = [&]<class T>(const T& part) {
    if constexpr (std::is_arithmetic_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&part), sizeof part);
    } else {
      bytes.append(part);
    }
  };
  (append(parts), ...);
  return bytes;
}

inline std::string padded(std::string text, std::size_t size) {
  text.resize(size);
  return text;
}

template <class... Parts>
std::string bin_record(std::uint8_t id, const Parts&... parts) {
  return packed("\xA3\x95", id, parts...);
}

inline std::string bin_format(std::uint8_t id, std::uint8_t length, const std::string& name,
                              const std::string& format, const std::string& labels) {
  return bin_record(128, id, length, padded(name, 4), padded(format, 16), padded(labels, 64));
}

template <class... Parts>
std::string ulog_message(char letter, const Parts&... parts) {
  const std::string body = packed(parts...);
  return packed(static_cast<std::uint16_t>(body.size()), letter, body);
}

inline std::string ulog_start(std::uint64_t incompatible = 0, std::uint64_t appended = 0) {
  const std::uint64_t zero = 0;
  return packed("ULog\x01\x12\x35\x01", zero) +
         ulog_message('B', zero, incompatible, appended, zero, zero);
}

inline std::string ulog_subscription(std::uint16_t id, const char* name, std::uint8_t multi = 0) {
  return ulog_message('A', multi, id, name);
}

}  // namespace mavloom::log
