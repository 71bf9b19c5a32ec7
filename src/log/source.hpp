#pragma once

#include <map>
#include <memory>

#include "log/mapped_file.hpp"
#include "log/parser.hpp"
#include "log/type_store.hpp"

namespace mavloom::log {

/// What a reader and its cursors share: the bytes, their format and their types.
class Source {
 public:
  /// `bytes` are those of `file`, or the caller's. An error is a cause, without the file's name.
  static Result<std::unique_ptr<Source>> open(MappedFile file, wire::Bytes bytes,
                                              const dialect::Dialect& dialect);

  Source(MappedFile mapped, wire::Bytes content, Format kind, dialect::Dialect messages)
      : file(std::move(mapped)), bytes(content), format(kind), dialect(std::move(messages)) {}

  /// A pass from the first byte.
  std::unique_ptr<Parser> parse() const { return checkpoints_.at(0)->clone(); }

  std::optional<Entry> entry_at(std::uint64_t offset);

  const TypeStore& types() const { return types_; }

  MappedFile file;
  wire::Bytes bytes;
  Format format;
  dialect::Dialect dialect;

 private:
  Result<std::unique_ptr<Parser>> make_parser();

  TypeStore types_;
  std::map<std::uint64_t, std::unique_ptr<Parser>> checkpoints_;  // By where each stands.
};

Source& source_of(const Reader& reader);

}  // namespace mavloom::log
