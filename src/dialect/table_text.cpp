#include "dialect/table_text.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace mavloom::dialect {
namespace {

constexpr std::string_view table_heading = "mavloom-definitions\t1";

constexpr char builtin_table[] =
#include "builtin_table.inc"
    ;

std::string_view without_folder(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// Removes and returns what stands before the first `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

void write_line(std::string& out, std::initializer_list<std::string_view> columns) {
  for (const std::string_view column : columns) out.append(column).append("\t");
  while (out.back() == '\t') out.pop_back();
  out += '\n';
}

void write_enum_lines(std::string& out, const Enum& enumeration) {
  write_line(out, {"enum", enumeration.name, enumeration.is_bitmask ? "b" : ""});
  for (const EnumEntry& entry : enumeration.entries) {
    write_line(out, {"e", std::to_string(entry.value), entry.name});
    for (const CommandParameter& each : entry.parameters) {
      write_line(out, {"p", std::to_string(each.index), each.label, each.units, each.enum_name});
    }
  }
}

void write_message_lines(std::string& out, const Message& message) {
  write_line(out, {"message", std::to_string(message.spec.id), message.name});
  for (const Field& field : message.fields) {
    const std::string flags =
        fmt::format("{}{}{}", field.is_extension ? "x" : "", field.is_instance ? "i" : "",
                    field.is_bitmask ? "b" : "");
    write_line(out, {"f", field_type_spelling(field), field.name, flags, field.units,
                     field.enum_name, field.invalid_text});
  }
}

/// The columns of a line, from left to right. Those past its end are empty.
class Columns {
 public:
  explicit Columns(std::string_view line) : rest_(line) {}

  std::string_view text() { return take_until(rest_, '\t'); }

  template <class Integer>
  bool number(Integer& value) {
    const std::string_view digits = text();
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc() && end == digits.data() + digits.size();
  }

 private:
  std::string_view rest_;
};

bool read_field_line(Columns& columns, Field& field) {
  if (!parse_field_type(columns.text(), field)) return false;
  field.name = columns.text();
  for (const char flag : columns.text()) {
    field.is_extension |= flag == 'x';
    field.is_instance |= flag == 'i';
    field.is_bitmask |= flag == 'b';
  }
  field.units = columns.text();
  field.enum_name = columns.text();
  field.invalid_text = columns.text();
  return true;
}

bool read_enum_line(std::string_view kind, Columns& columns, Enum& enumeration) {
  if (kind == "e") {
    EnumEntry& entry = enumeration.entries.emplace_back();
    const bool has_value = columns.number(entry.value);
    entry.name = columns.text();
    return has_value;
  }
  int index = 0;
  if (kind != "p" || enumeration.entries.empty() || !columns.number(index)) return false;
  enumeration.entries.back().parameters.push_back(
      {index, columns.text(), columns.text(), columns.text()});
  return true;
}

bool read_table_line(Columns columns, std::vector<DefinitionFile>& files) {
  const std::string_view kind = columns.text();
  if (kind == "file") {
    files.push_back({.name = columns.text(), .is_builtin = true});
    return true;
  }
  if (files.empty()) return false;
  DefinitionFile& file = files.back();
  if (kind == "f") {
    return !file.messages.empty() &&
           read_field_line(columns, file.messages.back().fields.emplace_back());
  }
  if (kind == "message") {
    if (!file.messages.empty()) file.messages.back().fields.shrink_to_fit();
    wire::MessageId id = 0;
    if (!columns.number(id)) return false;
    file.messages.push_back({.name = columns.text(), .file = file.name, .spec = {.id = id}});
  } else if (kind == "include") {
    file.includes.push_back(columns.text());
  } else if (kind == "enum") {
    file.enums.push_back({.name = columns.text(), .is_bitmask = columns.text() == "b"});
  } else {
    return !file.enums.empty() && read_enum_line(kind, columns, file.enums.back());
  }
  return true;
}

}  // namespace

std::string write_table(const std::vector<DefinitionFile>& files) {
  std::string out;
  write_line(out, {table_heading});
  for (const DefinitionFile& file : files) {
    write_line(out, {"file", without_folder(file.name)});
    for (const std::string_view path : file.includes) {
      write_line(out, {"include", without_folder(path)});
    }
    for (const Enum& enumeration : file.enums) write_enum_lines(out, enumeration);
    for (const Message& message : file.messages) write_message_lines(out, message);
  }
  return out;
}

Result<std::vector<DefinitionFile>> read_table(std::string_view text) {
  if (take_until(text, '\n') != table_heading) {
    return fail(ErrorCode::invalid_data, "line 1: not version 1 of the table of definitions");
  }
  std::vector<DefinitionFile> files;
  for (std::size_t line = 2; !text.empty(); ++line) {
    if (!read_table_line(Columns(take_until(text, '\n')), files)) {
      return fail(ErrorCode::invalid_data,
                  fmt::format("line {}: not a line of the table of definitions", line));
    }
  }
  for (DefinitionFile& file : files) {
    for (Message& message : file.messages) {
      if (auto laid_out = lay_out(message); !laid_out) return fail(laid_out.error());
    }
  }
  return files;
}

std::vector<DefinitionFile> builtin_files() {
  auto files = read_table({builtin_table, sizeof builtin_table - 1});
  if (!files) {
    // The generator runs this during the build, so a damaged table stops the build and never
    // reaches a user.
    std::fprintf(stderr, "definitions/all.table: %s\n", files.error().message.c_str());
    std::abort();
  }
  return std::move(*files);
}

}  // namespace mavloom::dialect
