#include <unordered_map>

#include "log/bytes.hpp"
#include "log/dataflash/catalogue.hpp"
#include "log/dataflash/cells.hpp"
#include "log/dataflash/narrowed_text.hpp"
#include "log/dataflash/parsers.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log::dataflash {
namespace {

constexpr std::size_t max_line_size = 16'384;
// A longer line can only be damage, so only its start is examined.
constexpr std::size_t max_line_held = 2 * max_line_size;
constexpr int max_lines_peeked = 256;

// Returns null unless the file is UTF-16. `start` is a window on it.
std::unique_ptr<NarrowedText> narrowed(ByteSource& file, const Window& start) {
  const base::TextEncoding encoding = base::encoding_of(start.text(0, 2));
  if (encoding == base::TextEncoding::utf8) return nullptr;
  return std::make_unique<NarrowedText>(file, encoding);
}

bool is_separator(char c) { return c == ',' || c == ';' || c == '\t'; }

bool is_garbled(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte > '~' || (byte < ' ' && c != '\t' && c != '\r' && c != '\n');
  });
}

// The tests below examine eight characters at a time. Each sets the top bit of the bytes that pass.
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

// Skips printable characters other than quotes and brackets. Most lines have nothing else.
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
  std::size_t end = 0;  // It lies past the line break.
  std::string_view whole;
  std::string_view name;
  std::string_view payload;
  bool meets_zeros = false;
  bool is_too_long = false;     // Its views then hold only its start.
  std::size_t plain_cells = 0;  // It counts the values, if commas alone part them.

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
  if (line.name.starts_with(base::utf8_byte_order_mark))
    line.name.remove_prefix(base::utf8_byte_order_mark.size());
  line.whole = {line.name.data(), line.name.size() + line.payload.size()};
  if (line.name.empty() || line.name.front() <= ' ' || line.name.back() <= ' ') {
    line.name = base::trim(line.name);
  }
  if (line.name.size() >= 2 && line.name.front() == '"' && line.name.back() == '"') {
    line.name = line.name.substr(1, line.name.size() - 2);
  }
  return line;
}

// The line is valid until the window's next use.
Line line_at(const Window& text, std::size_t begin) {
  constexpr std::size_t longest_break = 3;
  const std::string_view start = text.text(begin, max_line_held + longest_break);
  Line line = line_at(start, 0);
  if (line.end <= max_line_held) [[likely]] {
    line.end += begin;
    return line;
  }
  const std::size_t end =
      text.find_if(begin, [](std::uint8_t c) { return c == '\n' || c == '\r' || c == '\0'; });
  const Line ending = line_at(text.text(end, longest_break), 0);
  line = line_at(text.text(begin, max_line_held), 0);
  line.end = end + ending.end;
  line.meets_zeros = ending.meets_zeros;
  line.is_too_long = true;
  return line;
}

std::size_t end_of_zeros(const Window& text, std::size_t at) {
  return text.find_if(at, [](std::uint8_t c) { return c != '\0'; });
}

bool is_definition(const Line& line) {
  if (line.name != "FMT" || line.payload.size() > max_line_size) return false;
  const auto cells = base::split(line.payload, line.payload.empty() ? ',' : line.payload[0]);
  return cells.size() > 5 && cells[1].find_first_of("0123456789") != std::string_view::npos &&
         cells[1].find_first_not_of("0123456789 \"") == std::string_view::npos;
}

// Tells whether a line has a value for each field. Extra values are allowed only if the others are
// well formed.
bool fits(const Line& line, const Layout& layout) {
  if (line.meets_zeros || line.is_too_long || line.payload.size() > max_line_size) return false;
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
  return std::none_of(layout.fields.begin(), layout.fields.end(), [&](const RecordField& field) {
    const Value value = parse_cell(field, find_cell(layout, line.payload, field), 0);
    return field.type != StoredType::uint8 && !field.is_text() && value.is_text();
  });
}

class TextParser final : public FormatParser {
 public:
  TextParser(ByteSource& file, TypeStore& store)
      : file_(file),
        shared_(std::make_shared<Shared>(store, narrowed(file, file_))),
        width_(shared_->narrow_text ? 2 : 1),
        text_(shared_->narrow_text ? *shared_->narrow_text : file) {
    by_name_["FMT"] = shared_->fmt = shared_->catalogue.layout_for(fmt_definition);
  }

  bool next(Entry& entry) override {
    if (at_ * width_ >= file_.size()) return false;
    if (at_ == text_.size()) return take_damage(entry, at_ + 1, Damage::Kind::cut_record);
    prefetch_ahead(text_.at(at_, 1));
    if (text_[at_] == '\0')
      return take_damage(entry, end_of_zeros(text_, at_), Damage::Kind::zeros);
    const Line line = line_at(text_, at_);
    const Layout* layout = type_of(line);
    if (layout != nullptr && fits(line, *layout)) return take_record(entry, line, *layout);
    if (layout != nullptr &&
        !shared_->store.allows(line.payload.size(), max_line_size, "bytes in a line")) {
      return take_damage(entry, line.end, Damage::Kind::noise);
    }
    if (layout != nullptr || (line.meets_zeros && has_records_)) {
      return take_damage(entry, line.end, Damage::Kind::cut_record);
    }
    if (line.is_too_long) return take_damage(entry, line.end, Damage::Kind::noise);
    if (line.is_blank()) return take_header(entry, line, "blank line");
    if (!has_records_ && !is_garbled(line.whole)) {
      return take_header(entry, line, "title");
    }
    const bool is_cut = line.end == text_.size() && line.payload.empty();
    return take_damage(entry, line.end, is_cut ? Damage::Kind::cut_record : Damage::Kind::noise);
  }

  std::unique_ptr<FormatParser> clone() const override {
    return std::make_unique<TextParser>(*this);
  }

  void extend() override {
    file_.extend();
    text_.extend();
  }

  void skip_utc() override { clock_.wants_utc = false; }

 private:
  using ByName = std::unordered_map<std::string_view, Layout*>;

  struct Shared {
    Shared(TypeStore& types, std::unique_ptr<NarrowedText> narrow)
        : store(types),
          catalogue(types, narrow ? RecordType::Encoding::utf16_text : RecordType::Encoding::text),
          narrow_text(std::move(narrow)) {}

    TypeStore& store;
    Catalogue catalogue;
    std::unique_ptr<NarrowedText> narrow_text;
    Layout* fmt = nullptr;
    // These serve records that come before their FMT, or whose first FMT is lost.
    ByName first_in_file;
    std::size_t searched = 0;
  };

  struct KnownName {
    std::uint64_t letters = 0;
    const Layout* layout = nullptr;
  };
  static constexpr unsigned known_name_bits = 8;

  // A name has no NUL, so a short one fits a word, which is looked up faster than a text.
  const Layout* type_of(const Line& line) {
    if (line.name.size() > sizeof(std::uint64_t)) return find_type(line);
    std::uint64_t letters = 0;
    for (const char c : line.name) letters = letters << 8U | static_cast<std::uint8_t>(c);
    KnownName& known = known_names_[(letters * 0x9E37'79B9'7F4A'7C15) >> (64U - known_name_bits)];
    if (known.letters != letters || known.layout == nullptr) known = {letters, find_type(line)};
    return known.layout;
  }

  const Layout* find_type(const Line& line) {
    if (const auto found = by_name_.find(line.name); found != by_name_.end()) return found->second;
    if (!is_identifier(line.name) || !is_separator(line.payload.empty() ? ' ' : line.payload[0])) {
      return nullptr;
    }
    bool is_found = shared_->first_in_file.contains(line.name);
    const Window ahead = text_;  // The copy keeps `line` valid.
    for (std::size_t& at = shared_->searched; !is_found && at < ahead.size();) {
      const Line later = line_at(ahead, at);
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
    std::erase(labels, '"');
    definition.labels = labels;
    definition.length = std::max(definition.length, header_size);
    if (definition.name == "FMT") return {definition.id, shared_->fmt};
    return {definition.id, shared_->catalogue.layout_for(definition)};
  }

  std::size_t peek_times(std::span<std::int64_t> times) {
    std::size_t count = 0;
    // The search is bounded, so that a long line ahead is not scanned for each record before it.
    const std::string_view near = text_.text(at_, max_line_size);
    const bool reaches_end = at_ + near.size() == text_.size();
    std::size_t at = 0;
    for (int i = 0; i < max_lines_peeked && count < times.size() && at < near.size(); ++i) {
      const Line line = line_at(near, at);
      if (line.meets_zeros || (line.end == near.size() && !reaches_end)) break;
      at = line.end;
      const Layout* layout = type_of(line);
      if (layout == nullptr) continue;
      if (const auto time = time_in({.type = layout, .payload = as_bytes(line.payload)})) {
        times[count++] = *time;
      }
    }
    return count;
  }

  void take(Entry& entry, Entry::Kind kind, std::size_t end, std::string_view payload) {
    const std::size_t begin = std::exchange(at_, end);
    const Window& file = width_ == 1 ? text_ : file_;
    set_entry(entry, kind, file, begin * width_,
              file.bytes(begin * width_, (end - begin) * width_));
    entry.record.payload = as_bytes(payload);
    // The bytes of UTF-16 and its narrowed payload lie in two windows.
    if (width_ == 2) give_own_memory(entry.record);
  }

  bool take_record(Entry& entry, const Line& line, const Layout& layout) {
    has_records_ = true;
    take(entry, Entry::Kind::record, line.end, line.payload);
    Record& record = entry.record;
    record.type = &layout;
    // Without its line break, its last value may have been cut.
    record.is_doubtful = !line.payload.ends_with('\n') && !line.payload.ends_with('\r');
    if (const auto time = time_in(record)) {
      clock_.counts_from_boot = !keeps_time_of_week(layout);
      const auto peek = [&](auto times) { return peek_times(times); };
      clock_.stamp(record, *time, clock_.epochs.advance(*time, peek));
    } else {
      clock_.stamp_untimed(record);
    }
    if (&layout == shared_->fmt) {
      const auto [id, defined] = layout_defined_by(as_text(record.payload));
      if (defined != nullptr) by_id_[id] = by_name_[defined->name] = defined;
      known_names_ = {};
    } else if (layout.needs_inspection) {
      shared_->catalogue.learn(record, by_id_, clock_, *this);
    }
    return true;
  }

  bool take_header(Entry& entry, const Line& line, std::string_view label) {
    take(entry, Entry::Kind::header, line.end, line.whole);
    entry.label = label;
    clock_.stamp_untimed(entry.record);
    return true;
  }

  bool take_damage(Entry& entry, std::size_t end, Damage::Kind cause) {
    const std::size_t offset = std::exchange(at_, end) * width_;
    set_damage_entry(entry, width_ == 1 ? text_ : file_,
                     {offset, std::min(end * width_, file_.size()) - offset, cause});
    return true;
  }

  Window file_;  // Only UTF-16 is read through both windows.
  std::shared_ptr<Shared> shared_;
  std::size_t width_;  // This is the size of a character in the file.
  Window text_;
  std::size_t at_ = 0;  // It is an offset in `text_`.
  bool has_records_ = false;
  ByName by_name_;
  std::array<KnownName, 1U << known_name_bits> known_names_{};
  std::array<Layout*, 256> by_id_{};
  OnboardStamps clock_;
};

}  // namespace

bool looks_like_text(ByteSource& file, const Window& start) {
  const auto narrow_text = narrowed(file, start);
  const Window text = narrow_text ? Window(*narrow_text, start.size() / 2) : start;
  for (std::size_t at = 0; at < text.size();) {
    const Line line = line_at(text, at);
    if (is_definition(line)) return true;
    at = end_of_zeros(text, line.end);
  }
  return false;
}

std::unique_ptr<FormatParser> make_text_parser(ByteSource& file, TypeStore& store) {
  return std::make_unique<TextParser>(file, store);
}

}  // namespace mavloom::log::dataflash
