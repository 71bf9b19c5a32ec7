#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "bindings/logs/pass.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/log/byte_source.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::python {

/// A log that any number of Python's threads may read at once. A `log::Reader` serves only one
/// thread, so each call takes a reader of its own. All members need the GIL.
class OpenLog {
 public:
  static OpenLog from_path(const std::filesystem::path& path, const dialect::Dialect& dialect);
  /// It copies the bytes.
  static OpenLog from_bytes(wire::Bytes bytes, std::string name, const dialect::Dialect& dialect);

  log::Format format() const { return format_; }
  const log::ByteSource& bytes() const { return *bytes_; }

  /// No one else uses the reader that it returns.
  log::Reader take_reader();

  /// As `Pass::run`. The reader is kept for the next call, with what it has learnt of the log.
  template <class Work>
  auto read(Work work) {
    log::Reader reader = take_reader();
    auto result = Pass(reader).run(std::move(work));
    idle_reader_ = std::move(reader);
    return result;
  }

 private:
  OpenLog(std::shared_ptr<log::ByteSource> file, const dialect::Dialect& dialect);

  std::shared_ptr<log::ByteSource> bytes_;
  dialect::Dialect dialect_;
  log::Format format_ = log::Format::tlog;
  std::optional<log::Reader> idle_reader_;
};

}  // namespace mavloom::python
