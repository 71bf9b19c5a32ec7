#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "mavloom/base/text.hpp"
#include "mavloom/service/parameter/file.hpp"
#include "service/other_format.hpp"
#include "service/parameter/file_rows.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

constexpr std::size_t max_include_depth = 16;  // ArduPilot's build allows 10.
constexpr std::size_t max_included_files = 256;

// A parameter's name may begin as another format's signature does.
bool begins_with_setting(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) return false;
  const auto first = read_parameter_rows(bytes.substr(0, bytes.find('\n')), {});
  return first && !first->empty() && first->front().kind == ParameterRow::Kind::setting;
}

// A file's rows, with those of each included file in the place of its @include.
class IncludingReader {
 public:
  struct PlacedRow : ParameterRow {
    std::size_t file = 0;
  };

  explicit IncludingReader(const IncludeReader& include) : include_(include) {}

  Result<> read(std::string_view bytes, std::string_view name) {
    const std::size_t file = names_.size();
    names_.push_back(base::printable(name));
    if (const auto format = binary_format_of(bytes); format && !begins_with_setting(bytes))
      return fail(other_format_error(names_[file], *format, parameter_file_words));
    auto rows = read_parameter_rows(bytes, names_[file]);
    if (!rows || !is_only_settings(*rows)) {
      const auto format = base::identify_format(bytes);
      if (format && format->kind != base::FileFormat::Kind::parameters)
        return fail(other_format_error(names_[file], *format, parameter_file_words));
    }
    if (!rows) return fail(rows.error());
    bytes_ += bytes.size();
    if (bytes_ > max_text_file_bytes || rows_.size() + rows->size() > max_text_rows) {
      return fail(ErrorCode::limit_exceeded,
                  names_[0] + " and what it includes are over 32 MiB or 200,000 rows");
    }
    open_.emplace_back(name);
    for (ParameterRow& row : *rows) {
      const PlacedRow placed{std::move(row), file};
      rows_.push_back(placed);
      if (placed.kind != ParameterRow::Kind::include) continue;
      const Result<IncludedFile> included = fetch(placed.parameter.name);
      if (!included) {
        return fail(included.error().within(
            fmt::format("{}: @include {}", place_of(placed), in_quotes(placed.parameter.name))));
      }
      rows_.back().remark = "includes " + base::printable(included->name);
      if (Result<> nested = read(included->bytes, included->name); !nested) return nested;
    }
    open_.pop_back();
    return {};
  }

  const std::vector<PlacedRow>& rows() const { return rows_; }

  std::string place_of(const PlacedRow& row) const {
    return fmt::format("{}: line {}", names_[row.file], row.line);
  }

 private:
  // Titles do not count against a file that has settings, as they may look like anything.
  static bool is_only_settings(const std::vector<ParameterRow>& rows) {
    using enum ParameterRow::Kind;
    return std::ranges::count(rows, unusable, &ParameterRow::kind) == 0 &&
           std::ranges::count(rows, other, &ParameterRow::kind) < std::ssize(rows);
  }

  Result<IncludedFile> fetch(const std::string& path) const {
    if (!include_)
      return fail(ErrorCode::unsupported, "the text is from no file, so it has no folder");
    if (open_.size() > max_include_depth)
      return fail(ErrorCode::limit_exceeded, "files include each other more than 16 deep");
    if (names_.size() > max_included_files)
      return fail(ErrorCode::limit_exceeded, "more than 256 files are included");
    Result<IncludedFile> included = include_(open_.back(), path);
    if (included && std::ranges::count(open_, included->name) > 0)
      return fail(ErrorCode::invalid_data, "the files include each other in a circle");
    return included;
  }

  const IncludeReader& include_;
  std::vector<std::string> names_;  // Every file so far, as messages name it.
  std::vector<std::string> open_;   // The files that are being read, the innermost last.
  std::vector<PlacedRow> rows_;
  std::size_t bytes_ = 0;
};

// Collects one component's settings, each name once.
class ParameterCollector {
 public:
  explicit ParameterCollector(const IncludingReader& reader) : reader_(reader) {}

  void add(const IncludingReader::PlacedRow& row) {
    using enum ParameterRow::Kind;
    if (!row.remark.empty()) file_.notes.push_back(reader_.place_of(row) + ' ' + row.remark);
    if (row.kind == unusable || row.kind == checksum)
      file_.skipped.push_back({row.parameter.name, file_.notes.back(), row.kind == unusable});
    if (row.kind != setting) return;
    const auto [found, is_new] =
        places_.emplace(row.parameter.name, Place{file_.parameters.size(), row.file});
    if (is_new) file_.parameters.push_back(row.parameter);
    Parameter& earlier = file_.parameters[found->second.index];
    // To replace an included value is the purpose of including, so that needs no note.
    if (earlier != row.parameter && found->second.file == row.file) {
      file_.notes.push_back(fmt::format("{}: {} is given again; {} replaces {}",
                                        reader_.place_of(row), earlier.name,
                                        row.parameter.value.to_text(), earlier.value.to_text()));
    }
    earlier = row.parameter;
    found->second.file = row.file;
  }

  ParameterFile take() { return std::move(file_); }

 private:
  struct Place {
    std::size_t index;
    std::size_t file;
  };

  const IncludingReader& reader_;
  ParameterFile file_;
  std::map<std::string, Place> places_;
};

Result<ParameterFile> gather_component(const IncludingReader& reader, std::string_view name,
                                       std::optional<std::uint8_t> component) {
  std::set<std::optional<wire::Address>> sources;
  for (const auto& row : reader.rows()) {
    if (row.kind == ParameterRow::Kind::setting) sources.insert(row.source);
  }
  ParameterCollector collector(reader);
  std::optional<std::uint32_t> system;
  std::size_t of_others = 0;
  for (auto row : reader.rows()) {
    if (sources.size() > 1 && row.source) {
      if (system && system != row.source->system)
        return fail(ErrorCode::invalid_data,
                    reader.place_of(row) + ": a second vehicle begins here");
      system = row.source->system;
      if (component && row.source->component != component) {
        ++of_others;
        continue;
      }
      if (!component && row.source->component != 1)
        row.parameter.name = fmt::format("{}/{}", row.source->component, row.parameter.name);
    }
    collector.add(row);
  }
  ParameterFile file = collector.take();
  if (file.parameters.empty()) {
    return fail(
        ErrorCode::invalid_data,
        fmt::format("{} holds no parameters{}{}", name,
                    of_others > 0 ? fmt::format(" of component {}", component.value_or(0)) : "",
                    file.skipped.empty() ? "" : "; " + file.skipped.front().message));
  }
  // Text of some other kind may hold a line or two that look like settings.
  if (file.skipped.size() > std::max(file.parameters.size(), max_title_rows)) {
    return fail(ErrorCode::invalid_data,
                fmt::format("{} is not {}: most of its rows are no settings; {}", name,
                            parameter_file_words, file.skipped.front().message));
  }
  if (of_others > 0) {
    file.notes.push_back(
        fmt::format("{}: {} parameters of other components are left out", name, of_others));
  }
  return file;
}

}  // namespace

Result<ParameterFile> parse_parameters(std::string_view bytes, std::string_view name,
                                       std::optional<std::uint8_t> component,
                                       const IncludeReader& include) {
  if (bytes.starts_with("\x1B\x67") || bytes.starts_with("\x1C\x67")) {
    auto packed =
        unpack_parameters({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
    if (!packed) return fail(packed.error().within(name));
    return ParameterFile{std::move(*packed)};
  }
  IncludingReader reader(include);
  return reader.read(bytes, name).and_then([&] {
    return gather_component(reader, name, component);
  });
}

}  // namespace mavloom::service
