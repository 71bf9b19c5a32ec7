#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/log/damage.hpp"
#include "mavloom/log/packing.hpp"
#include "mavloom/log/record.hpp"

namespace mavloom::log {

class ByteSource;
class FormatParser;
class Reader;
class Source;

/// `mavlink_raw` is a capture of frames without stamps, so its records have no `time_us`.
enum class Format : std::uint8_t { tlog, dataflash_bin, dataflash_text, ulog, mavlink_raw };

/// "tlog", "dataflash-bin", "dataflash-text", "ulog" or "mavlink-raw".
std::string_view name_of(Format format);

/// Whether its records are MAVLink frames. What is said of a tlog's records holds for them all.
constexpr bool is_telemetry(Format format) {
  return format == Format::tlog || format == Format::mavlink_raw;
}

/// "start", "reboot", "wrap" or "clock step".
std::string_view name_of(EpochCause cause);

/// An entry is one part of a log. Each begins where the last ended, and together they are the whole
/// file.
struct Entry {
  /// A header is sound, but no record: a text log's title, or any ULog message but data.
  enum class Kind : std::uint8_t { record, header, damage };

  Kind kind = Kind::record;
  /// Its offset and bytes are set for every kind, and a header borrows its times. The rest holds
  /// only for a record.
  Record record;
  Damage damage;           ///< Only for damage.
  std::string_view label;  ///< Only for a header: "parameter", "format", "title".
};

/// A cursor moves forward through a log. It keeps its reader's content alive.
class Cursor {
 public:
  Cursor(Cursor&&) noexcept;
  Cursor& operator=(Cursor&&) noexcept;
  ~Cursor();

  /// It is null at the end. Each call overwrites what the last one gave; a copy stays valid.
  ///
  /// If the log changes or cannot be read, the last entry is damage of the cause `unread`. So the
  /// records end early, and `Reader::check` gives the error.
  const Entry* next_entry();
  const Record* next_record();

  /// Iterates over the records that are left.
  struct Iterator {
    Cursor* cursor;
    const Record* record;

    const Record& operator*() const { return *record; }
    Iterator& operator++() {
      record = cursor->next_record();
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return record == nullptr; }
  };
  Iterator begin() { return {this, next_record()}; }
  static std::default_sentinel_t end() { return {}; }

 private:
  friend class Reader;
  friend Cursor quick_pass(const Reader& reader);
  explicit Cursor(std::shared_ptr<Source> source);

  std::shared_ptr<Source> source_;
  std::unique_ptr<FormatParser> parser_;
  std::uint64_t given_bytes_ = 0;
  Entry entry_;
};

/// A flight log of any format, told from its content. Damage never makes opening or reading fail.
///
///     const auto log = log::Reader::open("flight.bin");
///     if (!log) return report(log.error());
///     for (const log::Record& record : log->records()) …
///     if (const Result<> whole = log->check(); !whole) return report(whole.error());
///
/// A pass takes linear time and little memory, and there may be any number. Copies share their
/// content, and learn its types as they read, so only one thread at a time may use them.
/// See also columns.hpp, contents.hpp and summary.hpp.
class Reader {
 public:
  /// Fails if the file cannot be read, is empty, or is no log. It is read as long as it is now, and
  /// may grow, or be renamed or deleted, meanwhile. `dialect` matters only to a tlog. The log may
  /// be packed, here and below, and log_files.hpp says what a path can name.
  static Result<Reader> open(const std::string& path,
                             const dialect::Dialect& dialect = dialect::Dialect::builtin());

  /// `bytes` must outlive the reader and all that it gives.
  static Result<Reader> from_bytes(wire::Bytes bytes,
                                   const dialect::Dialect& dialect = dialect::Dialect::builtin());

  /// See byte_source.hpp.
  static Result<Reader> from_source(const std::shared_ptr<ByteSource>& bytes,
                                    const dialect::Dialect& dialect = dialect::Dialect::builtin());

  Format format() const;
  std::uint64_t size() const;
  const dialect::Dialect& dialect() const;

  /// It is null unless the log was unpacked.
  const Packing* packing() const;

  /// The bytes themselves, which any thread may read.
  ByteSource& source() const;

  /// Fails if the log has been shortened or written over, or could not be read: then whatever was
  /// read since may have ended early. Ask after the last pass. Any thread may.
  [[nodiscard]] Result<> check() const;

  /// Begins a pass at the first byte.
  Cursor records() const;

  /// Returns the entry that holds the byte at `offset`, just as a cursor gives it. It is empty past
  /// the end, or if `check` would fail. The first call reads the log up to there, and later ones at
  /// most a few megabytes.
  std::optional<Entry> entry_at(std::uint64_t offset) const;

  /// Returns nothing if the byte is in no record.
  std::optional<Record> record_at(std::uint64_t offset) const;

  /// The limits that the log has passed as far as it was read, such as "10000 types". Records
  /// beyond them were given as damage.
  std::vector<std::string> passed_limits() const;

 private:
  friend Source& source_of(const Reader& reader);
  friend Cursor quick_pass(const Reader& reader);
  explicit Reader(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  std::shared_ptr<Source> source_;
};

}  // namespace mavloom::log
