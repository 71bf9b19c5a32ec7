#include "mavloom/log/cut.hpp"

#include "log/bytes.hpp"
#include "log/contents/identity.hpp"
#include "log/contents/named_fields.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"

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

}  // namespace

Result<std::uint64_t> cut(const Reader& reader, const std::function<bool(const Record&)>& keep,
                          const std::function<Result<>(std::string_view)>& write) {
  std::uint64_t chosen = 0;
  Result<> written = write(missing_start(reader));
  Cursor cursor = reader.records();
  for (const Entry* entry = nullptr; written && (entry = cursor.next_entry()) != nullptr;) {
    const Record& record = entry->record;
    const std::string_view bytes = as_text(record.bytes);
    if (entry->kind == Entry::Kind::record) {
      const bool is_chosen = keep(record);
      chosen += is_chosen ? 1 : 0;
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
  return written.and_then([&] { return reader.check(); }).map([&] { return chosen; });
}

}  // namespace mavloom::log
