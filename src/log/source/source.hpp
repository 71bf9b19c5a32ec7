#pragma once

#include <map>
#include <memory>

#include "log/format_parser.hpp"
#include "log/type_store.hpp"

namespace mavloom::log {

/// A reader and its cursors share this: the bytes, their format and their types.
class Source {
 public:
  static Result<std::unique_ptr<Source>> open(const std::shared_ptr<ByteSource>& bytes,
                                              const dialect::Dialect& dialect);

  Source(std::shared_ptr<ByteSource> content, Format kind, dialect::Dialect messages)
      : bytes(std::move(content)), format(kind), dialect(std::move(messages)) {}

  /// Begins a pass at the first byte.
  std::unique_ptr<FormatParser> parse();

  /// The same, but a type may lack its units and its instance field until the pass has ended.
  std::unique_ptr<FormatParser> parse_without_units() const { return checkpoints_.at(0)->clone(); }

  /// Calls `read_ahead_of_slow_pass`, unless it has done so before.
  void prepare_slow_pass(unsigned threads);

  /// Returns nothing past the end, or if the bytes cannot be read.
  std::optional<Entry> entry_at(std::uint64_t offset);

  const TypeStore& types() const { return types_; }

  std::shared_ptr<ByteSource> bytes;
  Format format;
  dialect::Dialect dialect;

 private:
  Result<std::unique_ptr<FormatParser>> make_parser();

  void search_units();

  // ArduPilot writes units and instance fields after the first records that they describe. While
  // this is set, the next use first reads the start of the log for them.
  bool needs_unit_search_ = false;
  bool is_read_ahead_ = false;
  TypeStore types_;
  std::map<std::uint64_t, std::unique_ptr<FormatParser>>
      checkpoints_;  // The key is the parser's offset.
};

Source& source_of(const Reader& reader);

}  // namespace mavloom::log
