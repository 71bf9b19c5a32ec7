#include "mavloom/log/reader.hpp"

#include <fmt/core.h>

#include <array>

#include "log/source.hpp"

namespace mavloom::log {
namespace {

// A cursor gives back the pages that it has passed, so that a large log leaves room for others.
constexpr std::uint64_t release_step = std::uint64_t{16} << 20U;

}  // namespace

std::string_view name_of(Format format) {
  constexpr std::array names = {"tlog", "dataflash-bin", "dataflash-text", "ulog"};
  return names[static_cast<std::size_t>(format)];
}

std::string_view name_of(EpochCause cause) {
  constexpr std::array names = {"start", "reboot", "wrap", "clock step"};
  return names[static_cast<std::size_t>(cause)];
}

Cursor::Cursor(std::shared_ptr<Source> source)
    : source_(std::move(source)), parser_(source_->parse()), release_at_(release_step) {}
Cursor::Cursor(Cursor&&) noexcept = default;
Cursor& Cursor::operator=(Cursor&&) noexcept = default;
Cursor::~Cursor() = default;

const Entry* Cursor::next_entry() {
  if (entry_.record.offset >= release_at_) [[unlikely]] {
    source_->file.release(entry_.record.offset);
    release_at_ = entry_.record.offset + release_step;
  }
  return parser_->next(entry_) ? &entry_ : nullptr;
}

const Record* Cursor::next_record() {
  while (next_entry() != nullptr) {
    if (entry_.kind == Entry::Kind::record) return &entry_.record;
  }
  return nullptr;
}

Result<Reader> Reader::open(const std::string& path, const dialect::Dialect& dialect) {
  auto file = MappedFile::open(path);
  if (!file) return fail(file.error());
  const wire::Bytes bytes = file->bytes();
  auto source = Source::open(std::move(*file), bytes, dialect);
  if (!source) return fail(fmt::format("cannot read {}: {}", path, source.error().message));
  return Reader(std::move(*source));
}

Result<Reader> Reader::from_bytes(wire::Bytes bytes, const dialect::Dialect& dialect) {
  auto source = Source::open({}, bytes, dialect);
  if (!source) return fail("cannot read the log: " + source.error().message);
  return Reader(std::move(*source));
}

Format Reader::format() const { return source_->format; }
wire::Bytes Reader::bytes() const { return source_->bytes; }
const dialect::Dialect& Reader::dialect() const { return source_->dialect; }

std::optional<Entry> Reader::entry_at(std::uint64_t offset) const {
  return source_->entry_at(offset);
}

std::vector<std::string> Reader::passed_limits() const {
  std::vector<std::string> limits;
  for (const auto& [unit, limit] : source_->types().passed_limits())
    limits.push_back(std::to_string(limit) + ' ' + std::string(unit));
  return limits;
}

std::optional<Record> Reader::record_at(std::uint64_t offset) const {
  const auto entry = entry_at(offset);
  if (!entry || entry->kind != Entry::Kind::record) return std::nullopt;
  return entry->record;
}

Source& source_of(const Reader& reader) { return *reader.source_; }

}  // namespace mavloom::log
