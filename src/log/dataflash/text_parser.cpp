#include <unordered_map>

#include "base/text.hpp"
#include "log/bytes.hpp"
#include "log/dataflash/catalogue.hpp"
#include "log/dataflash/cells.hpp"
#include "log/dataflash/parsers.hpp"

namespace mavloom::log::dataflash {
namespace {

constexpr std::size_t max_line_size = 16'384;
constexpr std::size_t max_utf16_size = std::size_t{1} << 30U;
constexpr int max_lines_peeked = 256;
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

bool is_utf16(wire::Bytes file) {
  return as_text(file).starts_with("\xFF\xFE") || as_text(file).starts_with("\xFE\xFF");
}

// A byte for each unit of UTF-16, so that offsets need only be doubled. Logs are ASCII.
std::string narrowed(wire::Bytes file) {
  const std::size_t low = file[0] == 0xFF ? 0 : 1;
  std::string text(file.size() / 2, ' ');
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool is_ascii = file[2 * i + 1 - low] == 0 && file[2 * i + low] < 0x80;
    const bool is_no_break_space = file[2 * i + 1 - low] == 0 && file[2 * i + low] == 0xA0;
    text[i] = is_ascii ? static_cast<char>(file[2 * i + low]) : is_no_break_space ? ' ' : '?';
  }
  return text;
}

bool is_separator(char c) { return c == ',' || c == ';' || c == '\t'; }

bool is_garbled(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte > '~' || (byte < ' ' && c != '\t' && c != '\r' && c != '\n');
  });
}

// Eight characters at a time. Each test leaves the top bit of the bytes that pass it.
constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
constexpr std::uint64_t top_bits = each_byte * 0x80;

std::uint64_t bytes_below(std::uint64_t word, std::uint8_t limit) {
  return ~(((word & ~top_bits) + each_byte * (0x80U - limit)) | word) & top_bits;
}

std::uint64_t bytes_equal(std::uint64_t word, char wanted) {
  return bytes_below(word ^ (each_byte * static_cast<std::uint8_t>(wanted)), 1);
}

struct PlainRun {
  std::size_t end;
  std::size_t commas;
};

// Passes over printable characters that enclose nothing, which is all that most lines have.
PlainRun plain_run(std::string_view text, std::size_t at) {
  std::size_t commas = 0;
  while (at + sizeof(std::uint64_t) <= text.size()) {
    const auto word = load<std::uint64_t>(as_bytes(text).data() + at);
    const std::uint64_t others = bytes_below(word, '#') & ~bytes_equal(word, ' ');
    const std::uint64_t stops =
        others | bytes_equal(word, '[') | (bytes_below(word, 0x7F) ^ top_bits);
    const std::uint64_t before_stop = (stops - 1) & ~stops;
    commas += (((bytes_equal(word, ',') & before_stop) >> 7U) * each_byte) >> 56U;
    if (stops != 0) return {at + static_cast<std::size_t>(std::countr_zero(stops)) / 8, commas};
    at += sizeof word;
  }
  return {at, commas};
}

struct Line {
  std::size_t end = 0;  // Past its line break.
  std::string_view whole;
  std::string_view name;
  std::string_view payload;
  bool meets_zeros = false;
  std::size_t plain_cells = 0;  // How many values it has, if its commas alone tell.

  bool is_blank() const {
    return name.empty() && payload.find_first_not_of(",;\t\r\n \"") == std::string_view::npos;
  }
};

Line line_at(std::string_view text, std::size_t begin) {
  const PlainRun plain = plain_run(text, begin);
  std::size_t end = plain.end;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r' && text[end] != '\0') ++end;
  std::size_t name_end = begin;
  while (name_end < end && !is_separator(text[name_end])) ++name_end;
  Line line{.name = text.substr(begin, name_end - begin),
            .meets_zeros = end < text.size() && text[end] == '\0'};
  if (end == plain.end && name_end < end && text[name_end] == ',') line.plain_cells = plain.commas;
  for (int i = 0; i < 2 && text.substr(end).starts_with('\r'); ++i) ++end;
  if (text.substr(end).starts_with('\n')) ++end;
  line.end = end;
  line.payload = text.substr(name_end, end - name_end);
  while (line.name.starts_with(utf8_mark)) line.name.remove_prefix(utf8_mark.size());
  line.whole = {line.name.data(), line.name.size() + line.payload.size()};
  if (line.name.empty() || line.name.front() <= ' ' || line.name.back() <= ' ') {
    line.name = base::trim(line.name);
  }
  if (line.name.size() >= 2 && line.name.front() == '"' && line.name.back() == '"') {
    line.name = line.name.substr(1, line.name.size() - 2);
  }
  return line;
}

bool is_definition(const Line& line) {
  if (line.name != "FMT" || line.payload.size() > max_line_size) return false;
  const auto cells = base::split(line.payload, line.payload.empty() ? ',' : line.payload[0]);
  return cells.size() > 5 && cells[1].find_first_of("0123456789") != std::string_view::npos &&
         cells[1].find_first_not_of("0123456789 \"\xC2\xA0") == std::string_view::npos;
}

// Whether a line has a value for each field. More are let pass only if the others are in order.
bool fits(const Line& line, const Layout& layout) {
  if (line.meets_zeros || line.payload.size() > max_line_size) return false;
  if (line.plain_cells != 0 && line.plain_cells == layout.fields.size()) return true;
  Cells cells(line.payload);
  for (std::size_t i = 0; i < layout.fields.size(); ++i) {
    const auto cell = cells.next(layout, i);
    if (!cell || (!layout.fields[i].is_text() && is_garbled(*cell))) return false;
  }
  if (!cells.has_more()) return true;
  // Between bare commas, decimal commas would shift every value after them.
  const bool may_be_shifted = line.payload.starts_with(',') && !line.payload.starts_with(", ") &&
                              line.payload.find('.') == std::string_view::npos;
  if (may_be_shifted && std::ranges::any_of(layout.fields, is_real)) return false;
  return std::none_of(layout.fields.begin(), layout.fields.end(), [&](const Field& field) {
    const Value value = parse_cell(field, find_cell(layout, line.payload, field), 0);
    return field.type != FieldType::uint8 && !field.is_text() && value.is_text();
  });
}

class TextParser final : public Parser {
 public:
  TextParser(wire::Bytes file, TypeStore& store)
      : file_(file),
        width_(is_utf16(file) ? 2 : 1),
        shared_(std::make_shared<Shared>(store, width_ == 2)) {
    TextParser::extend(file);
    by_name_["FMT"] = shared_->fmt = shared_->catalogue.layout_for(fmt_definition);
  }

  bool next(Entry& entry) override {
    prefetch_ahead(as_bytes(text_), at_);
    if (at_ * width_ >= file_.size()) return false;
    if (at_ == text_.size()) return take_damage(entry, at_ + 1, Damage::Cause::cut_record);
    if (text_[at_] == '\0') {
      const std::size_t end = std::min(text_.find_first_not_of('\0', at_), text_.size());
      return take_damage(entry, end, Damage::Cause::zeros);
    }
    const Line line = line_at(text_, at_);
    const Layout* layout = type_of(line);
    if (layout != nullptr && fits(line, *layout)) return take_record(entry, line, *layout);
    if (layout != nullptr &&
        !shared_->store.allows(line.payload.size(), max_line_size, "bytes in a line")) {
      return take_damage(entry, line.end, Damage::Cause::noise);
    }
    if (layout != nullptr || (line.meets_zeros && has_records_)) {
      return take_damage(entry, line.end, Damage::Cause::cut_record);
    }
    if (line.is_blank()) return take_header(entry, line, "blank line");
    if (!has_records_ && !is_garbled(line.whole)) {
      return take_header(entry, line, "title");
    }
    const bool is_cut = line.end == text_.size() && line.payload.empty();
    return take_damage(entry, line.end, is_cut ? Damage::Cause::cut_record : Damage::Cause::noise);
  }

  std::unique_ptr<Parser> clone() const override { return std::make_unique<TextParser>(*this); }

  void extend(wire::Bytes file) override {
    file_ = file;
    if (width_ == 2) shared_->narrow_copy = narrowed(file);
    text_ = width_ == 2 ? shared_->narrow_copy : as_text(file);
  }

 private:
  using ByName = std::unordered_map<std::string_view, Layout*>;

  struct Shared {
    Shared(TypeStore& types, bool is_wide)
        : store(types),
          catalogue(types,
                    is_wide ? RecordType::Encoding::utf16_text : RecordType::Encoding::text) {}

    TypeStore& store;
    Catalogue catalogue;
    Layout* fmt = nullptr;
    std::string narrow_copy;
    // For records that come before their FMT, or whose first FMT is lost.
    ByName first_in_file;
    std::size_t searched = 0;
  };

  const Layout* type_of(const Line& line) {
    if (const auto found = by_name_.find(line.name); found != by_name_.end()) return found->second;
    if (!is_identifier(line.name) || !is_separator(line.payload.empty() ? ' ' : line.payload[0])) {
      return nullptr;
    }
    bool is_found = shared_->first_in_file.contains(line.name);
    for (std::size_t& at = shared_->searched; !is_found && at < text_.size();) {
      const Line later = line_at(text_, at);
      at = std::max(later.end, at + 1);
      if (!is_definition(later)) continue;
      if (Layout* layout = layout_defined_by(later.payload).second) {
        shared_->first_in_file.emplace(layout->name, layout);
        is_found = layout->name == line.name;
      }
    }
    const auto found = shared_->first_in_file.find(line.name);
    return found == shared_->first_in_file.end() ? nullptr : by_name_[found->first] = found->second;
  }

  std::pair<std::uint8_t, Layout*> layout_defined_by(std::string_view payload) {
    Definition definition = definition_in({.type = shared_->fmt, .payload = as_bytes(payload)});
    std::string labels(definition.labels);
    std::replace(labels.begin(), labels.end(), payload[0], ',');
    std::erase_if(labels, [](char c) { return c == '"' || c == '\xC2' || c == '\xA0'; });
    definition.labels = labels;
    definition.length = std::max(definition.length, header_size);
    if (definition.name == "FMT") return {definition.id, shared_->fmt};
    return {definition.id, shared_->catalogue.layout_for(definition)};
  }

  std::size_t peek_times(std::span<std::int64_t> times) {
    std::size_t count = 0;
    // A window, so that a long line ahead is not walked for each record before it.
    const std::string_view near = text_.substr(0, at_ + max_line_size);
    std::size_t at = at_;
    for (int i = 0; i < max_lines_peeked && count < times.size() && at < near.size(); ++i) {
      const Line line = line_at(near, at);
      if (line.meets_zeros || (line.end == near.size() && near.size() != text_.size())) break;
      at = line.end;
      const Layout* layout = type_of(line);
      if (layout == nullptr) continue;
      if (const auto time = time_in({.type = layout, .payload = as_bytes(line.payload)})) {
        times[count++] = *time;
      }
    }
    return count;
  }

  void take(Entry& entry, Entry::Kind kind, std::size_t end) {
    const std::size_t begin = std::exchange(at_, end);
    cover(entry, kind, file_, begin * width_, std::min(end * width_, file_.size()));
  }

  bool take_record(Entry& entry, const Line& line, const Layout& layout) {
    has_records_ = true;
    take(entry, Entry::Kind::record, line.end);
    Record& record = entry.record;
    record.type = &layout;
    record.payload = as_bytes(line.payload);
    // Without its line break, its last value may have been cut.
    record.is_doubtful = !line.payload.ends_with('\n') && !line.payload.ends_with('\r');
    if (const auto time = time_in(record)) {
      clock_.counts_from_boot = !keeps_time_of_week(layout);
      const auto peek = [&](auto times) { return peek_times(times); };
      clock_.stamp(record, *time, clock_.timeline.advance(*time, peek));
    } else {
      clock_.lend(record);
    }
    if (&layout == shared_->fmt) {
      const auto [id, defined] = layout_defined_by(line.payload);
      if (defined != nullptr) by_id_[id] = by_name_[defined->name] = defined;
    } else if (layout.is_special) {
      shared_->catalogue.learn(record, by_id_, clock_);
    }
    return true;
  }

  bool take_header(Entry& entry, const Line& line, std::string_view label) {
    take(entry, Entry::Kind::header, line.end);
    entry.label = label;
    entry.record.payload = as_bytes(line.whole);
    clock_.lend(entry.record);
    return true;
  }

  bool take_damage(Entry& entry, std::size_t end, Damage::Cause cause) {
    take(entry, Entry::Kind::damage, end);
    entry.damage = {entry.record.offset, entry.record.bytes.size(), cause};
    return true;
  }

  wire::Bytes file_;
  std::size_t width_;  // Of a character, in the file.
  std::shared_ptr<Shared> shared_;
  std::string_view text_;
  std::size_t at_ = 0;  // In `text_`.
  bool has_records_ = false;
  ByName by_name_;
  std::array<Layout*, 256> by_id_{};
  OnboardClock clock_;
};

}  // namespace

bool is_too_much_utf16(wire::Bytes file) { return is_utf16(file) && file.size() > max_utf16_size; }

bool looks_like_text(wire::Bytes file) {
  if (is_too_much_utf16(file)) return false;
  const std::string copy = is_utf16(file) ? narrowed(file) : std::string();
  const std::string_view text = is_utf16(file) ? copy : as_text(file);
  for (std::size_t at = 0; at < text.size();) {
    const Line line = line_at(text, at);
    if (is_definition(line)) return true;
    at = std::min(text.find_first_not_of('\0', line.end), text.size());
  }
  return false;
}

std::unique_ptr<Parser> make_text_parser(wire::Bytes file, TypeStore& store) {
  return std::make_unique<TextParser>(file, store);
}

}  // namespace mavloom::log::dataflash
