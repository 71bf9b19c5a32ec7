#include "log/source.hpp"

#include "log/bytes.hpp"
#include "log/dataflash/parsers.hpp"
#include "log/tlog_parser.hpp"
#include "log/tlog_scanner.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"

namespace mavloom::log {
namespace {

constexpr std::uint64_t checkpoint_spacing = std::uint64_t{2} << 20U;
constexpr std::uint64_t unit_search_bytes = std::uint64_t{2} << 20U;

// A log may begin with damage, and a tlog may carry pieces of the other formats. So the earliest
// evidence counts, sought in ever larger starts of the file.
std::optional<Format> detect_format(wire::Bytes file, const dialect::Dialect& dialect) {
  if (as_text(file).starts_with(ulog::magic)) return Format::ulog;
  for (std::uint64_t size = 1024;; size *= 16) {
    const wire::Bytes start = file.first(std::min<std::uint64_t>(size, file.size()));
    if (looks_like_tlog(start, dialect.table())) return Format::tlog;
    if (dataflash::looks_like_binary(start)) return Format::dataflash_bin;
    if (ulog::looks_like_ulog(start)) return Format::ulog;
    if (dataflash::looks_like_text(start)) return Format::dataflash_text;
    if (start.size() == file.size()) return std::nullopt;
  }
}

std::string explain_no_log(std::string_view content) {
  using namespace std::string_view_literals;
  for (const std::string_view magic :
       {"\x1F\x8B"sv, "PK\x03\x04"sv, "\xFD\x37zXZ"sv, "\x28\xB5\x2F\xFD"sv}) {
    if (content.starts_with(magic)) return "it is compressed: unpack it first";
  }
  if (content.starts_with("ULogEnc")) return "it is an encrypted ULog: decrypt it first";
  return "it is not a flight log (tlog, DataFlash .bin or .log, or ULog)";
}

}  // namespace

Result<std::unique_ptr<Source>> Source::open(MappedFile file, wire::Bytes bytes,
                                             const dialect::Dialect& dialect) {
  if (bytes.empty()) return fail("it is empty");
  const auto format = detect_format(bytes, dialect);
  if (!format) return fail(explain_no_log(as_text(bytes)));
  if (*format == Format::dataflash_text && dataflash::is_too_much_utf16(bytes)) {
    return fail("the limit for UTF-16 is 1 GiB: convert it to UTF-8");
  }
  auto source = std::make_unique<Source>(std::move(file), bytes, *format, dialect);
  auto parser = source->make_parser();
  if (!parser) return fail(parser.error());
  source->checkpoints_[0] = std::move(*parser);
  // ArduPilot writes units and instance fields after the first records that they describe.
  if (*format == Format::dataflash_bin || *format == Format::dataflash_text) {
    source->entry_at(std::min<std::uint64_t>(unit_search_bytes, bytes.size() - 1));
  }
  return source;
}

Result<std::unique_ptr<Parser>> Source::make_parser() {
  switch (format) {
    case Format::tlog:
      return make_tlog_parser(bytes, dialect, types_);
    case Format::dataflash_bin:
      return dataflash::make_binary_parser(bytes, types_);
    case Format::dataflash_text:
      return dataflash::make_text_parser(bytes, types_);
    case Format::ulog:
      break;
  }
  return ulog::make_parser(bytes, types_);
}

std::optional<Entry> Source::entry_at(std::uint64_t offset) {
  if (offset >= bytes.size()) return std::nullopt;
  const auto nearest = std::prev(checkpoints_.upper_bound(offset));
  const std::unique_ptr<Parser> parser = nearest->second->clone();
  std::uint64_t checkpoint = nearest->first;
  Entry entry;
  while (parser->next(entry)) {
    const std::uint64_t end = entry.record.range().end();
    if (end > offset) return entry;
    if (end - checkpoint >= checkpoint_spacing) checkpoints_[checkpoint = end] = parser->clone();
  }
  return std::nullopt;
}

}  // namespace mavloom::log
