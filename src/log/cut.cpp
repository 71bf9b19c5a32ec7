#include "mavloom/log/cut.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <set>

#include "log/bytes.hpp"
#include "log/contents/identity.hpp"
#include "log/contents/named_fields.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::log {
namespace {

bool is_essential(const Record& record) {
  const std::string& name = record.type->name;
  if (name == "MSG") return !vehicle_in_banner(text_named(record, "Message")).empty();
  return name == "FMT" || name == "FMTU" || name == "UNIT" || name == "MULT" || name == "PARM" ||
         name == "VER";
}

// The offsets of appended sections would be wrong after a cut. The copy holds only whole messages,
// so it needs none.
std::string without_appended_sections(std::string_view flags) {
  std::string changed(flags);
  changed[ulog::header_size + ulog::incompatible_flags_offset] &= ~1;
  std::fill(changed.begin() + ulog::header_size + ulog::appended_offsets_offset,
            changed.begin() + ulog::header_size + ulog::flags_size, '\0');
  return changed;
}

// Returns the file header that a ULog needs if its own is lost.
std::string missing_start(const Reader& reader) {
  if (reader.format() != Format::ulog) return {};
  const auto first = reader.entry_at(0);
  if (!first || first->label == "file header") return {};
  return std::string(ulog::magic).append(ulog::file_header_size - ulog::magic.size(), '\0');
}

constexpr std::string_view cut_mark = "CutShortByMavloom";

bool has_cut_mark(const Reader& reader) {
  constexpr std::uint64_t tail_size = 128;
  std::vector<std::uint8_t> tail(std::min(tail_size, reader.size()));
  if (!reader.source().read(reader.size() - tail.size(), tail)) return false;
  // A text log in UTF-16 has a zero beside each letter.
  std::erase(tail, 0);
  return as_text(tail).find(cut_mark) != std::string_view::npos;
}

bool has_cut_packing(const Reader& reader) {
  return reader.packing() != nullptr && reader.packing()->is_cut_short;
}

// Notices when a cut leaves out a log's end, and makes the mark that says so.
class EndWatch {
 public:
  void see(const Record& record, bool is_chosen) {
    if (is_chosen) chosen_types_.insert(record.type);
    lacks_end_ = !is_chosen && (lacks_end_ || chosen_types_.contains(record.type));
    if (record.type->name != "FMT") return;
    if (record.type->encoding == RecordType::Encoding::utf16_text)
      last_line_end_ = as_text(record.bytes.last(2));
    const auto id = record.value("Type");
    if (id && id->number() >= 0 && id->number() <= UINT8_MAX)
      ids_.set(static_cast<std::size_t>(id->number()));
  }

  std::string mark_for(const Reader& reader) const {
    const bool lacks_end = lacks_end_ || has_cut_packing(reader);
    if (!lacks_end || is_telemetry(reader.format()) || has_cut_mark(reader)) return {};
    if (reader.format() == Format::ulog) {
      const std::string key = fmt::format("bool {}", cut_mark);
      return fmt::format("{:c}{:c}I{:c}{}\1", key.size() + 2, 0, key.size(), key);
    }
    int id = UINT8_MAX - 1;
    while (id > 0 && ids_.test(id)) --id;
    if (id == 0) return {};
    if (reader.format() == Format::dataflash_text)
      return line_of(fmt::format("FMT, {}, 4, CUT, B, {}\n", id, cut_mark));
    const auto padded = [](std::string_view text, std::size_t size) {
      return std::string(text).append(size - text.size(), '\0');
    };
    return std::string("\xA3\x95\x80") + static_cast<char>(id) + '\4' + padded("CUT", 4) +
           padded("B", 16) + padded(cut_mark, 64);
  }

 private:
  std::string line_of(const std::string& text) const {
    std::string line;
    for (const char letter : text) {
      line += last_line_end_;
      line[line.size() - last_line_end_.size() + (last_line_end_[0] == '\0' ? 1 : 0)] = letter;
    }
    return line;
  }

  std::set<const RecordType*> chosen_types_;
  std::bitset<UINT8_MAX + 1> ids_;
  bool lacks_end_ = false;
  std::string last_line_end_ = "\n";  // It shows how the log encodes a letter.
};

}  // namespace

bool is_cut_short(const Reader& reader) { return has_cut_packing(reader) || has_cut_mark(reader); }

Result<std::uint64_t> cut(const Reader& reader, const std::function<bool(const Record&)>& keep,
                          const std::function<Result<>(std::string_view)>& write) {
  std::uint64_t chosen = 0;
  Result<> written = write(missing_start(reader));
  EndWatch end;
  Cursor cursor = reader.records();
  for (const Entry* entry = nullptr; written && (entry = cursor.next_entry()) != nullptr;) {
    const Record& record = entry->record;
    const std::string_view bytes = as_text(record.bytes);
    if (entry->kind == Entry::Kind::record) {
      const bool is_chosen = keep(record);
      chosen += is_chosen ? 1 : 0;
      end.see(record, is_chosen);
      if (is_chosen || (!record.source && is_essential(record))) written = write(bytes);
    } else if (entry->kind == Entry::Kind::header) {
      const char letter = reader.format() == Format::ulog ? ulog::letter_of(*entry) : '\0';
      if (letter == 'B') {
        written = write(without_appended_sections(bytes));
      } else if ((letter != 'L' && letter != 'C' && letter != 'O') || keep(record)) {
        written = write(bytes);
      }
    }
  }
  if (const std::string mark = end.mark_for(reader); written && !mark.empty())
    written = write(mark);
  return written.and_then([&] { return reader.check(); }).map([&] { return chosen; });
}

}  // namespace mavloom::log
