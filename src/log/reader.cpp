#include "mavloom/log/reader.hpp"

#include <array>
#include <utility>

#include "log/contents/quick_pass.hpp"
#include "log/source/source.hpp"
#include "log/source/unpack.hpp"
#include "mavloom/log/log_files.hpp"

namespace mavloom::log {

std::string_view name_of(Format format) {
  constexpr std::array names = {"tlog", "dataflash-bin", "dataflash-text", "ulog", "mavlink-raw"};
  return names[static_cast<std::size_t>(format)];
}

std::string_view name_of(EpochCause cause) {
  constexpr std::array names = {"start", "reboot", "wrap", "clock step"};
  return names[static_cast<std::size_t>(cause)];
}

Cursor::Cursor(std::shared_ptr<Source> source)
    : source_(std::move(source)), parser_(source_->parse()) {}
Cursor::Cursor(Cursor&&) noexcept = default;
Cursor& Cursor::operator=(Cursor&&) noexcept = default;
Cursor::~Cursor() = default;

const Entry* Cursor::next_entry() {
  if (!parser_) return nullptr;
  try {
    if (!parser_->next(entry_)) return nullptr;
    given_bytes_ = entry_.record.range().end();
  } catch (const SourceFailed&) {
    parser_.reset();
    entry_ = unread_entry(given_bytes_, source_->bytes->size());
  }
  return &entry_;
}

const Record* Cursor::next_record() {
  while (next_entry() != nullptr) {
    if (entry_.kind == Entry::Kind::record) return &entry_.record;
  }
  return nullptr;
}

Result<Reader> Reader::open(const std::string& path, const dialect::Dialect& dialect) {
  return open_log(path, dialect.table()).and_then([&](const auto& file) {
    return from_source(file, dialect);
  });
}

Result<Reader> Reader::from_bytes(wire::Bytes bytes, const dialect::Dialect& dialect) {
  return from_source(memory_source(bytes), dialect);
}

Result<Reader> Reader::from_source(const std::shared_ptr<ByteSource>& bytes,
                                   const dialect::Dialect& dialect) {
  auto source = unpack_log(bytes, dialect.table()).and_then([&](const auto& unpacked) {
    return Source::open(unpacked, dialect);
  });
  if (!source) return fail(source.error());
  return Reader(std::move(*source));
}

Cursor Reader::records() const {
  source_->prepare_slow_pass(1);
  return Cursor(source_);
}

Cursor quick_pass(const Reader& reader) { return Cursor(reader.source_); }

Result<> read_entries(const Reader& reader, std::span<Listener* const> listeners) {
  Cursor cursor = quick_pass(reader);
  while (const Entry* entry = cursor.next_entry()) {
    for (Listener* listener : listeners) listener->see(*entry);
  }
  return reader.check();
}

Format Reader::format() const { return source_->format; }
std::uint64_t Reader::size() const { return source_->bytes->size(); }
const Packing* Reader::packing() const { return source_->bytes->packing(); }
ByteSource& Reader::source() const { return *source_->bytes; }
Result<> Reader::check() const { return source_->bytes->check(); }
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
