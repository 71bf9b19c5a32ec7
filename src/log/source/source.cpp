#include "log/source/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "log/dataflash/parsers.hpp"
#include "log/source/detect.hpp"
#include "log/tlog/parser.hpp"
#include "log/ulog/parser.hpp"

namespace mavloom::log {
namespace {

constexpr std::uint64_t checkpoint_spacing = std::uint64_t{2} << 20U;
constexpr std::uint64_t unit_search_bytes = std::uint64_t{2} << 20U;

constexpr std::string_view readable_logs =
    "a flight log that can be read (tlog, raw MAVLink, DataFlash .bin or .log, or ULog)";

}  // namespace

Result<std::unique_ptr<Source>> Source::open(const std::shared_ptr<ByteSource>& bytes,
                                             const dialect::Dialect& dialect) {
  ByteSource& file = *bytes;
  const auto refuse = [&](std::string_view cause) {
    return fail(ErrorCode::invalid_data, fmt::format("cannot read {}: {}", file.name(), cause));
  };
  const auto format = detect_format(file, dialect.table());
  if (!format) {
    const std::string cause = explain_other_format(file, readable_logs);
    const Result<> read = file.check();
    return read ? refuse(cause) : fail(read.error());
  }
  std::unique_ptr<Source> source;
  try {
    source = std::make_unique<Source>(bytes, *format, dialect);
    const auto parser = source->make_parser();
    if (!parser) return refuse(parser.error().message);
    source->checkpoints_[0] = (*parser)->clone();
  } catch (const SourceFailed&) {
    return fail(file.check().error());
  }
  source->needs_unit_search_ =
      source->format == Format::dataflash_bin || source->format == Format::dataflash_text;
  return source;
}

void Source::search_units() {
  if (std::exchange(needs_unit_search_, false))
    entry_at(std::min<std::uint64_t>(unit_search_bytes, bytes->size() - 1));
}

std::unique_ptr<FormatParser> Source::parse() {
  search_units();
  return parse_without_units();
}

void Source::prepare_slow_pass(unsigned threads) {
  if (!std::exchange(is_read_ahead_, true)) read_ahead_of_slow_pass(*bytes, threads);
}

Result<std::unique_ptr<FormatParser>> Source::make_parser() {
  switch (format) {
    case Format::tlog:
      return make_tlog_parser(*bytes, dialect, types_);
    case Format::mavlink_raw:
      return make_raw_parser(*bytes, dialect, types_);
    case Format::dataflash_bin:
      return dataflash::make_binary_parser(*bytes, types_);
    case Format::dataflash_text:
      return dataflash::make_text_parser(*bytes, types_);
    case Format::ulog:
      break;
  }
  return ulog::make_parser(*bytes, types_);
}

std::optional<Entry> Source::entry_at(std::uint64_t offset) {
  if (offset >= bytes->size()) return std::nullopt;
  search_units();
  const auto nearest = std::prev(checkpoints_.upper_bound(offset));
  const std::unique_ptr<FormatParser> parser = nearest->second->clone();
  std::uint64_t checkpoint = nearest->first;
  Entry entry;
  try {
    while (parser->next(entry)) {
      const std::uint64_t end = entry.record.range().end();
      if (end > offset) {
        if (entry.record.memory) give_own_memory(entry.record);
        return entry;
      }
      if (end - checkpoint >= checkpoint_spacing) checkpoints_[checkpoint = end] = parser->clone();
    }
  } catch (const SourceFailed&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace mavloom::log
